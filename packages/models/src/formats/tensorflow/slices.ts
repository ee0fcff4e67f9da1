/** The parts in which a checkpoint keeps a partitioned variable. */

import type { Shape } from "@tfn/core";
import {
  checkShape,
  type HostData,
  type HostTensor,
  invalid,
  isComplex,
  sameShape,
  sizeOf,
  stridesOf,
  zeroedArray,
} from "@tfn/core/internal";

/** A box inside a tensor. */
export interface Box {
  readonly start: readonly number[];
  readonly shape: Shape;
}

/** A start and a length for each axis. A length of -1 takes the whole axis. */
export type Extents = readonly (readonly [start: number, length: number])[];

export function boxOf(extents: Extents, whole: Shape): Box {
  const start = extents.map(([from]) => from);
  const shape = checkShape(extents.map(([, length], axis) => (length < 0 ? whole[axis] : length)));
  const fits = whole.every((size, axis) => start[axis] >= 0 && start[axis] + shape[axis] <= size);
  if (!fits || shape.length !== whole.length) invalid("a part of a variable lies outside it.");
  return { start, shape };
}

/** Reads RestoreV2's notation: the whole shape, then extents, as in "8 3 4,4:-". */
export function parseSlice(text: string, whole: Shape): Box {
  const extents = text ? text.slice(text.lastIndexOf(" ") + 1).split(":") : whole.map(() => "-");
  const numbers = extents.map((extent) =>
    extent === "-" ? [0, -1] : extent.split(",").map(Number),
  );
  return boxOf(numbers as unknown as Extents, whole);
}

function bigEndian(value: bigint, length: number): string {
  const byteAt = (index: number): number =>
    Number((value >> BigInt(8 * (length - 1 - index))) & 0xffn);
  return String.fromCharCode(...Array.from({ length }, (_, index) => byteAt(index)));
}

/** As many leading one bits as there are bytes, so that the bytes sort as the numbers do. */
function orderedInteger(value: number): string {
  let length = 1;
  while (Math.abs(value + 0.5) > 2 ** (7 * length - 1)) length++;
  const header = ((1n << BigInt(length)) - 1n) << BigInt(7 * length);
  return bigEndian(BigInt(value) ^ header, length);
}

/** The index's key for one part. `key` is the variable's own. */
export const keyOfPart = (key: string, extents: Extents): string =>
  `\0${key}\0\x01\x01${String.fromCharCode(extents.length)}${extents.flat().map(orderedInteger).join("")}`;

export function overlap(a: Box, b: Box): Box {
  const start = a.start.map((from, axis) => Math.max(from, b.start[axis]));
  const end = (box: Box, axis: number): number => box.start[axis] + box.shape[axis];
  const shape = start.map((from, axis) => Math.max(Math.min(end(a, axis), end(b, axis)) - from, 0));
  return { start, shape };
}

/** Copies out of `parts` the elements that lie in `wanted`. */
export function assemble(
  wanted: Box,
  parts: readonly { box: Box; value: HostTensor }[],
): HostTensor {
  const [first] = parts;
  const covered = parts.reduce((sum, { box }) => sum + sizeOf(overlap(box, wanted).shape), 0);
  if (!first || covered !== sizeOf(wanted.shape)) invalid("some part of a variable was not saved.");
  if (parts.length === 1 && sameShape(first.box.shape, wanted.shape)) return first.value;

  const { dtype } = first.value;
  const data = (
    dtype === "string" ? new Array(covered) : zeroedArray(dtype, wanted.shape)
  ) as unknown[];
  const width = isComplex(dtype) ? 2 : 1;
  const toStrides = stridesOf(wanted.shape);
  for (const { box, value } of parts) {
    const { start, shape } = overlap(box, wanted);
    const fromStrides = stridesOf(box.shape);
    const copy = (axis: number, from: number, to: number): void => {
      const source = from + (start[axis] - box.start[axis]) * fromStrides[axis];
      const target = to + (start[axis] - wanted.start[axis]) * toStrides[axis];
      if (axis === shape.length - 1) {
        for (let at = 0; at < shape[axis] * width; at++) {
          data[target * width + at] = value.data[source * width + at];
        }
      } else {
        for (let at = 0; at < shape[axis]; at++) {
          copy(axis + 1, source + at * fromStrides[axis], target + at * toStrides[axis]);
        }
      }
    };
    copy(0, 0, 0);
  }
  return { dtype, shape: wanted.shape, data: data as HostData };
}
