/**
 * Makes a scalar function of a case. A gradient is summed up by its products with fixed
 * directions. tools/fixtures/gradients.py makes the same weights and directions.
 */
import * as tfn from "@tfn/core";

const COMPLEX = { float32: "complex64", float64: "complex128" };
const isComplex = ({ dtype }) => dtype.startsWith("complex");

export const flatInputs = ({ inputs }) => inputs.flatMap((input) => input.items ?? [input]);

function tensorOf({ values, shape, dtype, isComplex }, floats = "float64") {
  return tfn.tensor(values, shape, dtype ?? (isComplex ? COMPLEX[floats] : floats));
}

export const variedInputs = (testCase) =>
  flatInputs(testCase)
    .filter(({ isVaried }) => isVaried)
    .map((input) => tensorOf(input, testCase.dtype));

/** Values with no pattern that an op could share. */
export function wave(like, phase) {
  const length = like.size * (isComplex(like) ? 2 : 1);
  return tfn.tensor(
    Array.from({ length }, (_, index) => Math.sin(index * index * 0.7 + phase)),
    like.shape,
    like.dtype,
  );
}

export const inner = (a, b) => tfn.sum(tfn.cast(tfn.real(tfn.mul(a, tfn.conj(b))), "float64"));

export function directionFor({ hermitian }, input, phase) {
  const direction = wave(input, phase);
  return hermitian ? tfn.add(direction, tfn.transpose(direction, [0, 2, 1], true)) : direction;
}

export function outputsOf(testCase, varied) {
  const rest = [...varied];
  const build = (input) =>
    input.items?.map(build) ?? (input.isVaried ? rest.shift() : tensorOf(input, testCase.dtype));
  return tfn.executeOp(testCase.op, testCase.inputs.map(build), testCase.attrs);
}

/** A weighted sum of the op's outputs. `bend` makes even a linear op's gradient depend on its inputs. */
export const scalarFunction =
  (testCase, bend = (y) => y) =>
  (...varied) =>
    tfn.addN(
      outputsOf(testCase, varied).flatMap((y, port) => {
        if (!/float|complex/.test(y.dtype) || testCase.outputs?.includes(port) === false) return [];
        return [
          inner(bend(testCase.squared?.includes(port) ? tfn.square(y) : y), wave(y, port + 1)),
        ];
      }),
    );
