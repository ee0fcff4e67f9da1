/**
 * One or more uses of every op in the gradient table. They are checked against finite differences,
 * and against what tools/fixtures/gradients.py got from Python TensorFlow for the same inputs.
 */

/** Distinct values, the same on every run, spread over a range. */
const spread = (count, low, high, phase) =>
  Array.from(
    { length: count },
    (_, index) => low + (high - low) * (((index + 1) * 0.6180339887 + phase * 0.2718) % 1),
  );

let phase = 0;
const sizeOf = (shape) => shape.reduce((size, length) => size * length, 1);
const of = (shape, values) => ({ shape, values, isVaried: true });
/** An input to differentiate by. */
const x = (shape, low = -2, high = 2) => of(shape, spread(sizeOf(shape), low, high, ++phase));
const z = (shape, low = -2, high = 2) => ({
  ...of(shape, spread(2 * sizeOf(shape), low, high, ++phase)),
  isComplex: true,
});
const fixed = (input) => ({ ...input, isVaried: false });
function typed(dtype, nested) {
  const shape = [];
  for (let level = nested; Array.isArray(level); level = level[0]) shape.push(level.length);
  return { dtype, shape, values: [nested].flat(9) };
}
const int = (nested) => typed("int32", nested);
const long = (nested) => typed("int64", nested);
const list = (...items) => ({ items });

/** Hermitian and positive definite. */
function definite(make, batch, n) {
  const matrix = make([...batch, n, n], -0.4, 0.4);
  const width = matrix.isComplex ? 2 : 1;
  const values = matrix.values.map((value, at) => {
    const [part, column, row] = [
      at % width,
      Math.floor(at / width) % n,
      Math.floor(at / width / n) % n,
    ];
    const mirror = matrix.values[at + (column - row) * (n - 1) * width];
    return part ? value - mirror : value + mirror + (row === column ? 3 : 0);
  });
  return { ...matrix, values };
}

// Finite differences alone check these. TensorFlow 2.19 gives other values for them: at zeros, for
// some complex numbers, for bands, for warps and for a batch norm's statistics.
const WRONG_IN_PYTHON =
  /^((TanhGrad|SigmoidGrad|MulNoNan|Xlogy|Xlog1py|Xdivy|SquaredDifference|(Log)?MatrixDeterminant|IRFFT2D) 1|Svd [6-8]|Pow 2|Cumprod [1357]|MatrixDiagV2 0|FusedBatchNormV3 2|ImageProjectiveTransform.*)$/;
// And for these it throws: dilated or grouped convolutions, and transforms that crop.
const FAILS_IN_PYTHON = /^(DebugGradientIdentity 0|Conv2D [3-7]|RFFT [02]|IRFFT 2|RFFT2D [01])$/;

export const cases = [];

/**
 * Options. `dtype`: for an op without float64. `outputs`: the ones to weigh. `squared`: outputs
 * whose signs are arbitrary. `hermitian`: keeps the input so. `inexact`: the gradient is not the
 * derivative. `once`: no second derivative is checked.
 */
function add(ops, makeInputs, attrs = {}, options = {}) {
  for (const op of ops.split(" ")) {
    const number = cases.filter((other) => other.op === op).length;
    phase = number;
    const inputs = makeInputs().map((input) => (input.shape || input.items ? input : int(input)));
    const name = `${op} ${number}`;
    const unlikePython = WRONG_IN_PYTHON.test(name) || FAILS_IN_PYTHON.test(name);
    cases.push({ name, op, inputs, attrs, unlikePython, ...options });
  }
}

const single = { dtype: "float32" };

// Elementwise
const HOLOMORPHIC =
  "Neg Square Reciprocal Inv Sqrt Rsqrt Exp Expm1 Log Log1p Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Atanh Sigmoid";
add(`${HOLOMORPHIC} Erfinv Ndtri Lgamma Digamma Expint Spence`, () => [x([2, 3], 0.2, 0.8)]);
add(`${HOLOMORPHIC} Acosh Conj`, () => [z([3], 0.2, 0.7)]);
add("Acosh BesselK0 BesselK0e BesselK1 BesselK1e BesselY0 BesselY1", () => [x([4], 1.2, 3)]);
add(
  "Identity Snapshot GuaranteeConst DebugGradientIdentity DeepCopy Abs Erf Erfc Dawsn FresnelCos FresnelSin L2Loss",
  () => [x([5])],
);
add("BesselI0 BesselI0e BesselI1 BesselI1e BesselJ0 BesselJ1", () => [x([5])]);
add("Floor Ceil Round Rint Sign ZerosLike OnesLike", () => [x([5])]);
add("StopGradient", () => [x([2])], {}, { inexact: true });
add("Relu Relu6 Elu Selu Softplus Softsign LeakyRelu", () => [x([9], -4, 8)]);
add("LeakyRelu", () => [x([5])], { alpha: -0.5 });
add("Print", () => [x([2]), list(x([1]))], { first_n: 0 });
add("IdentityN", () => [list(x([2]), x([3]))]);
add("PlaceholderWithDefault EnsureShape", () => [x([2])], { shape: [2] });
add("CheckNumerics CheckNumericsV2", () => [x([2])], { message: "x" });
add("Cast", () => [x([3])], { DstT: "complex128" });
add("Cast", () => [z([3])], { DstT: "float64" });
add("Cast", () => [x([3])], { DstT: "float64" }, single);
add("Real Imag ComplexAbs Angle", () => [z([3])], { Tout: "float64" });
add("Complex", () => [x([2, 3]), x([3])], { Tout: "complex128" });
add("ReciprocalGrad InvGrad SqrtGrad RsqrtGrad TanhGrad SigmoidGrad", () => [
  x([4], 0.2, 0.9),
  x([4]),
]);
add("ReciprocalGrad SqrtGrad RsqrtGrad TanhGrad SigmoidGrad", () => [z([3], 0.2, 0.9), z([3])]);
add("ReluGrad Relu6Grad LeakyReluGrad EluGrad SeluGrad SoftplusGrad SoftsignGrad", () => [
  x([7]),
  x([7], -0.9, 2),
]);
const quantized = { ...single, inexact: true };
add("FakeQuantWithMinMaxArgs", () => [x([6])], { min: -1, max: 1 }, quantized);
add("FakeQuantWithMinMaxVars", () => [x([6]), of([], [-1]), of([], [1])], {}, quantized);
add(
  "FakeQuantWithMinMaxVarsPerChannel",
  () => [x([4, 2]), of([2], [-1, 0]), of([2], [1, 1])],
  {},
  quantized,
);

const ARITHMETIC = "Add AddV2 Sub Mul MulNoNan Div RealDiv DivNoNan Pow Xlogy Xlog1py Xdivy";
add(
  `${ARITHMETIC} SquaredDifference Maximum Minimum Atan2 FloorMod Mod TruncateMod FloorDiv TruncateDiv NextAfter`,
  () => [x([2, 1, 3], 0.3, 3), x([4, 1], 0.4, 2)],
);
add(ARITHMETIC, () => [z([2, 1], 0.3, 2), z([3], 0.3, 2)]);
add("SquaredDifference", () => [z([3]), z([3])]);
add("Mul Sub FloorMod Mod", () => [x([5]), x([], 0.5, 1)]);
add("Pow", () => [of([3], [0, -2, 0]), fixed(of([3], [2, 3, 0]))]);
add("AddN", () => [list(x([3]), x([3]), x([3]))]);
add("ClipByValue", () => [x([8]), x([], -1, -0.5), x([], 0.5, 1)]);
add("SelectV2", () => [typed("bool", [true, false, true]), x([2, 1]), x([3])]);
add("Select", () => [typed("bool", [true, false]), x([2, 3]), x([2, 3])]);
add("Zeta Polygamma", () => [fixed(of([2], [2, 3])), x([2], 1, 2)]);
add("Igamma Igammac", () => [x([3], 0.5, 3), x([3], 0.5, 3)], {}, { once: true });
add("Betainc", () => [fixed(x([3], 1, 3)), fixed(x([3], 1, 3)), x([3], 0.2, 0.8)]);
add("Cross", () => [x([2, 3]), x([2, 3])]);
add("BiasAdd BiasAddV1", () => [x([2, 2, 3]), x([3])]);
add("BiasAdd", () => [x([2, 3, 2, 2]), x([3])], { data_format: "NCHW" });
add("BiasAddGrad", () => [x([2, 2, 3])]);
add("BiasAddGrad", () => [x([2, 3, 2, 2])], { data_format: "NCHW" });

// Reductions, scans and segments
add("Sum Mean Max Min Prod EuclideanNorm", () => [x([2, 3, 2]), [-1, 0]]);
add("Sum Mean Max Prod", () => [x([2, 3]), 1], { keep_dims: true });
add("Sum Mean Prod", () => [x([0, 3]), 1]);
add("Sum Mean Prod", () => [z([2, 2]), 0]);
add("Prod", () => [of([2, 3], [0, 2, 3, 0, 0, 4]), 1], {}, { once: true });
add("Max", () => [of([4], [1, 3, 3, 2]), 0], {}, { inexact: true });
add("NthElement", () => [x([2, 4]), 1]);
for (const attrs of [
  {},
  { exclusive: true },
  { reverse: true },
  { exclusive: true, reverse: true },
]) {
  add("Cumsum Cumprod", () => [x([2, 4]), -1], attrs);
  add("Cumprod", () => [of([5], [2, 0, 3, 0, 4]), 0], attrs, { once: true });
  if (!attrs.exclusive) add("CumulativeLogsumexp", () => [x([4, 2]), 0], attrs, { once: true });
}
add("SegmentSum SegmentMean SegmentMax SegmentMin SegmentProd", () => [x([4, 2]), [0, 0, 2, 2]]);
add("UnsortedSegmentSum UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd", () => [
  x([2, 2, 3]),
  [
    [1, -1],
    [0, 1],
  ],
  2,
]);
add(
  "UnsortedSegmentProd",
  () => [of([5], [0, 2, 0, 0, 3]), [0, 0, 1, 1, 1], 2],
  {},
  { once: true },
);
add("SparseSegmentSum SparseSegmentMean SparseSegmentSqrtN", () => [
  x([4, 2]),
  [3, 0, 3],
  [0, 0, 2],
]);
add(
  "SparseSegmentSumWithNumSegments SparseSegmentMeanWithNumSegments SparseSegmentSqrtNWithNumSegments",
  () => [x([4, 2]), [3, 0, 3], [0, 0, 2], 4],
);

// Movement
add("Reshape", () => [x([2, 3]), [3, -1]]);
add("ExpandDims", () => [x([2, 3]), 1]);
add("Squeeze", () => [x([2, 1])]);
add("BroadcastTo", () => [x([3, 1]), [2, 3, 2]]);
add("Fill", () => [[2, 2], x([])]);
add("LinSpace", () => [x([]), x([]), 4]);
add("Tile", () => [x([2, 1, 3]), [2, 3, 1]]);
add("Transpose ConjugateTranspose", () => [z([2, 3, 4]), [1, 2, 0]]);
add("Reverse", () => [x([2, 3]), typed("bool", [false, true])]);
add("ReverseV2", () => [x([2, 3]), [-1]]);
add("ReverseSequence", () => [x([2, 3]), long([2, 3])], { seq_dim: 1 });
add("MatrixBandPart", () => [x([3, 3]), 1, 0]);
add("Roll", () => [x([2, 4]), [1], [1]]);
add("SpaceToDepth DepthToSpace", () => [x([1, 2, 4, 4])], { block_size: 2 });
add(
  "SpaceToBatch BatchToSpace",
  () => [
    x([4, 2, 3, 1]),
    [
      [0, 0],
      [1, 0],
    ],
  ],
  { block_size: 2 },
);
add("SpaceToBatchND BatchToSpaceND", () => [x([2, 3, 2]), [2], [[0, 1]]]);
add("Diag DiagPart MatrixDiag MatrixDiagPart", () => [x([3, 3])]);
add("MatrixDiagV2 MatrixDiagV3", () => [x([2, 3]), [0, 1], 3, 3, x([])]);
add("MatrixDiagPartV2 MatrixDiagPartV3", () => [x([2, 3, 4]), [-1, 1], x([])]);
add("MatrixSetDiag", () => [x([2, 3]), x([2])]);
add("MatrixSetDiagV2 MatrixSetDiagV3", () => [x([3, 3]), x([2]), 1]);
add("Pack", () => [list(x([2, 3]), x([2, 3]))], { axis: -2 });
add("Unpack", () => [x([2, 3])], { axis: 1, num: 3 }, { outputs: [0, 2] });
add("ConcatV2", () => [list(x([2, 1]), x([2, 0]), x([2, 3])), -1]);
add("Concat", () => [0, list(x([1, 2]), x([2, 2]))]);
add("Split", () => [-1, x([2, 4])], { num_split: 2 }, { outputs: [1] });
add("SplitV", () => [x([4, 2]), [1, -1], 0], { num_split: 2 });
add("Slice", () => [x([3, 4]), [1, 1], [-1, 2]]);
add("StridedSlice", () => [x([3, 4]), [1, 3], [2, 0], [1, -2]], { shrink_axis_mask: 1 });
add("StridedSliceGrad", () => [[5], [0], [5], [2], x([3])]);
add("TensorStridedSliceUpdate", () => [x([5]), [0], [5], [2], x([3])]);
add("Pad", () => [
  x([2, 2]),
  [
    [1, 0],
    [1, 2],
  ],
]);
add("PadV2", () => [x([2]), [[1, 2]], x([])]);
for (const mode of ["REFLECT", "SYMMETRIC"])
  add("MirrorPad MirrorPadGrad", () => [x([7]), [[2, 1]]], { mode });
add("Gather", () => [x([3, 2]), [2, 0, 2]]);
add("GatherV2", () => [
  x([3, 2]),
  [
    [2, 0],
    [2, 2],
  ],
  0,
]);
add("GatherV2", () => [x([2, 3, 2]), 1, -2]);
add(
  "GatherV2",
  () => [
    x([2, 2, 3, 2]),
    [
      [2, 2],
      [0, 1],
    ],
    2,
  ],
  { batch_dims: 1 },
);
add("GatherNd", () => [
  x([2, 3, 2]),
  [
    [1, 2],
    [1, 2],
    [0, 0],
  ],
]);
add("ScatterNd", () => [[[1], [1], [0]], x([3, 2]), [3, 2]]);
add(
  "TensorScatterAdd TensorScatterSub TensorScatterMax TensorScatterMin ScatterNdNonAliasingAdd",
  () => [x([3, 2]), [[1], [1], [0]], x([3, 2])],
);
add("TensorScatterUpdate", () => [x([3, 2]), [[2], [0]], x([2, 2])]);
add("TopKV2", () => [x([2, 5]), 2]);
add("TopKV2", () => [x([5]), 3]);
add("OneHot", () => [[2, 0], 3, x([]), x([])]);
add("ExtractImagePatches", () => [x([1, 4, 4, 2])], {
  ksizes: [1, 2, 2, 1],
  strides: [1, 1, 2, 1],
  rates: [1, 2, 1, 1],
  padding: "SAME",
});
add("ExtractVolumePatches", () => [x([1, 3, 3, 2, 1])], {
  ksizes: [1, 2, 2, 1, 1],
  strides: [1, 1, 1, 1, 1],
  padding: "SAME",
});
add("DynamicPartition", () => [x([3, 2]), [1, 0, 1]], { num_partitions: 2 });
add("DynamicStitch ParallelDynamicStitch", () => [
  list(int([2, 0]), int([1])),
  list(x([2, 2]), x([1, 2])),
]);
const sparse = () => [
  long([
    [0, 1],
    [2, 0],
    [2, 2],
  ]),
  x([3]),
  long([3, 3]),
];
add("SparseToDense", () => [[[1], [3]], [5], x([2]), x([])]);
add("StatelessShuffle", () => [x([4, 2]), typed("uint64", [1]), typed("uint64", [2, 3]), 1]);
add("Bincount DenseBincount", () => [[1, 5, 1, 0], 3, x([4])]);
add("DenseBincount", () => [
  [
    [1, 5],
    [1, 0],
  ],
  3,
  x([2, 2]),
]);
add("SparseReduceSum", () => [...sparse(), [-1]]);
add("SparseTensorDenseAdd", () => [...sparse(), x([3, 3])]);
add("SparseReorder", () => [
  long([
    [2, 0],
    [0, 1],
  ]),
  x([2]),
  long([3, 3]),
]);
add("SparseSlice", () => [...sparse(), long([1, 0]), long([2, 2])]);
add("SparseSplit", () => [long(0), ...sparse()], { num_split: 2 });
add("SparseConcat", () => [0, 1, 2].map((part) => list(sparse()[part], sparse()[part])), {
  concat_dim: 1,
});
add("SparseFillEmptyRows", () => [...sparse(), x([])]);
add("RaggedGather", () => [list(long([0, 1, 3])), x([3]), [1, 1, 0]], { OUTPUT_RAGGED_RANK: 1 });
add("RaggedTensorToSparse", () => [list(long([0, 1, 3])), x([3])]);
add("RaggedTensorToTensor", () => [long([2, 3]), x([3]), x([]), list(long([0, 1, 3]))], {
  row_partition_types: ["ROW_SPLITS"],
});

// Products
for (const [a, b] of [
  [false, false],
  [true, false],
  [false, true],
  [true, true],
]) {
  const [left, right] = [a ? [3, 2] : [2, 3], b ? [4, 3] : [3, 4]];
  for (const make of [x, z]) {
    add("MatMul", () => [make(left), make(right)], { transpose_a: a, transpose_b: b });
    add("BatchMatMulV2", () => [make([2, 1, ...left]), make([3, ...right])], {
      adj_x: a,
      adj_y: b,
    });
    add("BatchMatMulV2", () => [make([2, ...left]), make(right)], { adj_x: a, adj_y: b });
    add("SparseTensorDenseMatMul", () => [sparse()[0], make([3]), sparse()[2], make(right)], {
      adjoint_a: a,
      adjoint_b: b,
    });
  }
}
add("BatchMatMul", () => [x([2, 2, 3]), x([2, 3, 2])]);
add("BatchMatMulV3", () => [x([2, 3]), x([2, 3, 2])], { Tout: "float64" });
for (const [equation, ...shapes] of [
  ["bqhd,bkhd->bhqk", [2, 3, 2, 4], [2, 5, 2, 4]],
  ["...ij,...jk->...ik", [2, 1, 2, 3], [4, 3, 2]],
  ["a...b,bc->c...", [2, 3, 4], [4, 2]],
  ["iij,k->j", [3, 3, 2], [2]],
  ["ii->", [3, 3]],
  ["ijk->kj", [2, 3, 4]],
  [",i->i", [], [3]],
])
  add("Einsum", () => [list(...shapes.map((shape) => x(shape)))], { equation });
add("Einsum", () => [list(z([2, 3]), z([3]))], { equation: "ij,j->i" });

// Windows
const [same, valid] = [
  { strides: [1, 2, 2, 1], padding: "SAME" },
  { strides: [1, 1, 1, 1], padding: "VALID" },
];
const padded = { ...valid, padding: "EXPLICIT", explicit_paddings: [0, 0, 1, 0, 2, 1, 0, 0] };
for (const attrs of [same, valid, padded])
  add("Conv2D DepthwiseConv2dNative", () => [x([2, 5, 4, 2]), x([3, 2, 2, 3])], attrs);
for (const attrs of [same, valid, padded])
  add("Conv2D", () => [x([1, 7, 6, 2]), x([3, 2, 2, 2])], { ...attrs, dilations: [1, 2, 3, 1] });
add("Conv2D", () => [x([1, 4, 4, 4]), x([2, 2, 2, 6])], same);
add("Conv2D", () => [x([1, 4, 4, 3]), x([2, 2, 1, 6])], same);
add("Conv2DBackpropInput", () => [[1, 4, 4, 2], x([3, 3, 2, 3]), x([1, 2, 2, 3])], same);
add("Conv2DBackpropFilter", () => [x([1, 4, 4, 2]), [3, 3, 2, 3], x([1, 2, 2, 3])], same);
add(
  "DepthwiseConv2dNativeBackpropInput",
  () => [[1, 4, 4, 2], x([3, 3, 2, 2]), x([1, 2, 2, 4])],
  same,
);
add(
  "DepthwiseConv2dNativeBackpropFilter",
  () => [x([1, 4, 4, 2]), [3, 3, 2, 2], x([1, 2, 2, 4])],
  same,
);
const deep = { strides: [1, 2, 1, 1, 1], padding: "SAME" };
add("Conv3D", () => [x([1, 4, 3, 2, 2]), x([2, 2, 2, 2, 3])], deep);
add("Conv3DBackpropInputV2", () => [[1, 4, 3, 2, 2], x([2, 2, 2, 2, 3]), x([1, 2, 3, 2, 3])], deep);
add(
  "Conv3DBackpropFilterV2",
  () => [x([1, 4, 3, 2, 2]), [2, 2, 2, 2, 3], x([1, 2, 3, 2, 3])],
  deep,
);
add(
  "Dilation2D",
  () => [x([1, 4, 4, 2]), x([2, 2, 2], 0, 0.7)],
  { ...same, rates: [1, 1, 1, 1] },
  { once: true },
);
const pool = { ...same, ksize: [1, 3, 2, 1] };
add("MaxPool AvgPool MaxPoolWithArgmax", () => [x([2, 5, 4, 2])], pool);
add("MaxPoolV2", () => [x([1, 5, 4, 2]), pool.ksize, pool.strides], { padding: "SAME" });
add("AvgPoolGrad", () => [[1, 5, 4, 1], x([1, 3, 2, 1])], pool);
const pool3d = { ...deep, ksize: [1, 2, 2, 1, 1] };
add("MaxPool3D AvgPool3D", () => [x([1, 4, 3, 2, 1])], pool3d, single);
add("AvgPool3DGrad", () => [[1, 4, 3, 2, 1], x([1, 2, 3, 2, 1])], pool3d, single);
const pooled = (inner) => [
  fixed(of([1, ...inner, 4, 1], [1, 5, 7, 2])),
  fixed(of([1, ...inner, 2, 1], [5, 7])),
];
const pairs = (...inner) => ({
  ksize: [1, ...inner, 2, 1],
  strides: [1, ...inner, 2, 1],
  padding: "VALID",
});
for (const [suffix, width] of [
  ["Grad", 2],
  ["GradGrad", 4],
]) {
  add(`MaxPool${suffix}`, () => [...pooled([1]), x([1, 1, width, 1])], pairs(1));
  add(
    `MaxPool${suffix}V2`,
    () => [...pooled([1]), x([1, 1, width, 1]), pairs(1).ksize, pairs(1).strides],
    { padding: "VALID" },
  );
  add(`MaxPool3D${suffix}`, () => [...pooled([1, 1]), x([1, 1, 1, width, 1])], pairs(1, 1), single);
}
for (const include_batch_in_index of [false, true]) {
  const argmax = long(
    [[[[1], [2]]], [[[0], [3]]]].map((image, index) => [
      image[0].map(([at]) => [at + 4 * index * include_batch_in_index]),
    ]),
  );
  add(
    "MaxPoolGradWithArgmax",
    () => [fixed(of([2, 1, 4, 1], [1, 5, 7, 2, 5, 1, 2, 7])), x([2, 1, 2, 1]), argmax],
    { ...pairs(1), include_batch_in_index },
  );
}

// Normalisation
add("Softmax LogSoftmax", () => [x([2, 2, 3])]);
add(
  "SoftmaxCrossEntropyWithLogits",
  () => [x([2, 3]), of([2, 3], [0.2, 0.3, 0.5, 0, 1, 0])],
  {},
  { outputs: [0], once: true },
);
add("SoftmaxCrossEntropyWithLogits", () => [
  x([2, 3]),
  fixed(of([2, 3], [0.2, 0.3, 0.5, 0, 1, 0])),
]);
add("SparseSoftmaxCrossEntropyWithLogits", () => [x([2, 3]), [2, 0]]);
const perChannel = () => [x([3], 0.5, 2), x([3]), fixed(x([3])), fixed(x([3], 0.5, 2))];
for (const is_training of [true, false]) {
  add(
    "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3",
    () => [x([2, 2, 2, 3]), ...perChannel()],
    { is_training },
    { ...single, outputs: [0] },
  );
}
add(
  "FusedBatchNormV3",
  () => [x([2, 2, 2, 3]), ...perChannel()],
  { exponential_avg_factor: 0.5 },
  { ...single, outputs: [0, 1, 2] },
);
const normGrad = () => [
  x([2, 2, 2, 3]),
  x([2, 2, 2, 3]),
  x([3]),
  fixed(x([3])),
  fixed(x([3], 0.5, 2)),
];
add(
  "FusedBatchNormGrad FusedBatchNormGradV2",
  normGrad,
  { is_training: false },
  { ...single, outputs: [0, 1, 2] },
);
add(
  "FusedBatchNormGradV3",
  () => [...normGrad(), fixed(x([]))],
  { is_training: false },
  { ...single, outputs: [0, 1, 2] },
);
add("LRN", () => [x([1, 2, 1, 5])], { depth_radius: 1, alpha: 0.5, beta: 0.75 }, single);

// Images
for (const attrs of [{}, { half_pixel_centers: true }, { align_corners: true }]) {
  add(
    "ResizeBilinear ResizeBicubic ResizeNearestNeighbor",
    () => [x([1, 3, 4, 2]), [5, 3]],
    attrs,
    single,
  );
}
add("ResizeNearestNeighbor", () => [x([1, 3, 4, 2]), [5, 3]]);
add("ResizeArea", () => [x([2, 5, 4, 2]), [3, 6]], {}, single);
add(
  "ResizeBilinearGrad ResizeBicubicGrad",
  () => [x([1, 5, 3, 1]), fixed(x([1, 3, 4, 1]))],
  {},
  single,
);
add("ResizeNearestNeighborGrad", () => [x([1, 5, 3, 1]), [3, 4]]);
const placement = () => [fixed(of([2], [1.5, 0.75])), fixed(of([2], [0.25, 0]))];
add("ScaleAndTranslate", () => [x([1, 4, 4, 1]), [6, 3], ...placement()], {}, single);
add(
  "ScaleAndTranslateGrad",
  () => [x([1, 6, 3, 1]), fixed(x([1, 4, 4, 1])), ...placement()],
  {},
  single,
);
const boxes = () => of([2, 4], [0.1, 0.15, 0.8, 0.9, 0.4, 0.2, 0.9, 0.55]);
add(
  "CropAndResize",
  () => [x([2, 4, 4, 2]), boxes(), [1, 0], [2, 2]],
  {},
  { ...single, once: true },
);
add(
  "CropAndResize",
  () => [x([2, 4, 4, 2]), fixed(boxes()), [1, 0], [2, 2]],
  { method: "nearest" },
  single,
);
add(
  "CropAndResizeGradImage",
  () => [x([2, 2, 2, 1]), boxes(), [1, 0], [2, 4, 4, 1]],
  { T: "float32" },
  { ...single, once: true },
);
const warp = () => [
  x([2, 4, 5, 2]),
  fixed(of([1, 8], [0.8, 0.3, -0.6, -0.2, 1.1, 0.4, 0.01, 0])),
  [5, 4],
];
add("ImageProjectiveTransformV2", warp, { interpolation: "NEAREST" }, single);
for (const fill_mode of ["CONSTANT", "REFLECT", "WRAP", "NEAREST"]) {
  add(
    "ImageProjectiveTransformV3",
    () => [...warp(), x([])],
    { interpolation: "BILINEAR", fill_mode },
    single,
  );
}
const pixels = () => of([1, 3, 3], [0.8, 0.3, 0.5, 0.2, 0.7, 0.4, 0.55, 0.25, 0.9]);
add("RGBToHSV HSVToRGB", () => [pixels()]);
add("AdjustHue AdjustSaturation", () => [pixels(), of([], [0.35])], {}, single);
add("AdjustContrastv2", () => [x([2, 2, 2, 3]), x([])], {}, single);

// Fourier transforms
add("FFT IFFT FFT2D IFFT2D FFT3D IFFT3D", () => [z([2, 2, 3, 4])]);
for (const lengths of [[4], [5], [3], [3, 4], [2, 5], [2, 3, 4]]) {
  const suffix = lengths.length > 1 ? `${lengths.length}D` : "";
  add(`RFFT${suffix}`, () => [x([2, 3, 5]), lengths], { Tcomplex: "complex128" });
  add(`IRFFT${suffix}`, () => [z([2, 3, 3]), lengths], { Treal: "float64" });
}
add("RFFT", () => [x([2, 6]), [6]], { Tcomplex: "complex128" });
add("IRFFT", () => [z([2, 4]), [6]], { Treal: "float64" });

// Linear algebra
for (const make of [x, z]) {
  const regular = () => {
    const [a, b] = [definite(make, [2], 3), make([2, 3, 3], -0.3, 0.3)];
    return { ...a, values: a.values.map((value, index) => value + b.values[index]) };
  };
  add("Cholesky", () => [definite(make, [2], 3)], {}, { hermitian: true, once: true });
  add("MatrixDeterminant", () => [regular()]);
  add("LogMatrixDeterminant", () => [regular()], {}, { outputs: [1] });
  for (const adjoint of [false, true]) {
    add("MatrixInverse", () => [regular()], { adjoint });
    add("MatrixSolve", () => [regular(), make([2, 3, 2])], { adjoint });
    add("MatrixTriangularSolve", () => [regular(), make([3, 2])], { adjoint, lower: adjoint });
  }
  const skewed = (shape) => {
    const matrix = make(shape);
    return { ...matrix, values: matrix.values.map((value) => Math.sin(3 * value * value)) };
  };
  for (const shape of [
    [3, 3],
    [2, 4, 2],
    [2, 4],
  ]) {
    add("Qr", () => [skewed(shape)]);
    add("Svd", () => [skewed(shape)], { compute_uv: false }, { outputs: [0], once: make === z });
    if (make === x) add("Svd", () => [skewed(shape)], {}, { squared: [1, 2] });
  }
  add(
    "SelfAdjointEigV2",
    () => [skewed([3, 3])],
    { compute_v: false },
    { outputs: [0], once: make === z },
  );
  if (make === x) add("SelfAdjointEigV2", () => [skewed([2, 3, 3])], {}, { squared: [1] });
}
