/** 1x1 convolutions whose float16 weights are mostly zeros, as in MediaPipe's sparse models. */

import {
  attach,
  convolutionOf,
  type Detached,
  detach,
  fusedOp,
  type Instruction,
  producerOf,
  type Rewriter,
  type Value,
} from "@tfn/compiler";
import { isAtMost, quotient, sizeOf } from "@tfn/core/internal";
import { PACK_PRUNED, PRUNED_PIECE, PRUNED_PRODUCT } from "../commands/pruned.ts";
import { pointwiseProduct } from "../dense/convolution.ts";
import { epilogueFields } from "../dense/product.ts";
import { type Cpu, lowers } from "../lowering.ts";

/** Each weight that is kept takes four bytes, and a load for each multiplication. */
const MOST_DENSITY = 0.4;
/** Counting stops once it is this far over that share, so dense weights are hardly read. */
const SLACK = 4096;
/** With fewer weights, turning the rows costs what the zeros save, and neighbours are better joined. */
const LEAST_WEIGHTS_PER_LANE = 512;
/** An image must have this many vectors of pixels. */
const LEAST_VECTORS = 4;
const MAGNITUDE_BITS = 0x7fff;

type Matrix = Readonly<Record<"k" | "n" | "kept", number>>;

const PACK = fusedOp<Matrix>("PackPruned");
const PRUNED = fusedOp<Matrix & { readonly linear: Detached }>("PrunedLinear");

/** The halves that `weights` are widened from, in whatever order. */
function halvesUnder(weights: Value): Uint16Array | undefined {
  if (weights.host) return weights.dtype === "float16" ? (weights.host as Uint16Array) : undefined;
  const isWidened = weights.dtype === "float32" && producerOf(weights, "Cast");
  const step = isWidened || producerOf(weights, "Reshape", "Transpose");
  return step && halvesUnder(step.inputs[0]);
}

/** How many are not zero. Undefined if too many. */
function countKept(halves: Uint16Array): number | undefined {
  let kept = 0;
  for (let at = 0; at < halves.length; at++) {
    if (halves[at] & MAGNITUDE_BITS && ++kept > MOST_DENSITY * at + SLACK) return undefined;
  }
  return kept <= MOST_DENSITY * halves.length ? kept : undefined;
}

export function skipZeros({ outputs }: Instruction, build: Rewriter): readonly Value[] | undefined {
  const convolution = convolutionOf(outputs[0]);
  if (!convolution || !pointwiseProduct(convolution.operation)) return undefined;
  const { window, filters: n } = convolution.operation;
  const { lanes } = build.target as Cpu;
  const halves = halvesUnder(convolution.weights);
  if (!halves || halves.length < LEAST_WEIGHTS_PER_LANE * lanes) return undefined;
  const kept = countKept(halves);
  // By the image and not by the batch, so that an example's bits do not depend on its company.
  if (!kept || !isAtMost(LEAST_VECTORS * lanes, sizeOf(window.input))) return undefined;
  const [linear, inputs] = detach(convolution);
  return build.fused(PRUNED, inputs, { linear, k: window.channels, n, kept }, outputs);
}

export const prunedLowerings = [
  lowers(PACK, ({ geometry, inputs: [weights], outputs: [starts, entries] }, emit) =>
    emit.command(PACK_PRUNED, { ...geometry, weights, starts, entries }),
  ),
  lowers(PRUNED, ({ geometry: { linear: detached, ...matrix }, inputs, outputs: [y] }, emit) => {
    const linear = attach(detached, inputs);
    const { k, n, kept } = matrix;
    const [starts, entries] = emit.fused(PACK, [linear.weights], matrix, [
      { dtype: "int32", shape: [Math.ceil(k / PRUNED_PIECE) * n + 1] },
      { dtype: "uint32", shape: [kept] },
    ]);
    const fields = { x: linear.x, starts, entries, y, m: quotient(y.size, n), k, n };
    emit.command(PRUNED_PRODUCT, { ...epilogueFields(linear), ...fields });
  }),
];
