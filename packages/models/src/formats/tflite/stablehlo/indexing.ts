/** Gathers and scatters of slices. */

import type { Shape } from "@tfn/core";
import { invalid, sizeOf, stridesOf, unsupported } from "@tfn/core/internal";
import type { Value } from "../../tensorflow/emitter.ts";
import type { Operation } from "../ops/operation.ts";
import { axesOf, grid, type List, restore } from "./axes.ts";
import { combinerAt, OWN_COMBINER } from "./elementwise.ts";

/** The indices as rows, and the shape that the rows came in. */
function rowsOf(op: Operation, vectorAxis: number, length: number): [rows: Value, shape: Shape] {
  const { to } = op;
  const { shape } = op.input(1);
  const others = axesOf(shape.length, [vectorAxis]);
  const indices = to.cast(op.stored(1), "int32");
  const ordered =
    vectorAxis < shape.length ? to.transpose(indices, [...others, vectorAxis]) : indices;
  const batch = others.map((axis) => shape[axis]);
  return [to.reshape(ordered, [sizeOf(batch), length]), batch];
}

/** A slice that would pass an edge is moved back. */
export function gather(op: Operation): Value {
  const { to } = op;
  const { windowAxes, collapsedAxes, indexedAxes, vectorAxis, sizes } =
    op.options("StablehloGather");
  const shape = op.shapeOf(0, sizes.length);
  const strides = stridesOf(shape);
  const [rows, batch] = rowsOf(op, vectorAxis, indexedAxes.length);
  const last = to.ints(indexedAxes.map((axis) => shape[axis] - sizes[axis]));
  const starts = to.math("Minimum", to.math("Maximum", rows, 0), last);
  const bases = to.reduce(
    "Sum",
    to.times(starts, to.ints(indexedAxes.map((axis) => strides[axis]))),
    1,
    true,
  );
  const window = axesOf(shape.length, collapsedAxes).map((axis) => sizes[axis]);
  const places = to.plus(bases, to.reshape(grid(to, sizes, strides), [-1]));
  const picked = to.gather(
    to.reshape(op.stored(0), [-1]),
    to.reshape(places, [...batch, ...window]),
  );
  const order = [...axesOf(batch.length + window.length, windowAxes), ...windowAxes];
  return restore(to, picked, order);
}

/** An update that falls outside is dropped. */
export function scatter(op: Operation): Value {
  const { to } = op;
  const { windowAxes, insertedAxes, indexedAxes, vectorAxis, subgraph } =
    op.options("StablehloScatter");
  const [{ shape }, updates] = [op.input(0), op.input(2)];
  const [strides, size] = [stridesOf(shape), sizeOf(shape)];
  const [rows] = rowsOf(op, vectorAxis, indexedAxes.length);
  const spanned = axesOf(shape.length, insertedAxes);
  if (spanned.length !== windowAxes.length) invalid("the updates' axes are not the operand's.");
  const window = shape.map((_, axis) => updates.shape[windowAxes[spanned.indexOf(axis)]] ?? 1);
  const offsets = (steps: List): Value => to.reshape(grid(to, window, steps), [-1]);
  let places = to.expand(offsets(strides), 0);
  let isInside = to.numbers(1, "bool");
  indexedAxes.forEach((axis, column) => {
    const start = to.slice(rows, [0, column], [-1, 1]);
    const along = to.plus(start, offsets(shape.map((_, other) => Number(other === axis))));
    isInside = to.math(
      "LogicalAnd",
      isInside,
      to.math("Equal", along, to.clip(along, 0, shape[axis] - 1)),
    );
    places = to.plus(places, to.times(start, strides[axis]));
  });
  // Those go to one more element, at the end.
  const targets = to.reshape(to.select(isInside, places, size), [-1]);
  const flat = to.one("Pad", [to.reshape(op.stored(0), [-1]), to.ints([[0, 1]])]);
  const order = [...axesOf(updates.shape.length, windowAxes), ...windowAxes];
  const values = to.reshape(to.transpose(op.stored(2), order), [-1]);
  // A subgraph without ops picks the newer value.
  const isReplacing = op.scope.file.subgraphAt(subgraph).operators.length === 0;
  const combiner = !isReplacing && (combinerAt(op, subgraph) ?? unsupported(OWN_COMBINER));
  const result = combiner
    ? to.math(
        combiner[0],
        flat,
        to.one(`UnsortedSegment${combiner[1]}`, [values, targets, to.ints(size + 1)]),
      )
    : to.one("TensorScatterUpdate", [flat, to.expand(targets, 1), values]);
  return to.reshape(to.slice(result, [0], [size]), shape);
}
