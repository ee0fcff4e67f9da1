/** Making inputs, and adding a case of them to the list. */

/** Distinct values, the same on every run, spread over a range. */
const spread = (count, low, high, phase) =>
  Array.from(
    { length: count },
    (_, index) => low + (high - low) * (((index + 1) * 0.6180339887 + phase * 0.2718) % 1),
  );

let phase = 0;
const sizeOf = (shape) => shape.reduce((size, length) => size * length, 1);
export const of = (shape, values) => ({ shape, values, isVaried: true });
/** An input to differentiate by. */
export const x = (shape, low = -2, high = 2) =>
  of(shape, spread(sizeOf(shape), low, high, ++phase));
export const z = (shape, low = -2, high = 2) => ({
  ...of(shape, spread(2 * sizeOf(shape), low, high, ++phase)),
  isComplex: true,
});
export const fixed = (input) => ({ ...input, isVaried: false });
export function typed(dtype, nested) {
  const shape = [];
  for (let level = nested; Array.isArray(level); level = level[0]) shape.push(level.length);
  return { dtype, shape, values: [nested].flat(9) };
}
export const int = (nested) => typed("int32", nested);
export const long = (nested) => typed("int64", nested);
export const list = (...items) => ({ items });

export const sparse = () => [
  long([
    [0, 1],
    [2, 0],
    [2, 2],
  ]),
  x([3]),
  long([3, 3]),
];

// Finite differences alone check these. TensorFlow 2.19 gives other values for them: at zeros, for
// some complex numbers, for bands, for warps, for a batch norm's statistics and for BlockLSTMV2.
const WRONG_IN_PYTHON =
  /^((TanhGrad|SigmoidGrad|MulNoNan|Xlogy|Xlog1py|Xdivy|SquaredDifference|(Log)?MatrixDeterminant|IRFFT2D) 1|Svd [6-8]|Pow 2|Cumprod [1357]|MatrixDiagV2 0|FusedBatchNormV3 2|BlockLSTMV2 0|ImageProjectiveTransform.*)$/;
// And for these it throws: dilated or grouped convolutions, and transforms that crop.
const FAILS_IN_PYTHON = /^(DebugGradientIdentity 0|Conv2D [3-7]|RFFT [02]|IRFFT 2|RFFT2D [01])$/;

export const cases = [];

/**
 * Options. `dtype`: for an op without float64. `outputs`: the ones to weigh. `squared`: outputs
 * whose signs are arbitrary. `hermitian`: keeps the input so. `inexact`: the gradient is not the
 * derivative. `once`: no second derivative is checked.
 */
export function add(ops, makeInputs, attrs = {}, options = {}) {
  for (const op of ops.split(" ")) {
    const number = cases.filter((other) => other.op === op).length;
    phase = number;
    const inputs = makeInputs().map((input) => (input.shape || input.items ? input : int(input)));
    const name = `${op} ${number}`;
    const unlikePython = WRONG_IN_PYTHON.test(name) || FAILS_IN_PYTHON.test(name);
    cases.push({ name, op, inputs, attrs, unlikePython, ...options });
  }
}

export const single = { dtype: "float32" };
