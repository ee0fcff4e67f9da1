/** Stand-ins for the kernels in rare/, uncommon.ts and codec.ts, which a page downloads only for a model that uses one. */

import {
  type Implementation,
  type Implementations,
  implement,
} from "../dispatch/implementation.ts";
import type { Attrs } from "../registry/op-def.ts";
import { type Call, forOps } from "../rules/rule.ts";
import { TfnError } from "../support/errors.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { notReady } from "./state/handle.ts";
import { supplied, supply } from "./supplied.ts";

async function load(loading: Promise<{ kernels: Implementations }>): Promise<void> {
  try {
    supply((await loading).kernels);
  } catch (cause) {
    throw new TfnError("IO", `could not load the rare ops: ${cause}`, { cause });
  }
}

const loadRare = (): Promise<void> => load(import("./rare/index.ts"));
const loadUncommon = (): Promise<void> => load(import("./uncommon.ts"));

/**
 * Loads the WASM ops that a page downloads on demand, so that they can be called eagerly.
 * Models do this themselves, and so does `init` in Node.
 *
 * @example
 * await tfn.loadRareOps();
 */
export async function loadRareOps(): Promise<void> {
  await Promise.all([loadRare(), loadUncommon()]);
}

export const loadCodecOps = (): Promise<void> => load(import("./codec.ts"));

const runAfter =
  (loader: string) =>
  (inputs: readonly Tensor[], call: Call): Tensor[] =>
    supplied[call.op]?.run(inputs, call as never) ??
    notReady(`call \`await tfn.${loader}()\` first.`);
const run = runAfter("loadRareOps");

const onDemand = (names: string, supports: (attrs: Attrs) => boolean): Implementations =>
  forOps(names, implement(run, { preload: loadRareOps, supports }));

const UNCOMMON = `ParseExample ParseExampleV2 ParseSingleExample SparseCross SparseCrossV2
  SparseCrossHashed RaggedTensorToTensor RaggedTensorToSparse RaggedRange RaggedGather RaggedBincount
  SparseBincount SparseToDense SparseFillEmptyRows SparseReshape SparseReorder SparseConcat SparseSlice
  SparseTensorDenseAdd SparseTensorDenseMatMul SparseReduceSum RegexReplace StaticRegexReplace
  RegexFullMatch StaticRegexFullMatch UnicodeDecode UnicodeDecodeWithOffsets UnicodeTranscode
  UnicodeEncode StringToHashBucket StringToHashBucketFast StringToHashBucketStrong Fingerprint
  EncodeBase64 DecodeBase64 DecodeRaw DecodePaddedRaw ResourceApplyGradientDescent
  ResourceApplyMomentum ResourceApplyKerasMomentum ResourceApplyAdagrad ResourceApplyAdagradV2
  ResourceApplyAdadelta ResourceApplyRMSProp ResourceApplyAdam`.split(/\s+/);

/** Until its kernel has come, it is taken to support everything. */
function uncommon(op: string): [string, Implementation] {
  const supports = (attrs: Attrs): boolean => supplied[op]?.supports?.(attrs) ?? true;
  return [op, implement(run, { preload: loadUncommon, supports })];
}

const CODECS = `DecodeImage DecodeJpeg DecodePng DecodeGif DecodeBmp ExtractJpegShape
  DecodeAndCropJpeg EncodeJpeg EncodeJpegVariableQuality EncodePng`.split(/\s+/);

function codec(op: string): [string, Implementation] {
  const preload = (): Promise<unknown> => loadCodecOps().then(() => supplied[op]?.preload?.());
  const supports = ({ xmp_metadata, ratio }: Attrs): boolean =>
    !xmp_metadata && (op !== "DecodeAndCropJpeg" || ratio === 1);
  return [op, implement(runAfter("loadImageCodecs"), { preload, supports })];
}

export const onDemandKernels: Implementations = {
  ...Object.fromEntries(CODECS.map(codec)),
  ...Object.fromEntries(UNCOMMON.map(uncommon)),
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
