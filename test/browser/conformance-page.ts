/** The page's half of conformance.test.ts. */
import type { Backend } from "@tfn/core/internal";
import { createWasmBackend, type WasmOptions } from "@tfn/wasm";
import { type Answer, checkAgainst, preloadKernels } from "../conformance/check.ts";

let wasm: Backend;

export async function start(options: WasmOptions) {
  await preloadKernels();
  wasm = await createWasmBackend(options);
  return wasm.info;
}

export async function checkFamily(name: string, answers: Answer[][]): Promise<string[]> {
  const { cases } = await import(`../conformance/cases/${name}.ts`);
  return checkAgainst(cases, answers, wasm);
}
