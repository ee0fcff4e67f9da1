/** Runs a function of TF.js tensors through tfn's compiler, by tracing the kernels that it calls. */
import * as tf from "@tensorflow/tfjs";
import type { Tensor } from "@tfn/core";
import { activeInterceptor, untracked } from "@tfn/core/internal";
import { borrow, scoped, temporary, traced } from "./kernels/kernel.ts";
import { BACKEND_NAME, toTfjs } from "./store.ts";

/** False while TF.js has to see each kernel: to differentiate, profile or debug. */
export function canCompile(): boolean {
  const { state } = tf.engine();
  return (
    tf.getBackend() === BACKEND_NAME &&
    state.gradientDepth === 0 &&
    !state.profiling &&
    !activeInterceptor() &&
    !tf.env().getBool("DEBUG") &&
    !tf.env().getBool("KEEP_INTERMEDIATE_TENSORS")
  );
}

/** New tfn tensors with the elements of TF.js's. */
const toTfn = (tensors: readonly tf.Tensor[]): Tensor[] => scoped(() => tensors.map(borrow));

export interface Compiled {
  (inputs: readonly tf.Tensor[]): tf.Tensor[];
  /** Leaves the caller's thread free where the host allows. */
  run(inputs: readonly tf.Tensor[]): Promise<tf.Tensor[]>;
  dispose(): void;
}

/** `body` runs once for each combination of shapes. The tensors that it closes over are constants. */
export function compile(body: (inputs: tf.Tensor[]) => tf.Tensor[]): Compiled {
  const jitted = traced((parameters: Tensor[]) => {
    let results: Tensor[] = [];
    tf.tidy(() => {
      results = toTfn(body(parameters.map((parameter) => toTfjs(parameter.share()))));
    });
    return results.map(temporary);
  });
  const call = (inputs: readonly tf.Tensor[]): tf.Tensor[] =>
    scoped(() => jitted(inputs.map(borrow)).map(temporary)).map(toTfjs);
  async function run(inputs: readonly tf.Tensor[]): Promise<tf.Tensor[]> {
    const held = toTfn(inputs);
    try {
      return (await untracked(() => jitted.run([held]))).map(toTfjs);
    } finally {
      for (const input of held) input.dispose();
    }
  }
  return Object.assign(call, { run, dispose: jitted.dispose });
}
