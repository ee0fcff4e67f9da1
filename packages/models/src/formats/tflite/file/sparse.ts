/** Expands a tensor that is stored as nested dense and compressed axes, some of them within blocks. */

import type { Shape } from "@tfn/core";
import { invalid, stridesOf } from "@tfn/core/internal";
import type { Fields, FlatBuffer, Table } from "./flatbuffer.ts";
import { INDEX_VECTORS, type SPARSITY } from "./schema.ts";

interface Level {
  readonly size: number;
  /** How far apart its items lie in the dense tensor. */
  readonly stride: number;
  /** For a compressed level: where each parent's items start in `indices`. */
  readonly segments?: readonly number[];
  readonly indices?: readonly number[];
}

const corrupt = (): never => invalid("the layout of a sparse tensor is corrupt.");

function levelsOf(file: FlatBuffer, sparsity: Fields<typeof SPARSITY>, shape: Shape): Level[] {
  const { order, blockAxes, dimensions } = sparsity;
  const rank = shape.length;
  const isOrder = order.toSorted((a, b) => a - b).every((axis, place) => axis === place);
  if (!isOrder || order.length !== rank + blockAxes.length || dimensions.length !== order.length)
    corrupt();
  const strides = stridesOf(shape);
  const blockSizeOf = (axis: number): number =>
    blockAxes.includes(axis) ? dimensions[order.indexOf(rank + blockAxes.indexOf(axis))].size : 1;
  const vector = (type: number, table: Table | undefined): readonly number[] =>
    file.read(table, INDEX_VECTORS[type - 1] ?? corrupt()).values;
  return dimensions.map((dimension, place): Level => {
    const isInBlock = order[place] >= rank;
    const axis = isInBlock ? blockAxes[order[place] - rank] : order[place];
    const block = blockSizeOf(axis);
    const size = isInBlock ? block : shape[axis] / block;
    if (!(Number.isInteger(size) && size > 0 && axis in strides)) corrupt();
    const stride = isInBlock ? strides[axis] : strides[axis] * block;
    if (!dimension.isCompressed) return { size, stride };
    const segments = vector(dimension.segmentsType, dimension.segments);
    return { size, stride, segments, indices: vector(dimension.indicesType, dimension.indices) };
  });
}

/** Copies `stored` to its places in `dense`. */
export function densify(
  file: FlatBuffer,
  sparsity: Fields<typeof SPARSITY>,
  shape: Shape,
  stored: ArrayLike<number>,
  dense: { [place: number]: number },
): void {
  const levels = levelsOf(file, sparsity, shape);
  let taken = 0;
  function visit(depth: number, parent: number, place: number): void {
    if (depth === levels.length) {
      if (taken === stored.length) corrupt();
      dense[place] = stored[taken++];
      return;
    }
    const { size, stride, segments, indices } = levels[depth];
    const start = segments ? segments[parent] : parent * size;
    const end = segments ? segments[parent + 1] : start + size;
    if (!(start <= end && end - start <= size)) corrupt();
    for (let item = start; item < end; item++) {
      const index = indices ? indices[item] : item - start;
      if (!(index >= 0 && index < size)) corrupt();
      visit(depth + 1, item, place + index * stride);
    }
  }
  visit(0, 0, 0);
}
