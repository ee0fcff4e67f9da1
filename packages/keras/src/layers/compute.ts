/** Runs a network's layers on values, one step for each layer. */
import { dispose, maskOf, type Tensor } from "@tfn/core";
import type { Work } from "@tfn/core/internal";
import { enclosing } from "./enclosing.ts";
import { handOn } from "./mask-rules.ts";
import { evaluateInSteps, type Network } from "./network.ts";
import type { CallArgs, LayerNode, SymbolicTensor } from "./symbolic-tensor.ts";

export type Values = ReadonlyMap<SymbolicTensor, Tensor>;

/** The results may be the caller's own tensors. */
export function compute(
  { consumers }: Network,
  known: Values,
  outputs: readonly SymbolicTensor[],
): Work<Tensor[]> {
  function* run(node: LayerNode, inputs: Tensor[], args: CallArgs): Work<Tensor[]> {
    const seen = inputs.map((x, at) => {
      const consumer = maskOf(x) && consumers?.get(node)?.[at];
      return consumer && !consumer.differs("keepsConsumedMasks") ? x.share() : x;
    });
    return handOn(node.layer, seen, yield* node.layer.invokeInSteps(seen, args));
  }
  return evaluateInSteps(known, outputs, run, dispose);
}

/** Also runs the added losses and metrics, if a caller collects them and has given every input. */
export function* computeWithAdded(
  network: Network,
  known: Values,
  outputs: readonly SymbolicTensor[],
): Work<Tensor[]> {
  const { losses, metrics } = enclosing();
  const isWanted = (losses || metrics) && network.inputs.every((symbol) => known.has(symbol));
  const added = (isWanted && network.added) || [];
  return (yield* compute(network, known, [...outputs, ...added])).slice(0, outputs.length);
}
