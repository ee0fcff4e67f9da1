/** Stand-ins for the kernels in rare/, which a page downloads only for a model that uses one. */
import { TfnError } from "../errors.ts";
import { type Implementations, implement } from "../implementation.ts";
import { type Call, forOps } from "../rules/rule.ts";
import { notReady } from "./state/handle.ts";

let loaded: Implementations | undefined;

/**
 * Loads the few WASM ops that a page downloads on demand, so that they can be called eagerly.
 * Models do this themselves, and so does `init` in Node.
 *
 * @example
 * await tfn.loadRareOps();
 */
export async function loadRareOps(): Promise<void> {
  try {
    loaded ??= (await import("./rare/index.ts")).kernels;
  } catch (cause) {
    throw new TfnError("IO", `could not load the rare ops: ${cause}`, { cause });
  }
}

export const onDemandKernels: Implementations = forOps(
  `DecodeWav AudioSpectrogram Mfcc CTCGreedyDecoder CTCBeamSearchDecoder QuantizeAndDequantizeV2
  QuantizeAndDequantizeV3 QuantizeAndDequantizeV4 RaggedTensorToVariant RaggedTensorFromVariant
  UnsortedSegmentJoin SparseDenseCwiseAdd SparseDenseCwiseMul SparseDenseCwiseDiv SparseSplit
  BlockLSTM BlockLSTMV2 DecodeCSV`,
  implement(
    (inputs, call: Call) =>
      loaded?.[call.op].run(inputs, call as never) ??
      notReady("call `await tfn.loadRareOps()` first."),
    { preload: loadRareOps },
  ),
);
