/** Finds the cases, and runs them in Node. */
import { readdirSync } from "node:fs";
import { inspect } from "node:util";
import { type Backend, type DType, HOST_KERNELS } from "@tfn/core/internal";
import { createNativeBackend } from "@tfn/native";
import { createWasmBackend } from "@tfn/wasm";
import { type AnyCase, type Generator, isProgram } from "./case.ts";
import { allowForGap, checkWasm, referenceFor } from "./check.ts";
import { compareOutcomes } from "./compare.ts";
import { execute, type Outcome } from "./execute.ts";
import { dtypesOf, type Variant, variantOf } from "./variant.ts";

export const CASES_FOLDER = new URL("cases/", import.meta.url);

export interface Family {
  readonly name: string;
  readonly cases: readonly AnyCase[];
  readonly generators: readonly Generator[];
}

export interface Backends {
  readonly native: Backend;
  readonly wasm: Backend;
}

export const familyNames = (): string[] =>
  readdirSync(CASES_FOLDER)
    .filter((file) => file.endsWith(".ts"))
    .map((file) => file.slice(0, -".ts".length))
    .sort();

export function loadFamilies(names: readonly string[] = familyNames()): Promise<Family[]> {
  return Promise.all(
    names.map(async (name) => {
      const { cases = [], generators = [] } = await import(`${CASES_FOLDER}${name}.ts`);
      return { name, cases, generators: Object.values<Generator>(generators) };
    }),
  );
}

export async function startBackends(): Promise<Backends> {
  await Promise.all([...HOST_KERNELS.values()].map(({ preload }) => preload?.()));
  return { native: createNativeBackend(), wasm: await createWasmBackend({ threads: 1 }) };
}

/** The case as source text, ready to paste into a file. */
export const showCase = (testCase: AnyCase, maxArrayLength = 16): string =>
  isProgram(testCase)
    ? testCase.name
    : inspect(testCase, { depth: 5, breakLength: Infinity, compact: true, maxArrayLength });

/** Compiles with libtensorflow alone, and with our kernels on the CPU's own vectors. */
export function checkNativeCompiled(variant: Variant, wanted: Outcome): string[] {
  return (["libtensorflow", "auto"] as const).flatMap((engine) => {
    const outcome = execute(variant, createNativeBackend({ engine }), "compiled");
    const difference = compareOutcomes(outcome, wanted, variant);
    return difference ? `native compiled (${engine}): ${difference}` : [];
  });
}

export interface CaseOptions {
  readonly dtype?: string | undefined;
  /** Whether to compile the case on native too, which costs more than all the rest. */
  readonly nativeCompiled: boolean;
}

/** Runs a case with each of its dtypes. */
export function checkCase(testCase: AnyCase, { native, wasm }: Backends, options: CaseOptions) {
  const dtypes = dtypesOf(testCase, wasm).filter((dtype) => dtype === (options.dtype ?? dtype));
  const [ofNative, ofWasm]: string[][] = [[], []];
  const label = (dtype: DType) => (complaint: string) => `${dtype} ${complaint}`;
  for (const dtype of dtypes) {
    const variant = variantOf(testCase, dtype);
    const { outcome, complaints } = referenceFor(variant, native);
    if (complaints.length === 0) {
      ofWasm.push(...checkWasm(variant, outcome, wasm).map(label(dtype)));
      // Compiled, native runs our kernels too, and so shares their gaps.
      if (options.nativeCompiled && !testCase.knownGap)
        complaints.push(...checkNativeCompiled(variant, outcome));
    }
    ofNative.push(...complaints.map(label(dtype)));
  }
  const gap = options.dtype && ofWasm.length === 0 ? undefined : testCase.knownGap;
  return { variants: dtypes.length, complaints: [...ofNative, ...allowForGap(gap, ofWasm)] };
}
