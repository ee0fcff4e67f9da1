/** How far a model's results are from those that it gives in float32. */
import type { Tensor } from "@tfn/core";
import { isComplex, isFloat, sameShape } from "@tfn/core/internal";
import type { ModelOutputs } from "@tfn/models/internal";

/** Floats have the first two figures, and other outputs the third. One whose shape has changed has none. */
export interface OutputError {
  readonly output: string;
  /** The root mean square of the differences, over that of the float32 values. */
  readonly relative?: number;
  readonly largest?: number;
  /** The share of the elements that differ. */
  readonly changed?: number;
}

function errorOf(got: Tensor, want: Tensor): Omit<OutputError, "output"> {
  if (!sameShape(got.shape, want.shape)) return {};
  const [actual, expected] = [got.dataSync(), want.dataSync()] as Float32Array[];
  if (!isFloat(want.dtype) && !isComplex(want.dtype)) {
    const count = expected.filter((value, at) => value !== actual[at]).length;
    return { changed: count / Math.max(expected.length, 1) };
  }
  let [squaredError, squaredValues, largest] = [0, 0, 0];
  expected.forEach((value, at) => {
    // A mask's infinities are no error as long as they stay.
    const difference = Object.is(value, actual[at]) ? 0 : Math.abs(actual[at] - value);
    squaredError += difference ** 2;
    if (Number.isFinite(value)) squaredValues += value ** 2;
    largest = Math.max(largest, difference);
  });
  return { relative: squaredError === 0 ? 0 : Math.sqrt(squaredError / squaredValues), largest };
}

export const errorsOf = (got: ModelOutputs, want: ModelOutputs): OutputError[] =>
  Object.keys(want).map((output) => ({ output, ...errorOf(got[output], want[output]) }));

const percent = (share: number): string => `${Number((100 * share).toPrecision(2))}%`;

export function formatError({ relative, largest, changed }: OutputError): string {
  if (changed !== undefined) return `${percent(changed)} of the elements differ`;
  if (relative === undefined || largest === undefined) return "has another shape";
  return `${percent(relative)} of the values' size, and at most ${Number(largest.toPrecision(2))}`;
}
