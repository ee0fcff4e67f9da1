/** Products and convolutions, in any layout. */

import { sizeOf, unsupported } from "@tfn/core/internal";
import type { Value } from "../../tensorflow/emitter.ts";
import { itemOf } from "../file/file.ts";
import type { Operation } from "../ops/operation.ts";
import { axesOf, type List, restore } from "./axes.ts";
import { pad } from "./windows.ts";

/** Narrow operands may be summed in a wider type. */
function operand(op: Operation, port: number, order: List): Value {
  const { dtype, scaling } = op.output();
  return op.to.cast(op.to.transpose(op.real(port), order), scaling ? "float32" : dtype);
}

export function dotGeneral(op: Operation): Value {
  const { to } = op;
  const { leftBatch, rightBatch, leftSummed, rightSummed } = op.options("StablehloDotGeneral");
  const matrices = (port: number, batch: List, summed: List): Value => {
    const { shape } = op.input(port);
    const groups = [batch, axesOf(shape.length, [...batch, ...summed]), summed];
    const sizes = groups.map((axes) => sizeOf(axes.map((axis) => itemOf(shape, axis, "axis"))));
    return to.reshape(operand(op, port, groups.flat()), sizes);
  };
  const inputs = [matrices(0, leftBatch, leftSummed), matrices(1, rightBatch, rightSummed)];
  return to.reshape(to.one("BatchMatMulV2", inputs, { adj_y: true }), op.output().shape);
}

export function convolution(op: Operation): Value {
  const { to } = op;
  const each = op.options("StablehloConvolution");
  const axes = [...each.inputSpace.keys()];
  if (axes.length < 1 || axes.length > 3) unsupported(`${axes.length} spatial axes`);
  if (each.batchGroups > 1) unsupported("groups of examples");
  const spatial = (numberAt: (axis: number) => number): List => [0, ...axes.map(numberAt), 0];
  const x = pad(
    to,
    operand(op, 0, [each.inputBatch, ...each.inputSpace, each.inputChannel]),
    to.numbers(0, op.output().scaling ? "float32" : op.output().dtype),
    spatial((axis) => (each.spacings[axis] ?? 1) - 1),
    spatial((axis) => each.padding[2 * axis] ?? 0),
    spatial((axis) => each.padding[2 * axis + 1] ?? 0),
  );
  let filter = operand(op, 1, [...each.filterSpace, each.filterInput, each.filterOutput]);
  const reversed = axes.filter((axis) => each.isReversed[axis]);
  if (reversed.length > 0) filter = to.one("ReverseV2", [filter, to.ints(reversed)]);

  // A line is an image of one row.
  const isLine = axes.length === 1;
  const steps = (given: List): List => [
    1,
    ...(isLine ? [1] : []),
    ...axes.map((axis) => given[axis] ?? 1),
    1,
  ];
  const attrs = {
    padding: "VALID",
    strides: steps(each.strides),
    dilations: steps(each.dilations),
  };
  const y = isLine
    ? to.squeeze(to.one("Conv2D", [to.expand(x, 1), to.expand(filter, 0)], attrs), 1)
    : to.one(axes.length === 2 ? "Conv2D" : "Conv3D", [x, filter], attrs);
  return restore(to, y, [each.outputBatch, ...each.outputSpace, each.outputChannel]);
}
