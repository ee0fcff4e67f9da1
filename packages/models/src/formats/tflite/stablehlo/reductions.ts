/** Reductions and sorts by a function that the file brings. It is applied to whole tensors, in rounds. */

import { sizeOf } from "@tfn/core/internal";
import type { Value } from "../../tensorflow/emitter.ts";
import { itemOf } from "../file/file.ts";
import type { Operation } from "../ops/operation.ts";
import { axesOf } from "./axes.ts";
import { combinerAt, elementwiseAt } from "./elementwise.ts";

/** The inputs are some tensors, and then a starting value for each. */
export function reduce(op: Operation): Value[] {
  const { to } = op;
  const { axes, subgraph } = op.options("StablehloReduce");
  const combiner = op.output().dtype === "bool" ? undefined : combinerAt(op, subgraph);
  if (combiner && !combiner[0].startsWith("Logical"))
    return [to.math(combiner[0], to.reduce(combiner[1], op.real(0), axes), op.real(1))];

  const combine = elementwiseAt(op, subgraph);
  const { shape } = op.input(0);
  const kept = op.output().shape;
  const count = op.def.outputs.length;
  const order = [...axes, ...axesOf(shape.length, axes)];
  let length = sizeOf(axes.map((axis) => itemOf(shape, axis, "axis"))) + 1;
  let rows = op.ports.slice(0, count).map((port) => {
    const start = to.one("Fill", [to.ints([1, sizeOf(kept)]), op.scalar(count + port)]);
    const values = to.reshape(to.transpose(op.stored(port), order), [length - 1, sizeOf(kept)]);
    return to.concat([start, values], 0);
  });
  while (length > 1) {
    const half = Math.floor(length / 2);
    const part = (first: number, size: number): Value[] =>
      rows.map((each) => to.slice(each, [first, 0], [size, -1]));
    const odd = part(2 * half, length % 2);
    rows = combine([...part(0, half), ...part(half, half)]).map((each, port) =>
      to.concat([each, odd[port]], 0),
    );
    length -= half;
  }
  return rows.map((each) => to.reshape(each, kept));
}

/** A bitonic network for any length. In each round, a place meets the one whose number differs in these bits. */
function* roundsFor(length: number): Generator<number> {
  for (let block = 2; block < 2 * length; block *= 2) {
    yield block - 1;
    for (let step = block / 4; step >= 1; step /= 2) yield step;
  }
}

/** Always stable: each value's first place goes along with it, to settle ties. */
export function sort(op: Operation): Value[] {
  const { to } = op;
  const options = op.options("StablehloSort");
  const { shape } = op.input(0);
  const axis = options.axis < 0 ? options.axis + shape.length : options.axis;
  const length = itemOf(shape, axis, "axis");
  const comparator = elementwiseAt(op, options.subgraph, ["bool"]);
  const precedes = (a: readonly Value[], b: readonly Value[]): Value =>
    comparator(op.ports.flatMap((port) => [a[port], b[port]]))[0];
  const along = (x: Value): Value =>
    to.reshape(
      x,
      shape.map((size, each) => (each === axis ? size : 1)),
    );
  const places = to.range(length);
  let own = [...op.ports.map((port) => op.stored(port)), along(places)];
  const last = op.ports.length;
  for (const bits of roundsFor(length)) {
    const opposite = to.math("BitwiseXor", places, bits);
    const partners = to.select(to.math("Less", opposite, length), opposite, places);
    const other = own.map((each) => to.gather(each, partners, axis));
    const winsTie = to.math(
      "LogicalAnd",
      to.math("LogicalNot", precedes(other, own)),
      to.math("Less", own[last], other[last]),
    );
    const isFirst = to.math("LogicalOr", precedes(own, other), winsTie);
    const stays = to.math("Equal", isFirst, along(to.math("Less", places, partners)));
    own = own.map((each, port) => to.select(stays, each, other[port]));
  }
  return own.slice(0, last);
}
