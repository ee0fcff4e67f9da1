/** Turns each While that only counters end into a CountedLoop, with tensors in place of its lists. */
import { COUNTED_LOOP } from "../registry/counted-loop.ts";
import { hasEffects, isLoop } from "../registry/effects.ts";
import {
  allNodesOf,
  type Graph,
  mapFunctions,
  type Node,
  type ValueId,
} from "../registry/graph.ts";
import { hasTrait } from "../registry/traits.ts";
import { isHandle } from "../tensor/dtype.ts";
import { DenseLists } from "./dense-lists.ts";
import { loopCall, type Parameter } from "./loop-call.ts";
import { countTurns, stepsOf } from "./loop-counting.ts";
import { prune } from "./prune.ts";

/** Whether a CountedLoop is of use to the caller. If not, the While stays. */
export type AcceptsLoop = (loop: Pick<Node, "op" | "attrs">) => boolean;

/** A body's write to a list that the loop carries. */
interface Write {
  readonly item: ValueId;
  readonly index: ValueId | undefined;
  readonly grows: boolean;
}

const isArrayOp = ({ op }: Node): boolean => hasTrait(op, "tensorArray");

/** The loop's variables on which the `wanted` ones depend, with those. */
function neededPorts({ nodes, outputs }: Graph, wanted: readonly boolean[]): boolean[] {
  const needed = new Set(outputs.filter((_, port) => wanted[port]));
  for (const node of nodes.toReversed())
    if (node.outputs.some((id) => needed.has(id))) for (const id of node.inputs) needed.add(id);
  const ports = wanted.map((isWanted, port) => isWanted || needed.has(port));
  const isComplete = ports.every((isNeeded, port) => isNeeded === wanted[port]);
  return isComplete ? ports : neededPorts({ nodes, outputs } as Graph, ports);
}

class Recognizer extends DenseLists {
  private readonly accepts: AcceptsLoop;
  /** In a CountedLoop's body, the number of the turn. */
  private turn: ValueId | undefined;

  constructor(accepts: AcceptsLoop, takesArrays: boolean) {
    super(takesArrays);
    this.accepts = accepts;
  }

  /** Gives what adds each node of `graph`. */
  adderFor({ nodes, outputs }: Graph): (node: Node, inputs: ValueId[]) => readonly ValueId[] {
    const used = new Set([...outputs, ...nodes.flatMap(({ inputs }) => inputs)]);
    return (node, inputs) => {
      const wanted = node.outputs.map((id) => used.has(id));
      const replaced = isLoop(node.op)
        ? this.addCounted(node, inputs, wanted)
        : this.asGather(node, inputs);
      if (replaced) return replaced;
      const attrs = mapFunctions(node.attrs, (body) => recognizeLoops(body, this.accepts));
      return this.addDensely({ ...node, attrs }, inputs);
    };
  }

  /** `x[t]` and `x[:, t]`, whose plan as a StridedSlice would hold for one `t` only. */
  private asGather({ op, attrs }: Node, [x, begin, , strides]: ValueId[]): ValueId[] | undefined {
    if (op !== "StridedSlice" || this.turn === undefined) return undefined;
    const { op: source, inputs: starts = [] } = this.producerOf(begin) ?? {};
    const axis = Math.log2(attrs.shrink_axis_mask as number);
    const whole = (attrs.begin_mask as number) & (attrs.end_mask as number);
    const isPlain =
      !attrs.ellipsis_mask &&
      !attrs.new_axis_mask &&
      this.integersAt(strides)?.every(
        (stride, at) => stride === 1 && (at === axis || whole & (1 << at)),
      );
    const index = starts[axis];
    if (source !== "Pack" || index === undefined || !isPlain) return undefined;
    const isNegative = this.op("Less", index, this.integers(0));
    const fromEnd = this.op("AddV2", index, this.sizeAlong(x, axis));
    const place = index === this.turn ? index : this.op("SelectV2", isNegative, fromEnd, index);
    return [this.op("GatherV2", x, place, this.integers(axis))];
  }

  private addCounted(
    { name, attrs }: Node,
    inputs: readonly ValueId[],
    wanted: readonly boolean[],
  ): ValueId[] | undefined {
    const [cond, body] = [attrs.cond, attrs.body] as Graph[];
    const steps = stepsOf(body);
    const count = countTurns(this, cond, inputs, steps, this.adderFor(cond));
    if (count === undefined) return undefined;

    const inner = new Recognizer(this.accepts, this.takesArrays);
    const pass = (arg: ValueId): Parameter<ValueId> => {
      const dtype = this.dtypes[arg];
      return { id: inner.input({ dtype, shape: null }), dtype, arg };
    };
    const turn = pass(count);
    const parameters = inputs.map(pass);
    const stacks: Parameter<ValueId>[] = [];
    const advanced = (to: DenseLists, start: ValueId, port: number, turns: ValueId): ValueId => {
      if (steps[port] === 1 && this.isZero(inputs[port])) return turns;
      return to.op("AddV2", start, to.op("Mul", turns, to.integers(steps[port] as number)));
    };
    inner.turn = turn.id;
    const args = parameters.map(({ id, arg }, port) => {
      const stack = steps[port] === 0 ? this.stacks.get(arg) : undefined;
      if (stack !== undefined) inner.stacks.set(id, stacks[stacks.push(pass(stack)) - 1].id);
      return steps[port] ? advanced(inner, id, port, turn.id) : id;
    });

    const writes = new Map<number, Write>();
    const add = inner.adderFor(body);
    const results = inner.splice(body, args, (node, operands) => {
      const { verb = "", list = -1 } = this.accessOf(node.op, node.inputs) ?? {};
      const [first, second] = this.accessOf(node.op, operands)?.operands ?? [];
      const grows = node.attrs.resize_if_index_out_of_bounds === true;
      const isWrite =
        (verb === "write" || verb === "push") &&
        body.outputs[list] === node.outputs[0] &&
        this.canWrite(inputs[list], verb);
      if (!isWrite) return add(node, operands);
      if (verb === "push") writes.set(list, { item: first, index: undefined, grows });
      else if (first === turn.id) writes.set(list, { item: second, index: undefined, grows });
      // A counter names no row twice.
      else if (
        inner.isZero(first) ||
        (steps[args.indexOf(first)] && !this.mayGrow(inputs[list], grows))
      )
        writes.set(list, { item: second, index: first, grows });
      else return add(node, operands);
      return [args[list]];
    });

    const needed = neededPorts(body, wanted);
    const isState = (port: number): boolean =>
      needed[port] && steps[port] === undefined && !writes.has(port);
    const states = [...inputs.keys()].filter(isState);
    const kept = [...writes].filter(([port]) => wanted[port]);
    const isScattered = (index: ValueId | undefined): index is ValueId =>
      index !== undefined && !inner.isZero(index);
    const histories = kept.flatMap(([, { item, index }]) =>
      isScattered(index) ? [item, index] : [item],
    );
    const outputs = [...states.map((port) => results[port]), ...histories];
    const call = loopCall(
      { name: body.name, nodes: inner.nodes, outputs },
      {
        count: turn,
        states: states.map((port) => parameters[port]),
        sequences: [],
        invariants: [...parameters.filter((_, port) => !isState(port)), ...stacks],
      },
      { Tout: outputs.map((id) => inner.dtypes[id]), reverse: false, output_shapes: [] },
    );
    const holdsHandles = [...call.attrs.Tin, ...call.attrs.Tout].some(isHandle);
    if (holdsHandles || !this.accepts({ op: COUNTED_LOOP, attrs: call.attrs })) return undefined;

    const ends = [...this.emit(COUNTED_LOOP, call.inputs, call.attrs, name)];
    const finals = inputs.map((id, port) => (steps[port] ? advanced(this, id, port, count) : id));
    for (const port of states) finals[port] = ends.shift() as ValueId;
    for (const [port, { index, grows }] of kept) {
      const items = ends.shift() as ValueId;
      const places = isScattered(index) ? ends.shift() : index === undefined ? index : "first";
      finals[port] = this.written(inputs[port], { items, places }, grows);
    }
    return finals;
  }

  private mayGrow(list: ValueId, grows: boolean): boolean {
    return grows || this.producerOf(list)?.attrs.dynamic_size === true;
  }
}

/** `graph` is inlined. */
export function recognizeLoops(graph: Graph, accepts: AcceptsLoop, takesArrays = true): Graph {
  const countLoops = (within: Graph): number =>
    allNodesOf(within).filter(({ op }) => isLoop(op)).length;
  const loops = countLoops(graph);
  if (loops === 0) return graph;
  const to = new Recognizer(accepts, takesArrays);
  const parameters = graph.inputs.map((type) => to.input(type));
  const outputs = to.splice(graph, parameters, to.adderFor(graph));
  // Arrays have state, so their ops can go only if they all do.
  const mustRun = (node: Node): boolean => hasEffects(node) && !(takesArrays && isArrayOp(node));
  const result = { ...graph, ...prune(to.nodes, parameters, outputs, mustRun) };
  if (takesArrays && allNodesOf(result).some(isArrayOp))
    return recognizeLoops(graph, accepts, false);
  return countLoops(result) < loops ? result : graph;
}
