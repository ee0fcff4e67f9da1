/** Spells a CountedLoop as TensorFlow would: a While that reads by index, and writes to lists. */
import { COUNTED_LOOP, type LoopAttrs, loopInputsOf } from "../registry/counted-loop.ts";
import {
  allNodesOf,
  type Graph,
  mapFunctions,
  type Node,
  type ValueId,
} from "../registry/graph.ts";
import { TypedBuilder } from "./typed-builder.ts";

/** `kept` are the ports of the histories that anything reads. */
function addWhile(
  to: TypedBuilder,
  { name, attrs }: Node,
  inputs: readonly ValueId[],
  kept: readonly number[],
): ValueId[] {
  const { body, Tout, reverse, output_shapes } = attrs as LoopAttrs;
  const { count, states } = loopInputsOf(inputs, attrs);
  // TFLite's converter refuses a list whose elements may have any shape.
  const rowShapes = kept.map((port) => {
    const state = states[body.outputs.indexOf(body.outputs[port])];
    if (state !== undefined) return to.op("Shape", state);
    return to.integers(output_shapes[port]?.slice(1) ?? -1);
  });
  const listTypes = kept.map((port) => ({ element_dtype: Tout[port] }));
  const blanks = rowShapes.map(
    (shape, at) => to.emit("TensorListReserve", [shape, count], listTypes[at])[0],
  );
  const variables = [to.integers(0), ...inputs, ...blanks];
  const build = (
    title: string,
    make: (inner: TypedBuilder, ids: ValueId[]) => ValueId[],
  ): Graph => {
    const inner = new TypedBuilder();
    const ids = variables.map((id) => inner.input({ dtype: to.dtypes[id], shape: null }));
    return inner.finish(title, make(inner, ids));
  };

  const cond = build("has_turns_left", (inner, [done, all]) => [inner.op("Less", done, all)]);
  const step = build(body.name, (inner, [done, ...rest]) => {
    const lists = rest.splice(inputs.length);
    const own = loopInputsOf(rest, attrs);
    const following = inner.op("AddV2", done, inner.integers(1));
    const turn = reverse ? inner.op("Sub", own.count, following) : done;
    const rows = own.sequences.map((id) => inner.op("GatherV2", id, turn, inner.integers(0)));
    const results = inner.splice(body, [turn, ...own.states, ...rows, ...own.invariants]);
    return [
      following,
      own.count,
      ...results.slice(0, states.length),
      ...own.sequences,
      ...own.invariants,
      ...lists.map((list, at) => inner.op("TensorListSetItem", list, turn, results[kept[at]])),
    ];
  });
  const [, ...ends] = to.emit("While", variables, { cond, body: step }, name);
  const outputs = ends.slice(1, 1 + states.length);
  ends.slice(inputs.length).forEach((list, at) => {
    // The converter also wants to be told a length that it can work out.
    const stacked = { ...listTypes[at], num_elements: output_shapes[kept[at]]?.[0] ?? -1 };
    [outputs[kept[at]]] = to.emit("TensorListStack", [list, rowShapes[at]], stacked);
  });
  return outputs;
}

/** Replaces each CountedLoop, at any depth, but for those that `stays` accepts. */
export function expandLoops(graph: Graph, stays?: (loop: Node) => boolean): Graph {
  const goes = (node: Node): boolean => node.op === COUNTED_LOOP && !stays?.(node);
  if (!allNodesOf(graph).some(goes)) return graph;
  const used = new Set([...graph.outputs, ...graph.nodes.flatMap(({ inputs }) => inputs)]);
  const to = new TypedBuilder();
  const parameters = graph.inputs.map((type) => to.input(type));
  const outputs = to.splice(graph, parameters, (node, inputs) => {
    const inner = { ...node, attrs: mapFunctions(node.attrs, (body) => expandLoops(body, stays)) };
    if (!goes(node)) return to.copy(inner, inputs);
    const isKept = (id: ValueId, port: number): boolean =>
      port >= (node.attrs as LoopAttrs).states && used.has(id);
    const kept = node.outputs.flatMap((id, port) => (isKept(id, port) ? [port] : []));
    return addWhile(to, inner, inputs, kept);
  });
  return to.finish(graph.name, outputs);
}
