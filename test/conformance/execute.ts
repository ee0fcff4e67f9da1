/** Runs one variant on one backend. Knows nothing of Node, so that a page can use it. */

import type { OpInput, Tensor, TypedArray } from "@tfn/core";
import * as tfn from "@tfn/core";
import {
  type Backend,
  bytesOfArray,
  checkCall,
  clearOpCache,
  fromHandle,
  fromHost,
  type HostTensor,
  RULES,
  specOf,
  toHost,
  valueInputsOf,
  withBackend,
} from "@tfn/core/internal";
import { type Case, isProgram } from "./case.ts";
import { attrsOf, boundAttrsOf, type Variant } from "./variant.ts";

/** "unchecked" goes straight to the backend, past the op's rule. */
export type Mode = "eager" | "compiled" | "unchecked";

export interface Outcome {
  readonly outputs?: readonly HostTensor[];
  readonly error?: { readonly code: string; readonly message: string };
  /** A leak or a changed input: wrong whatever the results are. */
  readonly misconduct?: string;
  /** Where `outputs` are more accurate than what libtensorflow gives in this dtype. */
  readonly asTensorFlowGave?: Outcome;
}

// As `tensor` does, so that both places where an input can live are covered.
const MOST_BYTES_ON_HOST = 256;

function upload(input: HostTensor, backend: Backend): Tensor {
  const spec = specOf(input.dtype, input.shape);
  if (spec.byteLength <= MOST_BYTES_ON_HOST) return fromHost(input);
  return fromHandle(spec, backend, backend.create(spec, input.data));
}

const download = (tensor: Tensor): HostTensor =>
  tensor.dtype === "resource" || tensor.dtype === "variant"
    ? { dtype: tensor.dtype, shape: tensor.shape, data: [] }
    : toHost(tensor);

function isIntact(tensor: Tensor, { data }: HostTensor): boolean {
  if (tensor.isDisposed) return false;
  if (!ArrayBuffer.isView(data)) return true;
  const original = bytesOfArray(data);
  return bytesOfArray(tensor.host<TypedArray>()).every((byte, index) => byte === original[index]);
}

export function apply({ testCase, dtype }: Variant, inputs: Tensor[]): Tensor[] {
  if (isProgram(testCase)) return [testCase.program(tfn, ...inputs)].flat();
  let next = 0;
  const nested = testCase.inputs.map((arg) =>
    Array.isArray(arg) ? arg.map(() => inputs[next++]) : inputs[next++],
  );
  return tfn.executeOp(testCase.op, nested as OpInput[], attrsOf(testCase, dtype));
}

export function constantInputs({ testCase, dtype, inputs }: Variant): number[] {
  if (isProgram(testCase)) return [...inputs.keys()].slice(testCase.inputs.length);
  const attrs = boundAttrsOf(testCase, dtype);
  return attrs ? valueInputsOf(RULES.get(testCase.op), attrs, inputs.length) : [];
}

function applyCompiled(variant: Variant, inputs: Tensor[]): Tensor[] {
  const constants = constantInputs(variant);
  using compiled = tfn.jit((fed: (Tensor | null)[]) =>
    apply(
      variant,
      fed.map((input, index) => input ?? inputs[index]),
    ),
  );
  return compiled(inputs.map((input, index) => (constants.includes(index) ? null : input)));
}

function applyUnchecked(variant: Variant, inputs: Tensor[], backend: Backend): Tensor[] {
  const { testCase, dtype } = variant;
  const attrs = !isProgram(testCase) && boundAttrsOf(testCase, dtype);
  if (!attrs || testCase.op === "Const") return apply(variant, inputs);
  // A rule is not run on inputs of unknown rank.
  const unranked = inputs.map((input) => specOf(input.dtype, null));
  const call = checkCall((testCase as Case).op, unranked, attrs, () => undefined);
  const prepared = backend.prepare({ ...call, inputs: inputs.map(({ spec }) => spec) });
  try {
    return prepared.run(inputs);
  } finally {
    prepared.dispose?.();
  }
}

const APPLY = { eager: apply, compiled: applyCompiled, unchecked: applyUnchecked };

export function census(backend: Backend): string {
  // Prepared ops may hold tables, which are not leaks.
  clearOpCache();
  return JSON.stringify({ tensors: tfn.memory().tensors, ...backend.counts() });
}

export function outcomeOfError(error: unknown): Outcome {
  if (error instanceof tfn.TfnError) return { error: { code: error.code, message: error.message } };
  const trace = (error instanceof Error && error.stack) || String(error);
  return { misconduct: `threw no TfnError: ${trace.split("\n").slice(0, 3).join(" ")}` };
}

function attempt(variant: Variant, backend: Backend, mode: Mode, inputs: Tensor[]): Outcome {
  const run = () => APPLY[mode](variant, inputs, backend);
  try {
    // An op must free its own temporaries. A program's are freed for it.
    if (isProgram(variant.testCase)) return { outputs: tfn.tidy(() => run().map(download)) };
    const results = run();
    try {
      return { outputs: results.map(download) };
    } finally {
      tfn.dispose(results);
    }
  } catch (error) {
    return outcomeOfError(error);
  }
}

export function execute(variant: Variant, backend: Backend, mode: Mode): Outcome {
  return withBackend(backend, () => {
    const before = census(backend);
    const inputs = variant.inputs.map((input) => upload(input, backend));
    const outcome = attempt(variant, backend, mode, inputs);
    const changed = inputs.findIndex((input, index) => !isIntact(input, variant.inputs[index]));
    tfn.dispose(inputs);
    const after = census(backend);
    if (changed >= 0) return { misconduct: `changed or disposed input ${changed}` };
    return after === before
      ? outcome
      : { misconduct: `leaked: ${before} became ${after}`, ...outcome };
  });
}
