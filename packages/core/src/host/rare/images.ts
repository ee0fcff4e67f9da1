import { tensor } from "../../dispatch/create.ts";
import { op } from "../../dispatch/execute-op.ts";
import { type Implementations, implement } from "../../dispatch/implementation.ts";
import { type Call, checkRank, forOps } from "../../rules/rule.ts";
import { invalid } from "../../support/errors.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { checkSameShape, numbersIn } from "../elements.ts";

/** TensorFlow's, as red, green and blue in halves. */
const DEFAULT_COLORS = "220 002 200 020 101 110 100 001 022 202"
  .split(" ")
  .map((halves) => [...halves, 2].map((half) => Number(half) / 2));

const drawBoxes = implement(([images, boxes, given]) => {
  const [batch, height, width, depth] = checkRank("images", images, 4);
  const count = checkRank("boxes", boxes, 3)[1];
  checkSameShape("boxes", boxes, [batch, count, 4]);
  if (![1, 3, 4].includes(depth)) invalid(`images need 1, 3 or 4 channels, but have ${depth}.`);
  let colors = depth === 1 ? [[1]] : DEFAULT_COLORS;
  if (given && checkRank("colors", given, 2)[1] < depth)
    invalid(`colors have ${given.shape[1]} channels, but the images have ${depth}.`);
  if (given?.size) colors = given.arraySync() as number[][];
  const [pixels, corners] = [
    Float32Array.from(images.dataSync() as Float32Array),
    numbersIn(boxes),
  ];
  for (let box = 0; box < batch * count; box++) {
    const [top, left, bottom, right] = [height, width, height, width].map((size, at) =>
      Math.trunc(Math.fround(corners[4 * box + at] * (size - 1))),
    );
    const color = colors[(box % count) % colors.length].slice(0, depth);
    for (let row = Math.max(top, 0); row <= Math.min(bottom, height - 1); row++) {
      const start = (Math.floor(box / count) * height + row) * width;
      for (let column = Math.max(left, 0); column <= Math.min(right, width - 1); column++) {
        if (row === top || row === bottom || column === left || column === right)
          pixels.set(color, (start + column) * depth);
      }
    }
  }
  return [tensor(pixels, images.shape, images.dtype)];
});

type Patching = Call<unknown, { ksizes: number[]; strides: number[]; padding: string }>;

/** Takes each slice's patches, and then patches of those along the depth. */
const ExtractVolumePatches = implement(([x], { attrs: { ksizes, strides, padding } }: Patching) => {
  const [batch, depth, ...image] = checkRank("input", x, 5);
  if ([ksizes, strides].some((sizes) => sizes.length !== 5 || sizes[0] !== 1 || sizes[4] !== 1))
    invalid(`ksizes [${ksizes}] and strides [${strides}] must each be 1, three sizes, and 1.`);
  const patches = (shape: number[], from: Tensor, pick: (sizes: number[]) => number[]) =>
    op("ExtractImagePatches", [op("Reshape", [from, shape])], {
      ksizes: [1, ...pick(ksizes), 1],
      strides: [1, ...pick(strides), 1],
      rates: [1, 1, 1, 1],
      padding,
    });
  const flat = patches([batch * depth, ...image], x, (sizes) => sizes.slice(2, 4));
  const [, rows, columns, size] = flat.shape;
  const y = patches([batch, depth, rows * columns, size], flat, (sizes) => [sizes[1], 1]);
  return [op("Reshape", [y, [batch, y.shape[1], rows, columns, y.shape[3]]])];
});

export const imageKernels: Implementations = {
  ...forOps("DrawBoundingBoxes DrawBoundingBoxesV2", drawBoxes),
  ExtractVolumePatches,
};
