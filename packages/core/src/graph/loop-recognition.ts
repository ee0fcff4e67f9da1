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
import { DenseLists, type Write } from "./dense-lists.ts";
import { loopCall, type Parameter } from "./loop-call.ts";
import { countTurns, stepsOf } from "./loop-counting.ts";
import { prune } from "./prune.ts";
import { asGathers } from "./subscripts.ts";

/** Whether a CountedLoop is of use to the caller. If not, the While stays. */
export type AcceptsLoop = (loop: Pick<Node, "op" | "attrs">) => boolean;

/** One of a While's variables. */
interface LoopVariable {
  readonly initial: ValueId;
  /** As `stepsOf` gives it. */
  readonly step: number | undefined;
  /** Whether anything reads its last value, and whether that is a list which is then stacked. */
  readonly isWanted: boolean;
  readonly isStacked: boolean;
}

const isArrayOp = ({ op }: Node): boolean => hasTrait(op, "tensorArray");

/** The loop's variables on which the `wanted` ones depend, with those. */
function neededPorts(body: Graph, wanted: readonly boolean[]): boolean[] {
  const needed = new Set(body.outputs.filter((_, port) => wanted[port]));
  for (const node of body.nodes.toReversed())
    if (node.outputs.some((id) => needed.has(id))) for (const id of node.inputs) needed.add(id);
  const ports = wanted.map((isWanted, port) => isWanted || needed.has(port));
  const isComplete = ports.every((isNeeded, port) => isNeeded === wanted[port]);
  return isComplete ? ports : neededPorts(body, ports);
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
    const accesses = nodes.map(({ op, inputs }) => this.accessOf(op, inputs));
    const stacked = new Set(
      accesses.map(
        (access) => (access?.verb === "stack" || access?.verb === "gather") && access.list,
      ),
    );
    return (node, inputs) => {
      const gathered = this.turn !== undefined && asGathers(this, node, inputs, this.turn);
      if (gathered) return gathered;
      if (isLoop(node.op)) {
        const variables = stepsOf(node.attrs.body as Graph).map((step, port) => ({
          initial: inputs[port],
          step,
          isWanted: used.has(node.outputs[port]),
          isStacked: stacked.has(node.outputs[port]),
        }));
        const results = this.addCounted(node, variables);
        if (results) return results;
      }
      const attrs = mapFunctions(node.attrs, (body) => recognizeLoops(body, this.accepts));
      return this.addDensely({ ...node, attrs }, inputs);
    };
  }

  private addCounted({ name, attrs }: Node, variables: LoopVariable[]): ValueId[] | undefined {
    const [cond, body] = [attrs.cond, attrs.body] as Graph[];
    const initials = variables.map(({ initial }) => initial);
    const steps = variables.map(({ step }) => step);
    const count = countTurns(this, cond, initials, steps, this.adderFor(cond));
    if (count === undefined) return undefined;

    const inner = new Recognizer(this.accepts, this.takesArrays);
    const offered: Parameter<ValueId>[] = [];
    const pass = (arg: ValueId): ValueId => {
      const dtype = this.dtypes[arg];
      offered.push({ id: inner.input({ dtype, shape: null }), dtype, arg });
      return offered[offered.length - 1].id;
    };
    const turn = pass(count);
    inner.turn = turn;
    const parameters = initials.map((initial) => pass(this.withoutWork(initial)));
    const args = variables.map((variable, port) => {
      const stack = variable.step === 0 ? this.stacks.get(variable.initial) : undefined;
      if (stack !== undefined) inner.stacks.set(parameters[port], pass(stack));
      return this.counterAfter(turn, variable, parameters[port], inner);
    });
    const { results, writes } = this.copyBody(body, variables, inner, args);

    const needed = neededPorts(
      body,
      variables.map(({ isWanted }) => isWanted),
    );
    const isState = (port: number): boolean =>
      needed[port] && steps[port] === undefined && !writes.has(port);
    const states = [...variables.keys()].filter(isState);
    const kept = [...writes].filter(([port]) => variables[port].isWanted);
    const histories = kept.flatMap(([, { item, index }]) =>
      typeof index === "number" ? [item, index] : item,
    );
    const outputs = [...states.map((port) => results[port]), ...histories];
    const [first, ...rest] = offered;
    const call = loopCall(
      { name: body.name, nodes: inner.nodes, outputs },
      {
        count: first,
        states: states.map((port) => rest[port]),
        sequences: [],
        invariants: rest.filter((_, port) => !isState(port)),
      },
      { Tout: outputs.map((id) => inner.dtypes[id]), reverse: false, output_shapes: [] },
    );
    const holdsHandles = [...call.attrs.Tin, ...call.attrs.Tout].some(isHandle);
    if (holdsHandles || !this.accepts({ op: COUNTED_LOOP, attrs: call.attrs })) return undefined;

    const ends = this.emit(COUNTED_LOOP, call.inputs, call.attrs, name).values();
    const take = (): ValueId => ends.next().value as ValueId;
    const finals = variables.map((each) => this.counterAfter(count, each, each.initial, this));
    for (const port of states) finals[port] = take();
    for (const [port, { index, grows }] of kept) {
      const all = { item: take(), index: typeof index === "number" ? take() : index, grows };
      finals[port] = this.written(initials[port], all);
    }
    return finals;
  }

  /** Copies the body to `inner`, but for its writes to lists, which it gives by their variables. */
  private copyBody(body: Graph, variables: LoopVariable[], inner: Recognizer, args: ValueId[]) {
    const writes = new Map<number, Write>();
    const writeOf = (node: Node, inputs: readonly ValueId[], port: number): Write | undefined => {
      const { verb, operands = [] } = this.accessOf(node.op, inputs) ?? {};
      const { initial, isWanted, isStacked } = variables[port];
      // Only stacking shows that the items are meant to have one shape.
      if (isWanted && !isStacked) return undefined;
      const [index, item] = operands;
      const grows = Boolean(node.attrs.resize_if_index_out_of_bounds) || this.grows(initial);
      if (verb === "push")
        return this.isEmpty(initial) ? { item: index, index: "turn", grows } : undefined;
      if (verb !== "write" || !this.canWrite(initial)) return undefined;
      if (index === inner.turn) return { item, index: "turn", grows };
      if (inner.isZero(index)) return { item, index: "zero", grows };
      // A counter names no row twice.
      return variables[args.indexOf(index)]?.step && !grows ? { item, index, grows } : undefined;
    };
    const add = inner.adderFor(body);
    const results = inner.splice(body, args, (node, inputs) => {
      const port = this.accessOf(node.op, node.inputs)?.list ?? -1;
      const isCarried = port >= 0 && port < args.length && body.outputs[port] === node.outputs[0];
      const write = isCarried && writeOf(node, inputs, port);
      if (!write) return add(node, inputs);
      writes.set(port, write);
      return [args[port]];
    });
    return { results, writes };
  }

  /** A counter's value in `to`, where it starts as `start`. Any other variable's is `start`. */
  private counterAfter(
    turns: ValueId,
    { initial, step }: LoopVariable,
    start: ValueId,
    to: DenseLists,
  ): ValueId {
    if (!step) return start;
    if (step === 1 && this.isZero(initial)) return turns;
    return to.op("AddV2", start, to.op("Mul", turns, to.integers(step)));
  }

  /** Keras runs a whole step before a masked loop, only to have zeros of its output's shape. */
  private withoutWork(initial: ValueId): ValueId {
    const { op, inputs = [] } = this.producerOf(initial) ?? {};
    const isZeros = op === "ZerosLike" && this.dtypes[initial] === "float32";
    return isZeros ? this.zeros(this.op("Shape", inputs[0]), "float32") : initial;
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
