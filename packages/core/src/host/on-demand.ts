/** Stand-ins for the kernels in rare/, which a page downloads only for a model that uses one. */

import { type Implementations, implement } from "../dispatch/implementation.ts";
import type { Attrs } from "../registry/op-def.ts";
import { type Call, forOps } from "../rules/rule.ts";
import { TfnError } from "../support/errors.ts";
import { notReady } from "./state/handle.ts";

let loaded: Implementations | undefined;

/**
 * Loads the WASM ops that a page downloads on demand, so that they can be called eagerly.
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

const onDemand = (names: string, supports: (attrs: Attrs) => boolean): Implementations =>
  forOps(
    names,
    implement(
      (inputs, call: Call) =>
        loaded?.[call.op].run(inputs, call as never) ??
        notReady("call `await tfn.loadRareOps()` first."),
      { preload: loadRareOps, supports },
    ),
  );

export const onDemandKernels: Implementations = {
  ...onDemand(
    `DecodeWav AudioSpectrogram Mfcc CTCGreedyDecoder CTCBeamSearchDecoder
    QuantizeAndDequantizeV2 QuantizeAndDequantizeV3 QuantizeAndDequantizeV4 RaggedTensorToVariant
    RaggedTensorFromVariant RaggedFillEmptyRows RaggedCross UnsortedSegmentJoin SparseDenseCwiseAdd
    SparseDenseCwiseMul SparseDenseCwiseDiv SparseSplit SparseSparseMaximum SparseSoftmax
    SparseReduceMax SparseReduceMaxSparse SparseReduceSumSparse SparseMatMul DenseToDenseSetOperation
    DenseToSparseSetOperation SparseToSparseSetOperation SetSize DenseCountSparseOutput
    SparseCountSparseOutput RaggedCountSparseOutput BlockLSTM BlockLSTMV2 LSTMBlockCell GRUBlockCell
    DecodeCSV ParseSequenceExampleV2 ParseSingleSequenceExample UnicodeScript RandomGamma
    StatelessRandomGammaV2 StatelessRandomGammaV3 DrawBoundingBoxes DrawBoundingBoxesV2
    ExtractVolumePatches StackV2 StackPushV2 StackPopV2 TensorArrayGradV3
    TensorDataset TensorSliceDataset RangeDataset ZipDataset ConcatenateDataset PrefetchDataset
    OptionsDataset RewriteDataset MapDataset ParallelMapDataset ParallelBatchDataset TakeDataset
    SkipDataset RepeatDataset FilterDataset TakeWhileDataset UnbatchDataset FlatMapDataset ScanDataset
    ReduceDataset ParallelMapDatasetV2 BatchDatasetV2 DatasetToSingleElement`,
    () => true,
  ),
  ...onDemand(
    "SerializeTensor ParseTensor",
    ({ T, out_type }) => !/variant|resource/.test(`${T ?? out_type}`),
  ),
  ...onDemand("SparseAdd", ({ T, Treal }) => T === Treal || /^float[36]/.test(Treal as string)),
  ...onDemand("CTCLoss", ({ T }) => T === "float32"),
  ...onDemand("EditDistance", ({ T }) => /^(u?int|string)/.test(T as string)),
  ...onDemand("SparseSparseMinimum TridiagonalSolve MatrixSquareRoot", ({ T }) =>
    /^(float|int)(32|64)$/.test(T as string),
  ),
};
