/** Finds the cases, and runs them in Node. */
import { readdirSync } from "node:fs";
import { inspect } from "node:util";
import type { Backend } from "@tfn/core/internal";
import { createNativeBackend, type NativeOptions } from "@tfn/native";
import { createWasmBackend } from "@tfn/wasm";
import { type AnyCase, type Generator, isProgram } from "./case.ts";
import { allowForGap, checkWasm, preloadKernels, referenceFor } from "./check.ts";
import { compareOutcomes } from "./compare.ts";
import { execute, type Mode, type Outcome } from "./execute.ts";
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

/** There is one native backend, so this also takes it back from the default engine. */
const createOracle = (): Backend => createNativeBackend({ engine: "libtensorflow" });

export async function startBackends(): Promise<Backends> {
  await preloadKernels();
  return { native: createOracle(), wasm: await createWasmBackend({ threads: 1 }) };
}

/** The case as source text, ready to paste into a file. */
export const showCase = (testCase: AnyCase, maxArrayLength = 16): string =>
  isProgram(testCase)
    ? testCase.name
    : inspect(testCase, { depth: 5, breakLength: Infinity, compact: true, maxArrayLength });

/**
 * Checks what native does besides being the oracle. "auto" compiles to our kernels, on the CPU's own
 * vectors, and sends them eager calls too.
 */
export function checkNativeEngines(
  variant: Variant,
  wanted: Outcome,
  engines: readonly NativeOptions["engine"][] = ["auto"],
): string[] {
  const check = (engine: NativeOptions["engine"], mode: Mode): string[] => {
    const native = createNativeBackend({ engine });
    const got = execute(variant, native, mode);
    // Native may hand any call to libtensorflow.
    const isTheirs =
      wanted.asTensorFlowGave && !compareOutcomes(got, wanted.asTensorFlowGave, variant);
    const difference = !isTheirs && compareOutcomes(got, wanted, variant);
    createOracle();
    return difference ? [`native ${mode} (${engine}): ${difference}`] : [];
  };
  const mayBeOurs = [...variant.inputs, ...(wanted.outputs ?? [])].some(
    ({ dtype }) => dtype === "float32" || dtype === "int32",
  );
  return [
    ...(mayBeOurs ? check("auto", "eager") : []),
    ...engines.flatMap((engine) => check(engine, "compiled")),
  ];
}

export interface CaseOptions {
  readonly dtype?: string | undefined;
  /** Whether to compile the case on native too, which costs more than all the rest. */
  readonly nativeCompiled: boolean;
}

/** Runs a case with each of its dtypes. */
export function checkCase(testCase: AnyCase, { native, wasm }: Backends, options: CaseOptions) {
  const dtypes = dtypesOf(testCase, wasm).filter((dtype) => dtype === (options.dtype ?? dtype));
  const [ofOracle, ofWasm, ofCompiled]: string[][] = [[], [], []];
  // Compiled, native runs our kernels too, and so shares their gaps.
  const compilesOnNative = options.nativeCompiled && !testCase.knownGap;
  for (const dtype of dtypes) {
    const label = (complaint: string) => `${dtype} ${complaint}`;
    const variant = variantOf(testCase, dtype);
    const { outcome, complaints } = referenceFor(variant, native);
    ofOracle.push(...complaints.map(label));
    if (complaints.length > 0) continue;
    ofWasm.push(...checkWasm(variant, outcome, wasm).map(label));
    // libtensorflow's optimizer is slow, and what we hand it hardly depends on the dtype.
    const engines = dtype === dtypes[0] ? (["auto", "libtensorflow"] as const) : undefined;
    if (compilesOnNative)
      ofCompiled.push(...checkNativeEngines(variant, outcome, engines).map(label));
  }
  // A run of part of a case cannot tell that a gap has closed.
  const allow = (gap: string | undefined, complaints: string[]) =>
    !options.dtype || complaints.length > 0 ? allowForGap(gap, complaints) : [];
  return {
    variants: dtypes.length,
    complaints: [
      ...ofOracle,
      ...allow(testCase.knownGap, ofWasm),
      ...(compilesOnNative ? allow(testCase.nativeGap, ofCompiled) : []),
    ],
  };
}
