import type { LoopAttrs, LoopInputs } from "../registry/counted-loop.ts";
import type { Graph, ValueId } from "../registry/graph.ts";
import type { DType } from "../tensor/dtype.ts";
import { prune } from "./prune.ts";

/** What is passed to a CountedLoop, and the value that stands for it among the body's nodes. */
export interface Parameter<Arg> {
  readonly id: ValueId;
  readonly dtype: DType;
  readonly arg: Arg;
}

export interface LoopCall<Arg> {
  readonly inputs: Arg[];
  readonly attrs: LoopAttrs;
}

/** Puts a CountedLoop together, without the sequences and invariants that its body does not read. */
export function loopCall<Arg>(
  { name, nodes, outputs }: Omit<Graph, "inputs">,
  { count, states, sequences, invariants }: LoopInputs<Parameter<Arg>>,
  attrs: Pick<LoopAttrs, "Tout" | "reverse" | "output_shapes">,
): LoopCall<Arg> {
  const idOf = ({ id }: Parameter<Arg>): ValueId => id;
  const offered = [count, ...states, ...sequences, ...invariants];
  const pruned = prune(nodes, offered.map(idOf), outputs);
  const read = new Set([...pruned.nodes.flatMap(({ inputs }) => inputs), ...pruned.outputs]);
  const kept = offered.filter((_, at) => at <= states.length || read.has(at));
  const body = {
    name,
    inputs: kept.map(({ dtype }) => ({ dtype, shape: null })),
    ...prune(nodes, kept.map(idOf), outputs),
  };
  return {
    inputs: kept.map(({ arg }) => arg),
    attrs: {
      ...attrs,
      body,
      Tin: kept.map(({ dtype }) => dtype),
      states: states.length,
      sequences: sequences.filter((sequence) => kept.includes(sequence)).length,
    },
  };
}
