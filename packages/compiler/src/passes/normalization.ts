/** Recognises layer normalisation and softmax in pieces. */

import { quotient, type Reduction, sameShape, sameSize } from "@tfn/core/internal";
import { NORMALIZE } from "../fused/ops.ts";
import { type Builder, hasSoleUser, producerOf, type Value } from "../ir/ir.ts";
import { numberOf } from "../ir/values.ts";
import { computes, ingredients } from "./algebra.ts";

/** What `value` is the reduction of, if that is over trailing axes and broadcasts back. */
function reducedRows(value: Value, op: string): Value | undefined {
  const source = producerOf(value, "Reshape", "ExpandDims")?.inputs[0] ?? value;
  const reduction = producerOf<Reduction>(source, op);
  if (!reduction || !sameShape(value.shape, reduction.geometry.kept)) return undefined;
  const [x] = reduction.inputs;
  const first = value.shape.findIndex((size, axis) => !sameSize(size, x.shape[axis]));
  return first >= 0 && value.shape.slice(first).every((size) => size === 1) ? x : undefined;
}

interface Deviation {
  readonly x: Value;
  readonly mean: Value;
  readonly epsilon: number;
  /** To which the root must be raised to give the factor that normalises. */
  readonly power: 1 | -1;
}

/** Reads `root` as sqrt(variance(x) + epsilon), or as its inverse. */
function asDeviation(root: Value): Deviation | undefined {
  const padded = producerOf(root, "Sqrt", "Rsqrt")?.inputs[0];
  const addends = padded && producerOf(padded, "Add", "AddV2")?.inputs;
  if (!addends) return undefined;
  const epsilon = addends.map(numberOf).find(Number.isFinite);
  const squares = addends.map((addend) => reducedRows(addend, "Mean")).find(Boolean);
  if (epsilon === undefined || !squares) return undefined;
  for (const mean of ingredients(squares)) {
    const x = reducedRows(mean, "Mean");
    if (!x || !sameShape(mean.shape, root.shape)) continue;
    if (computes(squares, [x, mean], (value, centre) => (value - centre) ** 2))
      return { x, mean, epsilon, power: root.producer?.op === "Sqrt" ? -1 : 1 };
  }
  return undefined;
}

/** Each way in which up to two rows of weights could be the scale and the offset, the fullest first. */
const rolesOf = ([a, b]: readonly Value[]): { scale?: Value; offset?: Value }[] => [
  { scale: a, offset: b },
  { scale: b, offset: a },
  { scale: a },
  { offset: a },
  {},
];

export function asLayerNorm(y: Value, build: Builder): readonly Value[] | undefined {
  for (const root of ingredients(y)) {
    const deviation = asDeviation(root);
    if (!deviation || !sameShape(deviation.x.shape, y.shape)) continue;
    const { x, mean, epsilon, power } = deviation;
    const length = quotient(x.size, mean.size);
    const isRow = ({ shape, size }: Value): boolean =>
      shape.every((each, axis) => each === 1 || mean.shape.at(axis - shape.length) === 1) &&
      sameSize(size, length);
    // In a batch of one, everything is the size of a row. Weights are what is left at the ends.
    const weights = ingredients(y, [x]).filter(
      (part) => part !== x && isRow(part) && ingredients(part).length === 1,
    );
    for (const { scale, offset } of rolesOf(weights)) {
      const matches = computes(
        y,
        [x, mean, root, scale, offset],
        (value, centre, spread, times, plus) =>
          (value - centre) * spread ** power * (scale ? times : 1) + (offset ? plus : 0),
      );
      if (!matches) continue;
      const inputs = [x, scale, offset].filter((input) => input !== undefined);
      const geometry = { length, epsilon, hasScale: scale !== undefined };
      return build.fused(NORMALIZE, inputs, geometry, [y]);
    }
  }
  return undefined;
}

/** Only the form that subtracts the maximum, since the other overflows where the kernel does not. */
export function asSoftmax(y: Value, build: Builder): readonly Value[] | undefined {
  const [powers, total] = producerOf(y, "RealDiv", "Div")?.inputs ?? [];
  const shifted = powers && producerOf(powers, "Exp")?.inputs[0];
  const subtraction = shifted && producerOf(shifted, "Sub");
  if (!subtraction || !hasSoleUser(total)) return undefined;
  const [x, max] = subtraction.inputs;
  const onePerRow = [...x.shape.slice(0, -1), 1];
  const isSoftmax =
    reducedRows(total, "Sum") === powers &&
    reducedRows(max, "Max") === x &&
    sameShape(total.shape, onePerRow) &&
    sameShape(max.shape, onePerRow);
  return isSoftmax ? build.op("Softmax", [x]) : undefined;
}
