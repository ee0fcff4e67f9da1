/** What it takes for a variant to pass. Each function returns its complaints, one line each. */

import type { DType } from "@tfn/core";
import {
  type Backend,
  checkCall,
  compatibleShapes,
  formatShape,
  fromHost,
  HOST_KERNELS,
  type HostTensor,
  hostTensor,
  specOf,
} from "@tfn/core/internal";
import { type AnyCase, isProgram, nameOf } from "./case.ts";
import { compareOutcomes, statedOutcome } from "./compare.ts";
import { execute, type Mode, type Outcome } from "./execute.ts";
import { boundAttrsOf, type Variant, variantOf } from "./variant.ts";

export interface Reference {
  readonly outcome: Outcome;
  readonly complaints: string[];
}

/** Asks libtensorflow. A drawn case may fail without saying so, and WASM must then fail alike. */
export function referenceFor(variant: Variant, native: Backend, isDrawn = false): Reference {
  const { testCase } = variant;
  const eager = execute(variant, native, "eager");
  const complain = (complaint: string | undefined, outcome = eager): Reference => ({
    outcome,
    complaints: complaint ? [`native eager: ${complaint}`] : [],
  });
  if (eager.misconduct) return complain(eager.misconduct);
  if (testCase.error) {
    const stated = { error: { code: testCase.error, message: "as the case says" } };
    return complain(compareOutcomes(eager, stated, variant), stated);
  }
  if (!eager.outputs) {
    return complain(isDrawn ? undefined : `threw ${eager.error?.code} (${eager.error?.message})`);
  }
  if (testCase.expected) {
    const stated = statedOutcome(variant, eager.outputs);
    return complain(compareOutcomes(eager, stated, variant), stated);
  }
  if (testCase.inexactIn === variant.dtype) {
    const outcome = { ...viaFloat64(variant, native), asTensorFlowGave: eager };
    return complain(checkRuleShapes(variant, eager.outputs), outcome);
  }
  // Native parses Examples with our own kernel too, so libtensorflow has to be asked directly.
  if (/^Parse(Single)?Example/.test(nameOf(testCase))) {
    const difference = compareOutcomes(eager, execute(variant, native, "unchecked"), variant);
    if (difference) return complain(difference);
  }
  return complain(checkRuleShapes(variant, eager.outputs));
}

function viaFloat64(variant: Variant, native: Backend): Outcome {
  const convert = (input: HostTensor, dtype: DType): HostTensor => {
    using tensor = fromHost(input);
    return hostTensor(tensor.dataSync(), input.shape, dtype);
  };
  const inputs = variant.inputs.map((input) => convert(input, "float64"));
  const wide = execute({ ...variant, dtype: "float64", inputs }, native, "eager");
  return { ...wide, outputs: wide.outputs?.map((output) => convert(output, variant.dtype)) };
}

/** The native backend reports the shapes that libtensorflow returns, whatever the rule said. */
function checkRuleShapes({ testCase, dtype, inputs }: Variant, outputs: readonly HostTensor[]) {
  const attrs = !isProgram(testCase) && boundAttrsOf(testCase, dtype);
  if (!attrs) return undefined;
  const specs = inputs.map((input) => specOf(input.dtype, input.shape));
  const ruled = checkCall(nameOf(testCase), specs, attrs, (index) => inputs[index].data).outputs;
  const port = ruled.findIndex(
    ({ ranked, shape }, at) => ranked && !compatibleShapes(shape, outputs[at].shape),
  );
  if (port < 0) return undefined;
  return `output ${port} is ${formatShape(outputs[port].shape)}, but the rule says ${formatShape(ruled[port].shape)}`;
}

export function checkWasm(variant: Variant, wanted: Outcome, wasm: Backend): string[] {
  const differenceIn = (mode: Mode) =>
    compareOutcomes(execute(variant, wasm, mode), wanted, variant);
  const [eager, compiled] = [differenceIn("eager"), differenceIn("compiled")];
  if (eager === compiled) return eager ? [`wasm: ${eager}`] : [];
  return [eager && `wasm eager: ${eager}`, compiled && `wasm compiled: ${compiled}`].flatMap(
    (line) => line ?? [],
  );
}

/** A known gap passes while WASM differs for some dtype, and fails once it differs for none. */
export function allowForGap(knownGap: string | undefined, complaints: string[]): string[] {
  if (!knownGap) return complaints;
  return complaints.length > 0 ? [] : [`the known gap has closed: ${knownGap}`];
}

export const preloadKernels = (): Promise<unknown> =>
  Promise.all([...HOST_KERNELS.values()].map(({ preload }) => preload?.()));

/** What libtensorflow gave for one dtype of a case. */
export interface Answer {
  readonly dtype: DType;
  readonly outcome: Outcome;
}

/** For a host that has no libtensorflow. `answers` has a list for each case. */
export function checkAgainst(
  cases: readonly AnyCase[],
  answers: Answer[][],
  wasm: Backend,
): string[] {
  return cases.flatMap((testCase, index) => {
    const complaints = answers[index].flatMap(({ dtype, outcome }) =>
      checkWasm(variantOf(testCase, dtype), outcome, wasm).map(
        (complaint) => `${dtype} ${complaint}`,
      ),
    );
    return allowForGap(testCase.knownGap, complaints).map(
      (line) => `case ${index}, ${nameOf(testCase)}: ${line}`,
    );
  });
}
