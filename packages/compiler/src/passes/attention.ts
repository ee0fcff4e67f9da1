/** Joins two products and the softmax between them. */

import { broadcastStrides, sameSize, stridesOf } from "@tfn/core/internal";
import { type Axis, type Linear, linearOf, type Product } from "../fused/linear.ts";
import { ATTEND } from "../fused/ops.ts";
import { hasSoleUser, type Instruction, producerOf, type Value } from "../ir/ir.ts";
import { canFuse, type Rewriter } from "../ir/target.ts";
import { cast, numberOf } from "../ir/values.ts";

/** A float32 product that at most adds a bias and a residual. */
function bareProductOf(value: Value): Linear<Product> | undefined {
  const linear = value.dtype === "float32" ? linearOf(value) : undefined;
  if (linear?.operation.kind !== "product") return undefined;
  const { curve, low, scales, shifts, offsets } = linear;
  const isBare = !scales && !shifts && !offsets && !curve && low === undefined;
  return isBare ? (linear as Linear<Product>) : undefined;
}

/** The operands of the binary op that made a value, if it has one user. A full-sized one is first. */
function operandsOf(value: Value, ...ops: string[]): readonly Value[] | undefined {
  const inputs = hasSoleUser(value) ? producerOf(value, ...ops)?.inputs : undefined;
  return inputs && (sameSize(inputs[0].size, value.size) ? inputs : [inputs[1], inputs[0]]);
}

interface Masked {
  readonly unmasked: Value;
  readonly mask?: Value | undefined;
  /** If set, the mask selects, and this stands wherever it is false. Otherwise the mask is added. */
  readonly filler?: number | undefined;
}

function asMasked(logits: Value): Masked {
  const selection = hasSoleUser(logits) ? producerOf(logits, "SelectV2") : undefined;
  if (selection) {
    const [mask, unmasked, filler] = selection.inputs;
    return { unmasked, mask, filler: numberOf(filler) };
  }
  const [unmasked, mask] = operandsOf(logits, "Add", "AddV2") ?? [logits];
  return { unmasked, mask };
}

/** The scale is NaN unless it is one known number. */
function asScaled(scaled: Value): { unscaled: Value; scale: number } {
  const [unscaled, factor] = operandsOf(scaled, "Mul", "RealDiv") ?? [scaled];
  const divisor = producerOf(scaled, "RealDiv")?.inputs[1];
  if (divisor) return { unscaled, scale: 1 / numberOf(divisor) };
  return { unscaled, scale: factor ? numberOf(factor) : 1 };
}

/** The softmax's input, as a product that is scaled and then masked. */
function asScores(logits: Value) {
  const { unmasked, mask, filler } = asMasked(logits);
  const { unscaled, scale } = asScaled(unmasked);
  if (!Number.isFinite(scale) || Number.isNaN(filler)) return undefined;
  if (!hasSoleUser(unscaled) || !sameSize(unscaled.size, logits.size)) return undefined;
  const scores = bareProductOf(unscaled);
  if (!scores) return undefined;
  // An earlier pass may have folded the mask into the product. That is only so if nothing follows it.
  const addends = [scores.bias, scores.residual].filter((addend) => addend !== undefined);
  const mostAddends = unscaled === logits ? 1 : 0;
  if (addends.length > mostAddends) return undefined;
  return { scores, scale, filler, mask: mask ?? addends.at(0) };
}

/**
 * Gives `second` with its axes in the order of `first`'s, and the mask's stride along each. Undefined
 * unless each axis of the scores is one of both products, and one of the softmax's.
 */
function alignAxes(first: Product, second: Product, logits: Value, mask: Value | undefined) {
  const strides = stridesOf(logits.shape);
  const stridesInMask =
    mask && !sameSize(mask.size, logits.size)
      ? broadcastStrides(mask.shape, logits.shape)
      : strides;
  const keyCount = logits.shape.at(-1) as number;
  const sumsAlongKeys =
    sameSize(first.n.size, keyCount) &&
    sameSize(second.k.size, keyCount) &&
    second.k.a === 1 &&
    stridesInMask.at(-1) === 1;
  if (!sumsAlongKeys || first.batch.length !== second.batch.length) return undefined;

  const maskStrides: number[] = [];
  const aligned: Axis[] = [];
  for (const { size, y } of [first.m, ...first.batch]) {
    const place = strides.findIndex(
      (stride, axis) => sameSize(stride, y) && sameSize(logits.shape[axis], size),
    );
    const twin = [second.m, ...second.batch].find(
      (axis) => sameSize(axis.a, y) && sameSize(axis.size, size),
    );
    if (place < 0 || !twin) return undefined;
    maskStrides.push(stridesInMask[place]);
    aligned.push(twin);
  }
  const [m, ...batch] = aligned;
  return { second: { ...second, m, batch }, maskStrides };
}

export function joinAttention(
  { outputs }: Instruction,
  build: Rewriter,
): readonly Value[] | undefined {
  const mix = outputs.length === 1 ? bareProductOf(outputs[0]) : undefined;
  if (!mix || mix.residual || mix.bias || !hasSoleUser(mix.x)) return undefined;
  const logits = producerOf(mix.x, "Softmax")?.inputs[0];
  const parts = logits && asScores(logits);
  if (!parts) return undefined;
  const { scores, scale, filler, mask } = parts;
  const aligned = alignAxes(scores.operation, mix.operation, logits, mask);
  if (!aligned) return undefined;

  const geometry = { first: scores.operation, ...aligned, scale, filler };
  if (!canFuse(build.target, ATTEND, geometry)) return undefined;
  const operands = [scores.x, scores.weights, mix.weights];
  if (mask) operands.push(cast(build, mask, "float32"));
  return build.fused(ATTEND, operands, geometry, outputs);
}
