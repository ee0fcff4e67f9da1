/** Which of a weight's elements share a scale. */

import type { Shape } from "@tfn/core";
import { sizeOf } from "@tfn/core/internal";

/** How a weight's elements fall into channels: `run` neighbours to one, the next `run` to the next, and round again. */
export interface Channels {
  readonly count: number;
  readonly run: number;
}

export const ONE_CHANNEL: Channels = { count: 1, run: 1 };

/** One axis of a view of a weight. */
export interface Axis {
  readonly size: number;
  readonly stride: number;
}

export const axesOf = (shape: Shape): Axis[] =>
  shape.map((size, axis) => ({ size, stride: sizeOf(shape.slice(axis + 1)) }));

/** The innermost of these axes that lie together in memory. */
export function channelsAlong(axes: readonly (Axis | undefined)[]): Channels {
  const sorted = axes
    .flatMap((axis) => (axis && axis.size > 1 ? axis : []))
    .sort((a, b) => a.stride - b.stride);
  const run = sorted[0]?.stride ?? 1;
  let count = 1;
  for (const { size, stride } of sorted) if (stride === run * count) count *= size;
  return { count, run };
}

/** The axes of an operand of `equation` that reach the result. */
export function keptAxes(equation: string, operand: number, axes: readonly Axis[]): Axis[] {
  const [terms, output = ""] = equation.replaceAll(" ", "").split("->");
  const term = terms.split(",")[operand];
  const letters = term.replace("...", ".".repeat(Math.max(axes.length + 3 - term.length, 0)));
  return axes.filter((_, axis) => output.includes(letters[axis]));
}
