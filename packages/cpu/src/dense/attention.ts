import { ATTEND } from "@tfn/compiler";
import { isAtMost } from "@tfn/core/internal";
import { ATTENTION, ATTENTION_STACK_FLOATS } from "../commands/dense.ts";
import { lowers } from "../lowering.ts";
import { packWeights } from "./product.ts";

/** With fewer rows, packing the keys and values costs more than fusing saves. */
const LEAST_ROWS = 8;

export const lowerAttention = lowers(
  ATTEND,
  ({ geometry, inputs, outputs }, emit) => {
    const { first, second, maskStrides, scale, filler } = geometry;
    const [keys, keyStrides] = packWeights(emit, inputs[1], first);
    const [values, valueStrides] = packWeights(emit, inputs[2], second);
    emit.command(ATTENTION, {
      q: inputs[0],
      keys,
      values,
      mask: inputs[3],
      y: outputs[0],
      rows: first.m.size,
      depth: first.k.size,
      length: first.n.size,
      width: second.n.size,
      qStrideM: first.m.a,
      qStrideK: first.k.a,
      maskStride: maskStrides[0],
      yStride: second.m.y,
      scale,
      selects: filler !== undefined,
      filler: filler ?? 0,
      batch: first.batch.flatMap(({ size, a }, axis) => {
        const others = [keyStrides[axis], valueStrides[axis], maskStrides[axis + 1]];
        return [size, a, ...others, second.batch[axis].y];
      }),
    });
  },
  ({ first }) =>
    isAtMost(LEAST_ROWS, first.m.size) && isAtMost(first.n.size, ATTENTION_STACK_FLOATS),
);
