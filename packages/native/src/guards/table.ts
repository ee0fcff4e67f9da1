/**
 * What libtensorflow's kernels take for granted, and abort, overrun or hang without. An op's rule,
 * or else TensorFlow's own shape function, checks the rest. tools/sweep finds what belongs here.
 */
import {
  type Attrs,
  applyOp,
  findOpDef,
  type Graph,
  invalid,
  isGraph,
  numbersIn,
  RULES,
} from "@tfn/core/internal";
import { checkWithin, type Guard, holds, placesOf, shapes, sparse, within } from "./guard.ts";
import { elementShapeFits, elementsHaveShape } from "./lists.ts";
import {
  fitsBuckets,
  gathersFromVariable,
  holdsRngState,
  keepsElementTypes,
  rowsOfVariable,
  sameBatches,
  slotsFitVariable,
} from "./state.ts";

const INT32_MAX = 2 ** 31 - 1;
/** TensorFlow reserves room for this many items at once, and cannot survive a refusal. */
export const MOST_ITEMS: number = 2 ** 24;
const MOST_SIZE = 2 ** 48;
const SIZE_INPUTS = ".*(shapes?|indices|sizes?|lengths?|splits)";
const MOST_THREADS = 256;

const argmaxInsideImage: Guard = ({ inputs: [{ shape, size }], attrs }) => {
  const imageSize = size / shape[0];
  return ([, , argmax]) => {
    const each = argmax.size / shape[0];
    numbersIn(argmax).forEach((index, at) => {
      const start = attrs.include_batch_in_index ? Math.floor(at / each) * imageSize : 0;
      if (index < start || index >= start + imageSize)
        checkWithin("argmax", [index], start, start + imageSize - 1);
    });
  };
};

const patchFits: Guard = ({ outputs: [{ shape }] }) =>
  void checkWithin("a patch's size", shape.slice(-1), 0, INT32_MAX);

const stepsWithinInput: Guard =
  ({ inputs: [, x] }) =>
  ([steps]) =>
    checkWithin("seq_len_max", numbersIn(steps), 0, x.shape[0]);

/** Each level of splits counts rows of the next. TensorFlow lets it count one too many. */
const splitsNest: Guard = ({ attrs }) => {
  const levels = attrs.PARAMS_RAGGED_RANK as number;
  if (levels < 2) return undefined;
  return (inputs) => {
    for (let level = 1; level < levels; level++) {
      checkWithin("params_nested_splits", numbersIn(inputs[level - 1]), 0, inputs[level].size - 1);
    }
  };
};

/** The last partition divides the values, and TensorFlow reads as many as it says there are. */
const partitionsNest: Guard =
  ({ attrs }) =>
  (inputs) => {
    const [values, last] = [inputs[1], inputs[inputs.length - 1]];
    const isSplits = (attrs.row_partition_types as string[]).at(-1) === "ROW_SPLITS";
    const count = isSplits ? (numbersIn(last).at(-1) ?? 0) : last.size;
    if (count > values.shape[0])
      invalid(`the last partition divides ${count} values, but there are ${values.shape[0]}.`);
  };

/** The last class is the blank. */
const labelsAreClasses: Guard = (call) =>
  within("labels_values", 0, call.inputs[0].shape[2] - 2)(call);

/** Kernels multiply and add to sizes and indices without looking. A rule would have bounded them. */
const sizesCannotOverflow: Guard = (call) => {
  const places = placesOf(call, SIZE_INPUTS).filter(([, at]) => call.inputs[at].dtype === "int64");
  if (places.length === 0) return undefined;
  return (inputs) => {
    for (const [name, at] of places)
      checkWithin(name, numbersIn(inputs[at]), -MOST_SIZE, MOST_SIZE);
  };
};

const callsInParallel: Guard =
  () =>
  ([, , count]) => {
    if (numbersIn(count).includes(0)) invalid("num_parallel_calls cannot be 0.");
  };

const isInvertible: Guard = () => (inputs) => applyOp("MatrixInverse", inputs)[0].dispose();

const isPermutation: Guard =
  () =>
  ([, order]) => {
    const [values, length] = [numbersIn(order), order.shape.at(-1) ?? 1];
    checkWithin("permutation", values, 0, length - 1);
    const seen = new Set(values.map((value, at) => value + at - (at % length)));
    if (seen.size < values.length) invalid("permutation repeats an index.");
  };

/** Each function of a dataset op gives this many results. */
const RESULT_COUNTS = { predicate: 1, key_func: 1 };
const functionsFit: Guard = ({ attrs }) => {
  for (const [name, body] of Object.entries(attrs)) {
    const captured = (attrs[`T${name}_other_arguments`] ?? attrs.Targuments ?? []) as unknown[];
    if (isGraph(body) && body.inputs.length < captured.length)
      invalid(
        `${name} takes ${body.inputs.length} tensors, but is given ${captured.length} or more.`,
      );
  }
  for (const [name, count] of Object.entries(RESULT_COUNTS)) {
    const length = (attrs[name] as Graph | undefined)?.outputs.length ?? count;
    if (length !== count) invalid(`${name} must give ${count} result, but gives ${length}.`);
  }
  return undefined;
};

/** By the names of ops. An op gets the guards of every row that names it. */
const ROWS: Readonly<Record<string, readonly Guard[]>> = {
  MatrixLogarithm: [within("input", -Number.MAX_VALUE, Number.MAX_VALUE), isInvertible],
  RaggedCross: [
    holds("every row_splits must have the dtype out_row_splits_type", (_, attrs: Attrs) =>
      (attrs.ragged_splits_types as string[]).every((type) => type === attrs.out_row_splits_type),
    ),
  ],
  "CTCBeamSearchDecoder CTCGreedyDecoder CTCLoss CTCLossV2": [shapes("inputs[_,_,+]")],
  "CTCLoss CTCLossV2": [labelsAreClasses, within("sequence_length", 0, INT32_MAX)],
  Mfcc: [within("(lower|upper)_frequency_limit", 0, INT32_MAX)],
  AdjustHue: [within("delta", -(2 ** 16), 2 ** 16)],
  "CropAndResizeGradBoxes CropAndResizeGradImage": [
    shapes("boxes[n,4] box_ind[n]"),
    within("boxes", -1e30, 1e30),
  ],
  "ResizeArea ResizeBicubic ScaleAndTranslate": [within("size", 0, MOST_ITEMS)],
  "ExtractImagePatches ExtractVolumePatches": [patchFits],
  MaxPoolGradWithArgmax: [argmaxInsideImage],
  "QuantizedAvgPool QuantizedMaxPool": [within("ksize|strides", 1, INT32_MAX)],
  "QuantizedConv2D UniformQuantizedConvolution UniformQuantizedConvolutionHybrid": [
    holds("the filter cannot be empty", ([, filter]) => filter.size > 0),
  ],
  TridiagonalSolve: [
    holds(
      "with perturb_singular, rhs cannot be empty",
      ([, rhs], attrs: Attrs) => rhs.size > 0 || !attrs.perturb_singular,
    ),
  ],
  "SpaceToBatch SpaceToBatchND": [within("paddings", 0, INT32_MAX)],
  RaggedGather: [splitsNest],
  RandomIndexShuffle: [
    within("rounds", 4, 64),
    holds("rounds must be even", (_, { rounds }: { rounds: number }) => rounds % 2 === 0),
  ],
  QuantizedInstanceNorm: [shapes("x[+,+,+,+]")],
  "LSTMBlockCell LSTMBlockCellGrad": [
    shapes("x[n,_] cs_prev|h_prev|i|cs|f|o|ci|co|.*_grad[n,c] w[_,_] wc.[c] b[_]"),
  ],
  "BlockLSTM BlockLSTMGrad BlockLSTMGradV2 BlockLSTMV2": [
    shapes("x[t,n,_] cs_prev|h_prev[n,c] i|cs|f|o|ci|co|h|.*_grad[t,n,c] w[_,_] wc.[c] b[_]"),
    stepsWithinInput,
  ],
  "GRUBlockCell GRUBlockCellGrad": [shapes("x[n,_] h_prev|r|u|c|d_h[n,c] w_.*[_,_] b_.*[_]")],

  [`AllCandidateSampler FixedUnigramCandidateSampler LearnedUnigramCandidateSampler
    LogUniformCandidateSampler ThreadUnsafeUnigramCandidateSampler UniformCandidateSampler`]: [
    within("range_max", 1, INT32_MAX - 1),
  ],
  "RandomPoisson RandomPoissonV2 StatelessRandomPoisson": [within("rate|lam", 0, 2 ** 30)],
  StatefulRandomBinomial: [holds("shape must be int32", (_, { S }: Attrs) => S === "int32")],
  "StatefulRandomBinomial StatelessRandomBinomial": [
    within("counts", 0, 2 ** 53),
    within("probs", 0, 1),
  ],
  RngReadAndSkip: [holdsRngState],

  "TensorArrayV2 TensorArrayV3": [within("size", 0, MOST_ITEMS)],
  [`EmptyTensorList TensorListConcatV2 TensorListFromTensor TensorListGather TensorListReserve
    TensorListScatter TensorListScatterV2 TensorListSplit TensorListStack`]: [elementShapeFits],
  "TensorListConcat TensorListConcatV2 TensorListGather TensorListStack": [elementsHaveShape],
  TensorListConcatV2: [within("leading_dims", 0, INT32_MAX)],
  ResourceGather: [gathersFromVariable],
  [`ResourceScatterAdd ResourceScatterDiv ResourceScatterMax ResourceScatterMin ResourceScatterMul
    ResourceScatterSub ResourceScatterUpdate`]: [rowsOfVariable("updates", true)],
  [`ResourceApplyAdaMax ResourceApplyAdadelta ResourceApplyAdagrad ResourceApplyAdagradDA
    ResourceApplyAdagradV2 ResourceApplyAdam ResourceApplyAdamWithAmsgrad ResourceApplyAddSign
    ResourceApplyCenteredRMSProp ResourceApplyFtrl ResourceApplyFtrlV2
    ResourceApplyGradientDescent ResourceApplyKerasMomentum ResourceApplyMomentum
    ResourceApplyPowerSign ResourceApplyProximalAdagrad ResourceApplyProximalGradientDescent
    ResourceApplyRMSProp ResourceSparseApplyAdadelta ResourceSparseApplyAdagrad
    ResourceSparseApplyAdagradDA ResourceSparseApplyAdagradV2 ResourceSparseApplyCenteredRMSProp
    ResourceSparseApplyFtrl ResourceSparseApplyFtrlV2 ResourceSparseApplyKerasMomentum
    ResourceSparseApplyMomentum ResourceSparseApplyProximalAdagrad
    ResourceSparseApplyProximalGradientDescent ResourceSparseApplyRMSProp`]: [slotsFitVariable],
  [`ResourceSparseApplyAdadelta ResourceSparseApplyAdagrad ResourceSparseApplyAdagradDA
    ResourceSparseApplyAdagradV2 ResourceSparseApplyCenteredRMSProp ResourceSparseApplyFtrl
    ResourceSparseApplyFtrlV2 ResourceSparseApplyKerasMomentum ResourceSparseApplyMomentum
    ResourceSparseApplyProximalAdagrad ResourceSparseApplyProximalGradientDescent
    ResourceSparseApplyRMSProp`]: [rowsOfVariable("grad")],
  LookupTableImportV2: [fitsBuckets],
  "AnonymousMutableDenseHashTable MutableDenseHashTable MutableDenseHashTableV2": [
    within("initial_num_buckets", 1, 2 ** 30),
  ],

  UnsortedSegmentJoin: [within("num_segments", 0, INT32_MAX)],
  NearestNeighbors: [within("k", 0, INT32_MAX)],
  "XlaDynamicSlice XlaDynamicUpdateSlice": [shapes("(start_|size_)?indices[r]")],
  "XlaSelfAdjointEig XlaSvd": [shapes("a[_,_,*]")],
  TensorListSetItem: [
    (call) =>
      call.attrs.resize_if_index_out_of_bounds ? within("index", 0, MOST_ITEMS)(call) : undefined,
  ],
  [`BatchDataset BatchDatasetV2 ExperimentalRebatchDataset ExperimentalUnbatchDataset
    PaddedBatchDataset PaddedBatchDatasetV2 ParallelBatchDataset RebatchDataset RebatchDatasetV2
    UnbatchDataset`]: [keepsElementTypes],
  ParallelBatchDataset: [callsInParallel],
  RebatchDatasetV2: [
    holds("batch_sizes cannot be empty", ([, sizes]) => sizes.size > 0),
    within("batch_sizes", 0, MOST_ITEMS),
  ],
  WeightedFlatMapDataset: [shapes("weights[]")],
  SetSize: [sparse("set_indices", "set_shape")],
  "DenseToSparseSetOperation SparseToSparseSetOperation": [sparse("set2_indices", "set2_shape")],
  SparseToSparseSetOperation: [sparse("set1_indices", "set1_shape")],
  SparseBincount: [within("values", 0, Number.POSITIVE_INFINITY)],
  "DenseToCSRSparseMatrix SparseMatrixZeros SparseTensorToCSRSparseMatrix": [
    shapes("dense_input[+,+,*]"),
    holds("a sparse matrix cannot be empty", (inputs) => inputs.at(0)?.shape.at(2) !== 0),
    within("dense_shape", 1, INT32_MAX),
  ],
  SparseMatrixSparseMatMul: [sameBatches],
  SparseMatrixSparseCholesky: [isPermutation],
  RaggedTensorToTensor: [
    holds("a FIRST_DIM_SIZE partition must be one number", (inputs, attrs: Attrs) =>
      (attrs.row_partition_types as string[]).every(
        (type, at) => type !== "FIRST_DIM_SIZE" || inputs[3 + at]?.size === 1,
      ),
    ),
    partitionsNest,
  ],

  [`MultiDeviceIterator MultiDeviceIteratorFromStringHandle MultiDeviceIteratorGetNextFromShard
    MultiDeviceIteratorInit MultiDeviceIteratorToStringHandle`]: [
    shapes("shard_num|incarnation_id|max_buffer_size[]"),
  ],
};

/** TensorFlow itself knows a dataset by this ending, and a library's datasets have it too. */
const DATASET_NAME = /Dataset(V\d)?$/;
const FOR_DATASETS: readonly Guard[] = [
  functionsFit,
  within(
    "batch_size|num_replicas|buffer_size|window_size|cycle_length|block_length",
    -1,
    MOST_ITEMS,
  ),
  within("num_parallel_.*|num_threads", -1, MOST_THREADS),
  within("num_experiments", 1, MOST_ITEMS),
];

const TABLE = Object.entries(ROWS).map(([ops, guards]) => ({ ops: ops.split(/\s+/), guards }));
export const GUARDED_OPS: readonly string[] = TABLE.flatMap(({ ops }) => ops);
const byOp = new Map<string, Guard[]>();

export function guardsOf(op: string): readonly Guard[] {
  let guards = byOp.get(op);
  if (!guards) {
    guards = TABLE.flatMap((row) => (row.ops.includes(op) ? row.guards : []));
    if (DATASET_NAME.test(op)) guards.push(...FOR_DATASETS);
    if (!RULES.has(op) && findOpDef(op)) guards.push(sizesCannotOverflow);
    byOp.set(op, guards);
  }
  return guards;
}
