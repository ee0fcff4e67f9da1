/** Matrix products, convolutions and pools. Images are channels-last, and 2-D ones have depth 1. */
import { LINEAR_CURVES } from "@tfn/compiler";
import { defineCommand } from "./schema.ts";

/** Listed again here so that the kernels' enumeration is generated. */
export const CURVES = LINEAR_CURVES;

/**
 * y = curve(clamp((product + bias) * scales + shifts + residual + offsets, low, high)). Each step is
 * rounded, as the ops' would be. `residual` is laid out as y is; the others have a number for each
 * column. `offsets` comes only with a residual.
 */
export const EPILOGUE = {
  bias: "in?",
  scales: "in?",
  shifts: "in?",
  residual: "in?",
  offsets: "in?",
  low: "f32",
  high: "f32",
  curve: CURVES,
  slopes: "in?",
} as const;

/** A window sliding over an image. `in` and `out` are those of the forward op, even in gradients. */
export const WINDOW = {
  images: "i32",
  channels: "i32",
  inD: "i32",
  inH: "i32",
  inW: "i32",
  outD: "i32",
  outH: "i32",
  outW: "i32",
  sizeD: "i32",
  sizeH: "i32",
  sizeW: "i32",
  strideD: "i32",
  strideH: "i32",
  strideW: "i32",
  dilationD: "i32",
  dilationH: "i32",
  dilationW: "i32",
  padD: "i32",
  padH: "i32",
  padW: "i32",
} as const;

/**
 * Rearranges [k, n] matrices into column panels; each takes k * (n rounded up to whole vectors)
 * floats. `batch` holds a size and a stride for each batch axis.
 */
export const PACK_MATRIX = defineCommand("PackMatrix", {
  b: "in",
  packed: "out",
  k: "i32",
  n: "i32",
  strideK: "i32",
  strideN: "i32",
  batch: "i32[]",
});

/** `batch` holds, for each batch axis, its size and the strides of a, b and y. */
const PRODUCT = {
  a: "in",
  b: "in",
  y: "out",
  m: "i32",
  n: "i32",
  k: "i32",
  aStrideM: "i32",
  aStrideK: "i32",
  bStrideK: "i32",
  bStrideN: "i32",
  yStrideM: "i32",
  batch: "i32[]",
} as const;

export const GEMM = defineCommand("Gemm", { ...EPILOGUE, ...PRODUCT, packed: "i32" });
export const GENERIC_GEMM = defineCommand("GenericGemm", { ...PRODUCT, dtype: "dtype" });

export const ATTENTION_STACK_FLOATS = 128 * 1024;

/**
 * y = softmax(scale * q keys + mask) values, a few rows at a time; keys and values are packed.
 * If `selects`, the mask is not added: `filler` replaces the scores where it is 0.
 * `batch` holds, for each batch axis, its size and the strides of q, keys, values, mask and y.
 */
export const ATTENTION = defineCommand("Attention", {
  q: "in",
  keys: "in",
  values: "in",
  mask: "in?",
  y: "out",
  rows: "i32",
  depth: "i32",
  length: "i32",
  width: "i32",
  qStrideM: "i32",
  qStrideK: "i32",
  maskStride: "i32",
  yStride: "i32",
  scale: "f32",
  selects: "i32",
  filler: "f32",
  batch: "i32[]",
});

const CONVOLUTION = { x: "in", filter: "in", y: "out", filters: "i32", groups: "i32" } as const;

/** If `packed`, the filter is one packed matrix per group. */
export const CONV = defineCommand("Conv", {
  ...EPILOGUE,
  ...WINDOW,
  ...CONVOLUTION,
  packed: "i32",
});

/**
 * The gradient by the input: x has the window's `out` size and y its `in` size. The filter is a
 * packed [filters, sizeW * channels] matrix for each group, and each depth and row of the window.
 */
export const CONV_TRANSPOSE = defineCommand("ConvTranspose", {
  ...EPILOGUE,
  ...WINDOW,
  ...CONVOLUTION,
});

/**
 * The same for an undilated, ungrouped 2-D window that is no smaller than its strides. The filter
 * is a [filters, channels] matrix for each tap: phase by phase, and within a phase last tap first.
 */
export const CONV_TRANSPOSE_BY_PHASES = defineCommand("ConvTransposeByPhases", {
  ...EPILOGUE,
  ...WINDOW,
  ...CONVOLUTION,
});

/** Pixels are summed in `parts` runs, into `partials` if there are several. */
const FILTER_GRADIENT = { x: "in", dy: "in", y: "out", partials: "out", parts: "i32" } as const;

export const CONV_FILTER_GRAD = defineCommand("ConvFilterGrad", {
  ...WINDOW,
  ...FILTER_GRADIENT,
  filters: "i32",
  groups: "i32",
});

/** Any dtype. `a` and `b` are the two of input, filter and output that `result` is not. */
export const GENERIC_CONV = defineCommand("GenericConv", {
  ...WINDOW,
  a: "in",
  b: "in",
  y: "out",
  filters: "i32",
  groups: "i32",
  dtype: "dtype",
  result: ["input", "filter", "output"],
});

export const WINOGRAD_PLANES = 16;

/** Turns a 3x3 filter into a packed matrix for each plane of Winograd's tiles. */
export const WINOGRAD_FILTER = defineCommand("WinogradFilter", {
  filter: "in",
  packed: "out",
  channels: "i32",
  filters: "i32",
});

/** Floats added to each row of Winograd's temporaries, to spread rows over the cache's sets. */
export const WINOGRAD_SKEW = 16;

export const WINOGRAD_STACK_FLOATS = 96 * 1024;

/**
 * A tile's temporaries are a row of channels and one of filters for each matrix, in whole vectors.
 * The skew follows each row and each set. `scratch` holds `tiles` of them, which all threads work
 * on together; if `tiles` is 0, each thread takes as many as fit on its stack.
 */
export const WINOGRAD = defineCommand("Winograd", {
  ...EPILOGUE,
  ...WINDOW,
  x: "in",
  filter: "in",
  y: "out",
  scratch: "out",
  filters: "i32",
  tiles: "i32",
});

/** The multiplier is 1. With `transposed` it is the gradient by the input. */
export const DEPTHWISE = defineCommand("Depthwise", {
  ...EPILOGUE,
  ...WINDOW,
  x: "in",
  filter: "in",
  y: "out",
  transposed: "i32",
});

export const BOTTLENECK_STACK_FLOATS = 128 * 1024;

/**
 * A depthwise convolution between two packed 1x1 ones, either of which may be absent. It goes
 * `band` lines at a time, so the wide images exist only as `ring` and `band` lines on the stack.
 * The epilogue is the third step's. The first two have their own, with no residual.
 */
export const BOTTLENECK = defineCommand("Bottleneck", {
  ...EPILOGUE,
  ...WINDOW,
  x: "in",
  y: "out",
  inChannels: "i32",
  outChannels: "i32",
  band: "i32",
  ring: "i32",
  expand: "in?",
  expandBias: "in?",
  expandScales: "in?",
  expandShifts: "in?",
  expandLow: "f32",
  expandHigh: "f32",
  expandCurve: CURVES,
  expandSlopes: "in?",
  filter: "in",
  filterBias: "in?",
  filterScales: "in?",
  filterShifts: "in?",
  filterLow: "f32",
  filterHigh: "f32",
  filterCurve: CURVES,
  filterSlopes: "in?",
  project: "in?",
});

export const DEPTHWISE_FILTER_GRAD = defineCommand("DepthwiseFilterGrad", {
  ...WINDOW,
  ...FILTER_GRADIENT,
});

/** Padding is left out of the window, unless `padsWithZero`. */
export const POOL = defineCommand("Pool", {
  ...WINDOW,
  x: "in",
  y: "out",
  average: "i32",
  padsWithZero: "i32",
});

/**
 * The gradient of a max pool of `x`, or of an average pool if there is no `x`. The first maximum
 * takes it, or, given a `tieWidth`, every value that close to the maximum.
 */
export const POOL_GRAD = defineCommand("PoolGrad", {
  ...WINDOW,
  x: "in?",
  dy: "in",
  dx: "out",
  tieWidth: "f32",
});

/**
 * The largest of x + filter in each window, for float32, float64, int64 or uint64. `index` (int64)
 * is its place in x, or in the filter if `indexesFilter`. Sums round or wrap as `sumDtype` does.
 * The search starts from the lowest finite number if `startsLowest`, and else from the first value.
 */
export const WINDOW_ARG_MAX = defineCommand("WindowArgMax", {
  ...WINDOW,
  x: "in",
  filter: "in?",
  y: "out",
  index: "out",
  dtype: "dtype",
  sumDtype: "dtype",
  indexesFilter: "i32",
  startsLowest: "i32",
});
