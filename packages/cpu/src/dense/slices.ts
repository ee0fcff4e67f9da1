/** Takes a large batch through a run of convolutions a few images at a time, to keep them in cache. */

import {
  type BufferType,
  type Builder,
  type Detached,
  FLOAT_POOL,
  fusedOp,
  type Instruction,
  isConstant,
  LINEAR,
  type Value,
} from "@tfn/compiler";
import type { Shape } from "@tfn/core";
import {
  asAxisSize,
  isAtMost,
  isFree,
  isLess,
  isRoughlyLess,
  larger,
  minus,
  type Parted,
  quotient,
  sameSize,
  sumOf,
  times,
} from "@tfn/core/internal";
import { lowers } from "../lowering.ts";
import { type Bottleneck, JOINED } from "./bottleneck.ts";

const MIB = 2 ** 20;
/** A smaller batch stays in cache anyway. */
const LEAST_BATCH_BYTES = 8 * MIB;
const SLICE_BYTES = 4 * MIB;
/** Each slice reads the weights again. */
const MOST_WEIGHT_BYTES = MIB;
/** This bounds the time that planning takes. */
const MOST_STEPS = 48;

const IMAGE_RANK = 4;
const WINDOWED = ["MaxPool", "AvgPool", FLOAT_POOL.name, "ResizeBilinear", "ResizeNearestNeighbor"];

/** For a Linear, or several that are joined. */
function convolvesEachAlone({ op, geometry, inputs }: Instruction, images: number): boolean {
  const steps =
    op === JOINED.name
      ? (geometry as Bottleneck).steps.filter((step) => step !== undefined)
      : [geometry as Detached];
  const { operation } = steps[0];
  if (operation.kind === "product" || !sameSize(operation.window.images, images)) return false;
  const roles = steps.flatMap((step) => step.roles);
  return inputs.every((input, port) => {
    const isImage = roles[port] === "x" || roles[port] === "residual";
    if (isImage) return !isConstant(input);
    return isConstant(input) && isAtMost(input.byteLength, MOST_WEIGHT_BYTES);
  });
}

/** Whether it treats each of `images` images alone, so that its inputs that vary may be sliced. */
function isSliceable(instruction: Instruction, images: number): boolean {
  const { op, inputs, outputs, geometry } = instruction;
  const { shape } = outputs[0];
  if (shape.length < IMAGE_RANK || !sameSize(shape[0], images)) return false;
  if (WINDOWED.includes(op)) return inputs.slice(1).every(isConstant);
  if (op === "ConcatV2") {
    const parts = inputs.slice(0, -1);
    const joinsBatches = (geometry as Parted).axis === 0;
    return !joinsBatches && !parts.some(isConstant);
  }
  return (op === LINEAR.name || op === JOINED.name) && convolvesEachAlone(instruction, images);
}

/** A copy of a fused op's geometry, with its windows set to another number of images. */
function withImages(part: unknown, images: number): unknown {
  if (typeof part !== "object" || part === null || isFree(part)) return part;
  if (Array.isArray(part)) return part.map((item) => withImages(item, images));
  return Object.fromEntries(
    Object.entries(part).map(([key, value]) => [
      key,
      key === "images" ? images : withImages(value, images),
    ]),
  );
}

/** In order, the instructions up to `last` whose results nothing else reads. */
function runEndingAt(last: Instruction, images: number): Instruction[] {
  const run = new Set([last]);
  for (const { inputs } of run) {
    for (const input of inputs) {
      const { producer, isOutput, users } = input;
      const isInner = !isOutput && !isConstant(input) && users.every((user) => run.has(user));
      if (producer && isInner && run.size < MOST_STEPS && isSliceable(producer, images))
        run.add(producer);
    }
  }
  return [...run].reverse();
}

/** Values are numbered: the fused op's inputs, then the result of each step. */
interface Step extends Pick<Instruction, "op" | "attrs" | "isFused" | "geometry">, BufferType {
  readonly operands: readonly number[];
}

interface Sliced {
  readonly steps: readonly Step[];
  /** In a slice. The last one also takes those that are left over. */
  readonly images: number;
}

const SLICED = fusedOp<Sliced>("Sliced");

function buildSteps(
  build: Builder,
  steps: readonly Step[],
  inputs: readonly Value[],
  images: number,
): Value {
  const values = [...inputs];
  for (const { op, attrs, isFused, geometry, operands, dtype, shape } of steps) {
    const given = operands.map((index) => values[index]);
    const [y] = isFused
      ? build.fused(fusedOp(op), given, withImages(geometry, images), [
          { dtype, shape: shape.with(0, images) },
        ])
      : build.op(op, given, attrs);
    values.push(y);
  }
  return values[values.length - 1];
}

export const lowerSliced = lowers(
  SLICED,
  ({ geometry: { steps, images }, inputs, outputs: [y] }, emit) => {
    const [total] = y.shape;
    const batches = inputs.filter((input) => !isConstant(input));
    const buildSlice = (parts: readonly Value[], build: Builder, count: number): Value =>
      buildSteps(
        build,
        steps,
        inputs.map((input) => parts[batches.indexOf(input)] ?? input),
        count,
      );
    // A fused op's operand may have any shape, so long as its elements are in order.
    const shapeOf = ({ shape, size }: Value, count: number): Shape =>
      sameSize(shape[0], total) ? shape.with(0, count) : [count, quotient(size, total)];

    const turns = minus(quotient(total, images), 1);
    const shapes = batches.map((batch) => shapeOf(batch, images));
    emit.inParts(turns, batches, shapes, y, (parts, build) => buildSlice(parts, build, images));

    const done = times(turns, images);
    const left = asAxisSize(minus(total, done));
    const offsetIn = ({ byteLength }: Value): number => times(done, quotient(byteLength, total));
    const restOf = (value: Value): Value =>
      emit.view(value, value.dtype, shapeOf(value, left), offsetIn(value));
    const last = buildSlice(batches.map(restOf), emit, left);
    if (!emit.house(last, y, offsetIn(y))) emit.target.copy(emit, last, restOf(y));
  },
);

export function sliceBatch(last: Instruction, build: Builder): readonly Value[] | undefined {
  if (last.outputs.length !== 1) return undefined;
  const { shape, byteLength } = last.outputs[0];
  const [total] = shape;
  if (shape.length < IMAGE_RANK || isLess(total, 2) || !isSliceable(last, total)) return undefined;
  if (isRoughlyLess(last.inputs[0].byteLength, LEAST_BATCH_BYTES)) return undefined;
  const run = runEndingAt(last, total);
  const made = run.map(({ outputs }) => outputs[0]);
  const innerBytes = made.slice(0, -1).map((value) => quotient(value.byteLength, total));
  // The result passes through the cache anyway, so there must be more than that to keep in it.
  if (isLess(sumOf(innerBytes), times(2, quotient(byteLength, total)))) return undefined;
  const images = asAxisSize(larger(quotient(SLICE_BYTES, innerBytes.reduce(larger)), 1));
  if (isLess(total, times(2, images))) return undefined;

  const inputs = [...new Set(run.flatMap((step) => step.inputs))].filter((x) => !made.includes(x));
  const values = [...inputs, ...made];
  const steps = run.map(({ op, attrs, isFused, geometry, inputs, outputs: [y] }) => ({
    op,
    attrs,
    isFused,
    geometry,
    dtype: y.dtype,
    shape: y.shape,
    operands: inputs.map((input) => values.indexOf(input)),
  }));
  return build.fused(SLICED, inputs, { steps, images }, last.outputs);
}
