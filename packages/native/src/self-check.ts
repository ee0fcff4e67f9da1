/** A few known answers, for an addon that has never been run on its own hardware. */
import { add, cast, conv2d, exp, matMul, sum, type Tensor, tensor, tidy } from "@tfn/core";
import { type Backend, withBackend } from "@tfn/core/internal";

/** Odd, and longer than any vector, so that both whole vectors and the rest are used. */
const SIDE = 19;
const TOTAL = (SIDE * (SIDE - 1)) / 2;

const count = (shape: number[], rows: number): Tensor =>
  tensor(
    Float32Array.from({ length: rows * SIDE }, (_, at) => at % SIDE),
    shape,
  );
const square = (): Tensor => count([SIDE, SIDE], SIDE);

/** Each gives a row, and what its element at an index must be. */
const CHECKS: Record<string, [() => Tensor, (index: number) => number]> = {
  "a sum": [() => sum(add(square(), 1), 0), (index) => SIDE * (index + 1)],
  "a product": [() => matMul(square(), square()), (index) => TOTAL * (index % SIDE)],
  "a convolution": [
    () => conv2d(count([1, 2, 2, SIDE], 4), count([2, 2, SIDE, SIDE], 4 * SIDE), 1, "valid"),
    (index) => 4 * TOTAL * index,
  ],
  exp: [() => exp(count([SIDE], 1)), Math.exp],
  "a cast": [() => cast(count([SIDE], 1), "int32"), (index) => index],
};

/** Throws, and says what was wrong. */
export function checkKnownAnswers(backend: Backend): void {
  for (const [name, [compute, answerAt]] of Object.entries(CHECKS)) {
    const values = withBackend(backend, () => tidy(() => Array.from(compute().dataSync(), Number)));
    const at = values.findIndex(
      (value, index) => !(Math.abs(value - answerAt(index)) <= 1e-5 * answerAt(index)),
    );
    if (at >= 0)
      throw new Error(`its kernels give ${values[at]} for ${name}, not ${answerAt(at)}.`);
  }
}
