/** Takes a large batch through a run of convolutions a few images at a time, to keep them in cache. */

import {
  type Builder,
  type Detached,
  FLOAT_POOL,
  fusedOp,
  type Instruction,
  integers,
  isConstant,
  LINEAR,
  reshape,
  type Value,
} from "@tfn/compiler";
import {
  asAxisSize,
  derive,
  isAtMost,
  isFree,
  isLess,
  minus,
  type Parted,
  quotient,
  sameSize,
  settle,
  sumOf,
  times,
} from "@tfn/core/internal";
import { type Bottleneck, JOINED } from "./bottleneck.ts";

const MIB = 2 ** 20;
/** A smaller batch stays in cache anyway. */
const LEAST_BATCH_BYTES = 8 * MIB;
const SLICE_BYTES = 4 * MIB;
/** Each slice reads the weights again. */
const MOST_WEIGHT_BYTES = MIB;
/** These bound the time that planning takes. */
const MOST_STEPS = 48;
const MOST_SLICES = 32;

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

/** Repeats `run` for `count` of its images, from `first` on. */
function buildSlice(
  build: Builder,
  run: readonly Instruction[],
  first: number,
  count: number,
): Value {
  const [result] = run[run.length - 1].outputs;
  const [images] = result.shape;
  const made = new Map<Value, Value>();
  const sliceOf = (value: Value): Value => {
    // A fused op's operand may have any shape, so long as its elements are in order.
    const rest = sameSize(value.shape[0], images)
      ? value.shape.slice(1)
      : [quotient(value.size, images)];
    const begin = [first, ...rest.map(() => 0)];
    const size = [count, ...rest];
    const whole = reshape(build, value, [images, ...rest]);
    return build.op("Slice", [whole, integers(build, begin), integers(build, size)])[0];
  };
  for (const { op, attrs, isFused, geometry, inputs, outputs } of run) {
    const operands = inputs.map((x) => (isConstant(x) ? x : (made.get(x) ?? sliceOf(x))));
    const type = { dtype: outputs[0].dtype, shape: [count, ...outputs[0].shape.slice(1)] };
    const [y] = isFused
      ? build.fused(fusedOp(op), operands, withImages(geometry, count), [type])
      : build.op(op, operands, attrs);
    made.set(outputs[0], y);
  }
  return made.get(result) as Value;
}

function countSlices({
  innerBytes,
  images,
  byteLength,
}: {
  innerBytes: number[];
  images: number;
  byteLength: number;
}): number {
  // The result passes through the cache anyway, so there must be more than that to keep in it.
  if (sumOf(innerBytes) < 2 * byteLength) return 1;
  return Math.min(Math.ceil(Math.max(...innerBytes) / SLICE_BYTES), images, MOST_SLICES);
}

export function sliceBatch(last: Instruction, build: Builder): readonly Value[] | undefined {
  if (last.outputs.length !== 1) return undefined;
  const { shape, byteLength } = last.outputs[0];
  const [images] = shape;
  if (shape.length < IMAGE_RANK || isLess(images, 2)) return undefined;
  if (isLess(last.inputs[0].byteLength, LEAST_BATCH_BYTES) || !isSliceable(last, images))
    return undefined;
  const run = runEndingAt(last, images);
  const innerBytes = run.slice(0, -1).map(({ outputs }) => outputs[0].byteLength);
  const count = settle(derive({ innerBytes, images, byteLength }, countSlices));
  if (count < 2) return undefined;
  const start = (index: number): number => quotient(times(index, images), count);
  const slices = Array.from({ length: count }, (_, index) =>
    buildSlice(build, run, start(index), asAxisSize(minus(start(index + 1), start(index)))),
  );
  return build.op("ConcatV2", [...slices, integers(build, [0], [])], { N: count });
}
