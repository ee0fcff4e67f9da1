/** Elementwise programs, reductions, scans and normalisations. */
import { defineCommand } from "./schema.ts";

/**
 * What a step of an elementwise program does to a block. Apart from `cast`, its operands and
 * result share one dtype: float32, float64, int32, int64, uint64 or complex128. Comparisons give
 * 0 or 1. Those from `sigmoid` to `geluTanh` are in the order of the dense kernels' curves.
 * Those from `clamp` to `absThenLess` are for float32. `xThenY` is y(x(a, b), c), rounded after each,
 * and `subFrom` subtracts the other way round. `towards` is (a - c) * b + c, and `towardsSquare` has
 * the square of a there.
 */
export const STEPS =
  `cast add sub mul div min max equal notEqual less lessEqual select neg abs and or xor
  floor ceil trunc round sqrt clamp relu leaky square squareThenSub squareThenMul mulThenAdd mulThenSub
  mulThenSubFrom mulThenMul addThenMul subThenMul divThenSubFrom sqrtThenAdd lessThenMul
  towards towardsSquare absThenLess
  mod floorMod floorDiv shiftLeft shiftRight countBits
  sigmoid tanh swish hardSwish gelu geluTanh
  exp expm1 log log1p pow sin cos tan asin acos atan atan2 sinh cosh asinh acosh atanh erf erfc
  erfinv ndtri lgamma digamma besselI0e besselI1e igamma igammac betainc zeta polygamma
  igammaGradA nextAfter keepBits checkFinite complex imag conj angle`.split(/\s+/);

/** Steps work on whole groups of this many elements, so registers are padded to it. */
export const STEP_GROUP = 16;
export const MAX_BLOCK = 2048;
export const MAX_REGISTERS = 256;
/** What the registers may take together, unless each is down to one group. */
export const BLOCK_BYTES = 32768;

/**
 * Runs `steps` on each block of the output. Registers are numbered: inputs, outputs, temporaries.
 *
 * - `steps`: for each, its kind, dtype, the registers of its result and three operands, and a bit
 *   for each operand that is uniform. The last operand of a cast is the dtype that it reads.
 * - `walks`: for each input, its element's bytes, whether it is uniform, the period after which it
 *   repeats, a count of axes, and the size and stride of each from the innermost. That one's stride
 *   is 0 or 1. A uniform input has one value in each block, so only one group of it is read. Only
 *   float32 steps before `mod`, other than casts, can use one.
 * - The output is `spans` runs of `span` elements, and no block lies in two.
 * - A program that keeps nothing in registers may take `blocksAtOnce` blocks as one.
 */
export const ELEMENTWISE = defineCommand("Elementwise", {
  inputs: "in[]",
  outputs: "out[]",
  outputBytes: "i32[]",
  walks: "i32[]",
  steps: "i32[]",
  spans: "i32",
  span: "i32",
  block: "i32",
  blocksAtOnce: "i32",
  registers: "i32",
  registerBytes: "i32",
  cost: "f32",
  // Unread. It puts the list in the opcode, so kernels built from another one refuse the command.
  anyStep: STEPS,
});

export const FOLDS = ["sum", "product", "max", "min", "logSumExp"] as const;

/** x is [outer, length, inner], and is worked on along its middle axis. */
export const ALONG_AXIS = {
  x: "in",
  y: "out",
  dtype: "dtype",
  fold: FOLDS,
  outer: "i32",
  length: "i32",
  inner: "i32",
} as const;

/** Folds each `part` of the axis into one element, on vectors. See `hasVectorFold`. */
export const REDUCE = defineCommand("Reduce", { ...ALONG_AXIS, part: "i32" });

/** For the dtypes of steps. If it gives the `total`, y is [outer, inner]: only the last results. */
export const SCAN = defineCommand("Scan", {
  ...ALONG_AXIS,
  reverse: "i32",
  gives: ["inclusive", "exclusive", "total"],
});

/** The first place of the max or min, ignoring NaN. y is int32, or int64 if `wide`. */
export const ARG_REDUCE = defineCommand("ArgReduce", { ...ALONG_AXIS, wide: "i32" });

const ROWS = { x: "in", y: "out", rows: "i32", length: "i32" } as const;

export const SOFTMAX = defineCommand("Softmax", { ...ROWS, log: "i32" });

/** y = (x - mean) / sqrt(variance + epsilon) * scale + offset, in each row. */
export const LAYER_NORM = defineCommand("LayerNorm", {
  ...ROWS,
  scale: "in?",
  offset: "in?",
  epsilon: "f32",
});
