/** The tables of the ops' options, each with its type in the union that holds them. */

import type { Schema } from "./flatbuffer.ts";

/** The union was full at 127 types. Those of the second one count on from here. */
export const LATER = 256;

const WINDOW = { isValid: [0, "bool"], strideW: [1, "int32"], strideH: [2, "int32"] } as const;
const ACTIVATED = { activation: [0, "uint8"] } as const;
const CLIPPED = { ...ACTIVATED, cellClip: [1, "float32"], projectionClip: [2, "float32"] } as const;
const SEQUENCE = { isTimeMajor: [0, "bool"], activation: [1, "uint8"] } as const;
const LOOP = { cond: [0, "int32"], body: [1, "int32"] } as const;
const BLOCKS = { blockSize: [0, "int32"] } as const;

export const OPTIONS = {
  Conv2D: [
    1,
    { ...WINDOW, activation: [3, "uint8"], dilationW: [4, "int32", 1], dilationH: [5, "int32", 1] },
  ],
  DepthwiseConv2D: [
    2,
    {
      ...WINDOW,
      multiplier: [3, "int32"],
      activation: [4, "uint8"],
      dilationW: [5, "int32", 1],
      dilationH: [6, "int32", 1],
    },
  ],
  Pool2D: [5, { ...WINDOW, width: [3, "int32"], height: [4, "int32"], activation: [5, "uint8"] }],
  SVDF: [6, { rank: [0, "int32"], activation: [1, "uint8"] }],
  RNN: [7, ACTIVATED],
  FullyConnected: [8, { ...ACTIVATED, isShuffled: [1, "bool"], keepsRank: [2, "bool"] }],
  Softmax: [9, { beta: [0, "float32"] }],
  Concatenation: [10, { axis: [0, "int32"], activation: [1, "uint8"] }],
  Add: [11, ACTIVATED],
  L2Norm: [12, ACTIVATED],
  LocalResponseNormalization: [
    13,
    { radius: [0, "int32"], bias: [1, "float32"], alpha: [2, "float32"], beta: [3, "float32"] },
  ],
  LSTM: [14, { ...CLIPPED, isBasic: [3, "bool"] }],
  ResizeBilinear: [15, { alignsCorners: [2, "bool"], hasHalfPixels: [3, "bool"] }],
  Reshape: [17, { shape: [0, ["int32"]] }],
  SpaceToDepth: [19, BLOCKS],
  Mul: [21, ACTIVATED],
  Gather: [23, { axis: [0, "int32"], batchAxes: [1, "int32"] }],
  Reducer: [27, { keepsRank: [0, "bool"] }],
  Sub: [28, ACTIVATED],
  Div: [29, ACTIVATED],
  Squeeze: [30, { axes: [0, ["int32"]] }],
  SequenceRNN: [31, SEQUENCE],
  StridedSlice: [
    32,
    {
      begin_mask: [0, "int32"],
      end_mask: [1, "int32"],
      ellipsis_mask: [2, "int32"],
      new_axis_mask: [3, "int32"],
      shrink_axis_mask: [4, "int32"],
      isEndRelative: [5, "bool"],
    },
  ],
  TransposeConv: [49, { ...WINDOW, activation: [3, "uint8"] }],
  FakeQuant: [
    58,
    { min: [0, "float32"], max: [1, "float32"], num_bits: [2, "int32"], narrow_range: [3, "bool"] },
  ],
  Pack: [59, { axis: [1, "int32"] }],
  OneHot: [61, { axis: [0, "int32"] }],
  Unpack: [64, { axis: [1, "int32"] }],
  BidirectionalSequenceLSTM: [
    69,
    { ...CLIPPED, mergesOutputs: [3, "bool"], isTimeMajor: [4, "bool", 1] },
  ],
  BidirectionalSequenceRNN: [70, { ...SEQUENCE, mergesOutputs: [2, "bool"] }],
  UnidirectionalSequenceLSTM: [
    71,
    { ...CLIPPED, isTimeMajor: [3, "bool"], isDiagonal: [5, "bool"] },
  ],
  ResizeNearestNeighbor: [74, { alignsCorners: [0, "bool"], hasHalfPixels: [1, "bool"] }],
  LeakyRelu: [75, { alpha: [0, "float32"] }],
  MirrorPad: [77, { isSymmetric: [0, "bool"] }],
  ReverseSequence: [87, { seq_dim: [0, "int32"], batch_dim: [1, "int32"] }],
  If: [92, { thenBranch: [0, "int32"], elseBranch: [1, "int32"] }],
  While: [93, LOOP],
  DepthToSpace: [94, BLOCKS],
  BatchMatMul: [101, { adj_x: [0, "bool"], adj_y: [1, "bool"] }],
  Cumsum: [102, { exclusive: [0, "bool"], reverse: [1, "bool"] }],
  CallOnce: [103, { subgraph: [0, "int32"] }],
  Conv3D: [
    106,
    {
      isValid: [0, "bool"],
      strideD: [1, "int32"],
      strideW: [2, "int32"],
      strideH: [3, "int32"],
      activation: [4, "uint8"],
      dilationD: [5, "int32", 1],
      dilationW: [6, "int32", 1],
      dilationH: [7, "int32", 1],
    },
  ],
  Hashtable: [107, { id: [0, "int32"], keyType: [1, "uint8"], valueType: [2, "uint8"] }],
  VarHandle: [111, { container: [0, "string"], name: [1, "string"] }],
  Random: [114, { seed: [0, "int64"], seed2: [1, "int64"] }],
  Bucketize: [115, { boundaries: [0, ["float32"]] }],
  Gelu: [116, { isApproximate: [0, "bool"] }],
  StablehloConcatenate: [LATER + 1, { axis: [0, "int64"] }],
  StablehloBroadcastInDim: [LATER + 2, { axes: [0, ["int64"]] }],
  StablehloSlice: [
    LATER + 3,
    { begin: [0, ["int64"]], end: [1, ["int64"]], strides: [2, ["int64"]] },
  ],
  StablehloConvolution: [
    LATER + 4,
    {
      strides: [0, ["int64"]],
      padding: [1, ["int64"]],
      spacings: [2, ["int64"]],
      dilations: [3, ["int64"]],
      isReversed: [4, ["uint8"]],
      inputBatch: [5, "int64"],
      inputChannel: [6, "int64"],
      inputSpace: [7, ["int64"]],
      filterInput: [8, "int64"],
      filterOutput: [9, "int64"],
      filterSpace: [10, ["int64"]],
      outputBatch: [11, "int64"],
      outputChannel: [12, "int64"],
      outputSpace: [13, ["int64"]],
      batchGroups: [15, "int64"],
    },
  ],
  StablehloReduce: [LATER + 6, { axes: [0, ["int64"]], subgraph: [1, "int32"] }],
  StablehloScatter: [
    LATER + 7,
    {
      windowAxes: [1, ["int64"]],
      insertedAxes: [2, ["int64"]],
      indexedAxes: [3, ["int64"]],
      vectorAxis: [4, "int64"],
      subgraph: [6, "int32"],
    },
  ],
  StablehloCompare: [LATER + 8, { direction: [0, "uint32"], kind: [1, "uint32"] }],
  StablehloDynamicSlice: [LATER + 9, { sizes: [0, ["int64"]] }],
  StablehloPad: [LATER + 10, { low: [0, ["int64"]], high: [1, ["int64"]], gaps: [2, ["int64"]] }],
  StablehloIota: [LATER + 11, { axis: [0, "int64"] }],
  StablehloDotGeneral: [
    LATER + 12,
    {
      leftBatch: [0, ["int64"]],
      rightBatch: [1, ["int64"]],
      leftSummed: [2, ["int64"]],
      rightSummed: [3, ["int64"]],
    },
  ],
  StablehloReduceWindow: [
    LATER + 13,
    {
      window: [0, ["int64"]],
      strides: [1, ["int64"]],
      spacings: [2, ["int64"]],
      dilations: [3, ["int64"]],
      padding: [4, ["int64"]],
      subgraph: [5, "int32"],
    },
  ],
  StablehloSort: [LATER + 14, { axis: [0, "int64"], subgraph: [2, "int32"] }],
  StablehloWhile: [LATER + 15, LOOP],
  StablehloGather: [
    LATER + 16,
    {
      windowAxes: [0, ["int64"]],
      collapsedAxes: [1, ["int64"]],
      indexedAxes: [2, ["int64"]],
      vectorAxis: [3, "int64"],
      sizes: [4, ["int64"]],
    },
  ],
  StablehloTranspose: [LATER + 17, { order: [0, ["int64"]] }],
  RngBitGenerator: [LATER + 19, { algorithm: [0, "uint8"] }],
  ReduceWindow: [LATER + 20, { combiner: [0, "int32"] }],
  Composite: [LATER + 21, { subgraph: [1, "int32"] }],
  Case: [LATER + 23, { branches: [0, ["int32"]] }],
} as const satisfies Record<string, readonly [type: number, fields: Schema]>;

export type OptionsName = keyof typeof OPTIONS;
