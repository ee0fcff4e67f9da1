/** The keras.ops functions that are made of several ops. */
import { isFloat } from "../../dtype.ts";
import { invalid } from "../../errors.ts";
import { executeOp, op } from "../../execute-op.ts";
import type { Tensor } from "../../tensor.ts";
import * as math from "../math.ts";
import { promote } from "../promote.ts";
import { positions, reshape, sizesOf } from "../sizes.ts";

const { add, expandDims, moveAxis, mul, sub } = math;

type Optional = Tensor | null;
type Normalizing = { readonly axis?: math.Axes; readonly epsilon?: number | null };

const EPSILON = 1e-7;
const MASKED = -1e38;

/** A parameter may have only the normalised axes. */
const spreadOver = (parameter: Tensor, x: Tensor, axes: math.Axes): Tensor =>
  parameter.rank === x.rank
    ? parameter
    : math.axesOtherThan(math.sortedAxes(axes, x.rank), x.rank).reduce(expandDims, parameter);

function attend(
  { isCausal }: { isCausal?: boolean },
  query: Tensor,
  key: Tensor,
  value: Tensor,
  bias?: Optional,
  mask?: Optional,
  scale?: number | null,
): Tensor {
  if (query.rank !== 4) invalid(`the query needs 4 axes, but has ${query.rank}.`);
  const products = op("Einsum", [[query, key]], { equation: "btnh,bsnh->bnts" });
  let scores = mul(products, scale ?? query.shape[3] ** -0.5);
  if (bias) scores = add(scores, bias);
  if (mask) scores = math.select(math.cast(mask, "bool"), scores, MASKED);
  if (isCausal) {
    const [rows, columns] = sizesOf(scores).slice(-2).map(positions);
    scores = math.select(op("LessEqual", [columns, expandDims(rows, 1)]), scores, MASKED);
  }
  return op("Einsum", [[math.softmax(scores), value]], { equation: "bnts,bsnh->btnh" });
}

export const COMPOSITE_OPERATIONS = {
  DotProductAttention: attend,
  RMSNorm({ axis = -1, epsilon }: Normalizing, x: Tensor, scale?: Optional): Tensor {
    const power = math.reduce("Mean", op("Square", [x]), axis, true);
    const y = mul(x, op("Rsqrt", [add(power, epsilon ?? EPSILON)]));
    return scale ? mul(y, scale) : y;
  },
  LayerNorm(
    { axis = -1, epsilon }: Normalizing,
    x: Tensor,
    gamma?: Optional,
    beta?: Optional,
  ): Tensor {
    const [mean, variance] = math.moments(x, axis);
    const y = mul(sub(x, mean), op("Rsqrt", [add(variance, epsilon ?? EPSILON)]));
    const scaled = gamma ? mul(y, spreadOver(gamma, x, axis)) : y;
    return beta ? add(scaled, spreadOver(beta, x, axis)) : scaled;
  },
  Argsort({ axis = -1 }: { axis?: number | null }, given: Tensor): Tensor {
    const x = axis === null ? reshape(given, [-1]) : moveAxis(given, axis, -1);
    // TopKV2 keeps ties in order, so the values are turned round and not its result.
    const reversed = op(isFloat(x.dtype) ? "Neg" : "Invert", [x]);
    return moveAxis(executeOp("TopKV2", [reversed, x.shape[x.rank - 1]])[1], -1, axis ?? 0);
  },
  Diff: ({ n = 1, axis = -1 }: { n?: number; axis?: number }, x: Tensor): Tensor =>
    math
      .range(0, n)
      .reduce(
        (y) => sub(math.sliceAlong(y, axis, { start: 1 }), math.sliceAlong(y, axis, { stop: -1 })),
        x,
      ),
  Trunc: (_: unknown, x: Tensor): Tensor =>
    isFloat(x.dtype) ? math.select(op("Less", [x, 0]), op("Ceil", [x]), op("Floor", [x])) : x,
  Vstack: (_: unknown, parts: Tensor[]): Tensor =>
    math.concat(
      promote(parts).map((part) => math.expandToRank(part, 2, 0)),
      0,
    ),
};
