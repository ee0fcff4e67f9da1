/** The keras.ops functions that make ranges and grids. */

import {
  add,
  broadcastTo,
  cast,
  type DType,
  div,
  expandDims,
  mul,
  reshape,
  scalar,
  sub,
  type Tensor,
  where,
} from "@tfn/core";
import { larger, minus, op } from "@tfn/core/internal";
import * as math from "../../math.ts";
import { positions } from "../../math.ts";
import { promote } from "../../promote.ts";
import { asFloat, asTensor, type Operand, type Table } from "./operands.ts";

export const identityMatrix = (rows: number, columns: number, dtype: DType): Tensor =>
  cast(op("Equal", [expandDims(positions(rows), 1), positions(columns)]), dtype);

/** `count` values along a new axis, the first and the last being `start` and `stop`. */
export function evenlySpaced(start: Tensor, stop: Tensor, count: number, axis: number): Tensor {
  const [first, last] = [start, stop].map((x) => expandDims(x, -1));
  const steps = scalar(larger(minus(count, 1), 1), "int32");
  const step = div(sub(last, first), cast(steps, start.dtype));
  const values = add(first, mul(step, cast(positions(count), start.dtype)));
  // Rounding must not move the end.
  return math.moveAxis(where(op("Equal", [positions(count), steps]), last, values), -1, axis);
}

interface Spacing {
  readonly num: number;
  readonly endpoint: boolean;
  readonly dtype: DType | null;
  readonly axis: number;
}

function linspace(
  { num, endpoint, dtype, axis }: Spacing,
  ...bounds: Operand[]
): [values: Tensor, step: Tensor] {
  const [start, stop] = promote(bounds).map((x) => asFloat(cast(x, dtype ?? x.dtype)));
  const step = div(sub(stop, start), endpoint ? num - 1 : num);
  const values = evenlySpaced(start, endpoint ? stop : sub(stop, step), num, axis);
  return [
    cast(dtype?.includes("int") ? op("Floor", [values]) : values, dtype ?? values.dtype),
    step,
  ];
}

function meshgrid({ indexing }: { indexing: string }, ...operands: Operand[]): Tensor[] {
  const lines = operands.map((x) => reshape(asTensor(x), [-1]));
  const axisOf = (at: number): number =>
    indexing === "xy" && lines.length > 1 && at < 2 ? 1 - at : at;
  const sizes = lines.map((_, axis) => lines[axisOf(axis)].shape[0]);
  return lines.map((line, at) =>
    broadcastTo(math.expandToRank(line, lines.length - axisOf(at), -1), sizes),
  );
}

export const CREATION_OPERATIONS: Readonly<Table> = {
  Arange(
    { dtype }: { dtype: DType | null },
    start: Operand,
    stop: Operand | null,
    step: Operand | null,
  ): Tensor {
    const values = op(
      "Range",
      promote(stop === null ? [0, start, step ?? 1] : [start, stop, step ?? 1]),
    );
    return cast(values, dtype ?? values.dtype);
  },
  Full: ({ shape, dtype }: { shape: math.Axes; dtype: DType | null }, value: Operand) =>
    broadcastTo(cast(asTensor(value), dtype ?? "float32"), [shape].flat()),
  Linspace: (options: Spacing & { retstep: boolean }, ...bounds: Operand[]) =>
    linspace(options, ...bounds).slice(0, options.retstep ? 2 : 1),
  Logspace: (options: Spacing & { base: number }, ...bounds: Operand[]) =>
    op("Pow", [options.base, linspace(options, ...bounds)[0]]),
  Geomspace(options: Spacing, ...bounds: Operand[]): Tensor {
    const [start, stop] = promote(bounds).map(asFloat);
    const logarithms = [start, stop].map((x) => op("Log", [op("Abs", [x])]));
    const sizes = op("Exp", [linspace(options, ...logarithms)[0]]);
    const signs = expandDims(cast(op("Sign", [start]), sizes.dtype), -1);
    return math.moveAxis(mul(math.moveAxis(sizes, options.axis, -1), signs), -1, options.axis);
  },
  Meshgrid: meshgrid,
  Vander({ N, increasing }: { N: number | null; increasing: boolean }, x: Tensor): Tensor {
    const powers = positions(N ?? x.shape[0]);
    const column = expandDims(asFloat(x), -1);
    const exponents = cast(increasing ? powers : op("ReverseV2", [powers, [0]]), column.dtype);
    return cast(op("Pow", [column, exponents]), x.dtype);
  },
  Ndim: (_: unknown, x: Tensor) => op("Rank", [x]),
  number: (_: unknown, x: Tensor) => op("number", [x]),
};
