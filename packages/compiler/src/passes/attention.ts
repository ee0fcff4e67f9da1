/** Joins two products and the softmax between them. */

import { broadcastStrides, stridesOf } from "@tfn/core/internal";
import { type Axis, type Linear, linearOf, type Product } from "../fused/linear.ts";
import { ATTEND } from "../fused/ops.ts";
import { hasSoleUser, type Instruction, producerOf, type Value } from "../ir/ir.ts";
import { canFuse, type Rewriter } from "../ir/target.ts";
import { cast, numberOf } from "../ir/values.ts";

function bareProductOf(value: Value): Linear<Product> | undefined {
  const linear = value.dtype === "float32" ? linearOf(value) : undefined;
  const { curve, low, scales, shifts, offsets, operation } = linear ?? {};
  const isBare =
    operation?.kind === "product" && !scales && !shifts && !offsets && !curve && low === undefined;
  return isBare ? (linear as Linear<Product>) : undefined;
}

/** The operands of the binary op that made a value, if it has one user. A full-sized one is first. */
function operandsOf(value: Value, ...ops: string[]): readonly Value[] | undefined {
  const inputs = hasSoleUser(value) ? producerOf(value, ...ops)?.inputs : undefined;
  return inputs && (inputs[0].size === value.size ? inputs : [inputs[1], inputs[0]]);
}

export function joinAttention(
  { outputs }: Instruction,
  build: Rewriter,
): readonly Value[] | undefined {
  const mix = outputs.length === 1 ? bareProductOf(outputs[0]) : undefined;
  const logits = mix && hasSoleUser(mix.x) && producerOf(mix.x, "Softmax")?.inputs[0];
  if (!mix || !logits || mix.residual || mix.bias) return undefined;

  const [kept, chosen, other] =
    (hasSoleUser(logits) && producerOf(logits, "SelectV2")?.inputs) || [];
  const [scaled, added] = chosen ? [chosen] : (operandsOf(logits, "Add", "AddV2") ?? [logits]);
  const filler = other && numberOf(other);
  const [raw, factor] = operandsOf(scaled, "Mul", "RealDiv") ?? [scaled];
  const scores = hasSoleUser(raw) && raw.size === logits.size ? bareProductOf(raw) : undefined;
  const folded = [scores?.bias, scores?.residual].filter(Boolean);
  if (!scores || folded.length > Number(raw === logits)) return undefined;
  const divisor = producerOf(scaled, "RealDiv")?.inputs[1];
  const scale = divisor ? 1 / numberOf(divisor) : factor ? numberOf(factor) : 1;

  // Each axis of the scores must be one of both products, and one of the softmax's.
  const [first, second] = [scores.operation, mix.operation];
  const mask = kept ?? added ?? folded[0];
  const strides = stridesOf(logits.shape);
  const steps =
    mask && mask.size < logits.size ? broadcastStrides(mask.shape, logits.shape) : strides;
  const axes = [first.m, ...first.batch];
  const maskStrides = axes.map(
    ({ size, y }) =>
      steps[strides.findIndex((stride, i) => stride === y && logits.shape[i] === size)],
  );
  const [m, ...batch] = axes.map(({ size, y }) =>
    [second.m, ...second.batch].find((axis) => axis.size === size && axis.a === y),
  );
  const length = logits.shape.at(-1) as number;
  const isAttention =
    Number.isFinite(scale) &&
    !Number.isNaN(filler) &&
    [first.n.size, second.k.size].every((size) => size === length) &&
    second.k.a * (steps.at(-1) as number) === 1 &&
    batch.length === second.batch.length &&
    ![m, ...batch, ...maskStrides].includes(undefined);
  if (!isAttention) return undefined;
  const geometry = {
    first,
    second: { ...second, m: m as Axis, batch: batch as Axis[] },
    maskStrides,
    scale,
    filler,
  };
  if (!canFuse(build.target, ATTEND, geometry)) return undefined;
  const operands = [
    scores.x,
    scores.weights,
    mix.weights,
    ...(mask ? [cast(build, mask, "float32")] : []),
  ];
  return build.fused(ATTEND, operands, geometry, outputs);
}
