/**
 * The gradient of a CountedLoop is another, which turns the other way. The first keeps a history of
 * every value in its body, and the compiler drops those that the second does not read.
 */
import { add } from "../../api/arithmetic.ts";
import { traceScan } from "../../api/scan.ts";
import { applyOp } from "../../dispatch/dispatch.ts";
import { elementsOrSizes } from "../../dispatch/symbolic.ts";
import { interpret } from "../../graph/interpreter.ts";
import { producersOf } from "../../graph/loop-counting.ts";
import { prune } from "../../graph/prune.ts";
import { integersOf } from "../../graph/typed-builder.ts";
import { type LoopAttrs, loopInputsOf } from "../../registry/counted-loop.ts";
import type { Graph, Node, ValueId } from "../../registry/graph.ts";
import { numbersOf } from "../../rules/rule.ts";
import { TfnError } from "../../support/errors.ts";
import { isHandle } from "../../tensor/dtype.ts";
import type { HostTensor } from "../../tensor/host-tensor.ts";
import { fromHost, type Tensor } from "../../tensor/tensor.ts";
import { asOneBatch } from "../../trace/all-turns.ts";
import { traceLoopBody } from "../../trace/loop-body.ts";
import { type TracedNode, Tracer, trace } from "../../trace/tracer.ts";
import { type Gradient, type InputGradient, isDifferentiable, type Step } from "../gradient.ts";
import { pullBack, zerosFor } from "../tape.ts";

const OPTIONS = { name: "step_gradient", keepStopGradient: true };

const keepHistories: Gradient["widen"] = (given, attrs) => {
  const loop = traceLoopBody(given, attrs as LoopAttrs, () => new Tracer(OPTIONS));
  if (!loop) {
    throw new TfnError(
      "TRACING",
      "Under jit a loop has a gradient only if no data decides its length or its shapes.",
    );
  }
  const { body, Tin, Tout } = loop.attrs;
  const values = new Map(loopInputsOf([...Tin.entries()], loop.attrs).states);
  for (const { call, outputs } of body.nodes as TracedNode[]) {
    if (!call?.outputs.every(({ size, dtype }) => size !== -1 && !isHandle(dtype))) continue;
    for (const [port, id] of outputs.entries()) values.set(id, call.outputs[port].dtype);
  }
  for (const id of body.outputs.slice(loop.attrs.states)) values.delete(id);
  const outputs = [...body.outputs, ...values.keys()];
  return {
    inputs: loop.inputs,
    attrs: { ...loop.attrs, body: { ...body, outputs }, Tout: [...Tout, ...values.values()] },
  };
};

/**
 * The inputs that have a row for each example, if the op adds up over the examples. It can then
 * take all the turns at once, as more examples.
 */
function summedInputs(node: Node | undefined, producers: Map<ValueId, Node>): number[] | undefined {
  if (!node) return undefined;
  const { op, attrs, inputs } = node;
  const isConstant = (id: ValueId): boolean => producers.get(id)?.op === "Const";
  if (op === "MatMul" && attrs.transpose_a && !attrs.transpose_b) return [0, 1];
  if (op === "BiasAddGrad") return [0];
  if (op === "Sum" && integersOf(producers.get(inputs[1]))?.includes(0)) return [0];
  return op.includes("BackpropFilter") && inputs.length === 3 && isConstant(inputs[1])
    ? [0, 2]
    : undefined;
}

/** The terms of a sum that the tape made, and which therefore all have its shape. */
function termsOf(id: ValueId, producers: Map<ValueId, TracedNode>): ValueId[] {
  const { op, inputs = [], call } = producers.get(id) ?? {};
  const isSum = op === "AddV2" && call?.inputs[0].shape === call?.inputs[1].shape;
  return isSum ? inputs.flatMap((input) => termsOf(input, producers)) : [id];
}

/** The gradient of one turn, as a graph, and what its values stand for. */
interface Linearized {
  readonly graph: Graph;
  /** The values that hold the gradients by the next states, and those by each of the loop's inputs. */
  readonly seeds: readonly ValueId[];
  readonly partials: readonly (ValueId | undefined)[];
  /** The values that are a row of a tensor, and those that are the same at each turn. */
  readonly rows: Map<ValueId, Tensor>;
  readonly fixed: Map<ValueId, Tensor>;
}

function linearize(
  { attrs, inputs, outputs, dys, table }: Step<LoopAttrs>,
  needs: boolean[],
): Linearized {
  const { body, states, sequences } = attrs;
  const isRow = (at: number): boolean => at > states && at <= states + sequences;
  const typeOf = ({ dtype, shape }: Tensor, drops: boolean) => ({
    dtype,
    shape: shape.slice(Number(drops)),
  });
  const seeded = [...outputs.keys()].filter((port) =>
    port < states ? needs[port + 1] : dys[port],
  );
  const types = [
    ...inputs.map((input, at) => typeOf(input, isRow(at))),
    ...seeded.map((port) => typeOf(outputs[port], port >= states)),
  ];
  let found: (Tensor | null)[] = [];
  const traced = trace(
    types,
    (args) => {
      let values: Tensor[] = [];
      const forward = (sources: Tensor[]): Tensor[] => {
        values = interpret(body, sources);
        return values;
      };
      const seeds = outputs.map((_, port) => args.slice(inputs.length)[seeded.indexOf(port)]);
      found = pullBack(table, forward, args.slice(0, inputs.length), needs, seeds);
      return [...values, ...found.filter((dx) => dx !== null)];
    },
    OPTIONS,
  );
  const { graph } = traced;
  const rows = new Map<ValueId, Tensor>();
  const fixed = new Map(traced.captures.map((x, at) => [types.length + at, x.share()]));
  traced.dispose();
  for (let port = states; port < outputs.length; port++)
    rows.set(graph.outputs[port], outputs[port]);
  for (let at = states + 1; at < inputs.length; at++)
    (isRow(at) ? rows : fixed).set(at, inputs[at]);
  for (const [at, port] of seeded.entries())
    if (port >= states) rows.set(inputs.length + at, dys[port] as Tensor);
  for (const id of [0, ...fixed.keys()]) rows.delete(id);
  for (const { op, outputs: ids } of graph.nodes) if (op === "Const") rows.delete(ids[0]);
  const rest = graph.outputs.slice(outputs.length);
  return {
    graph,
    rows,
    fixed,
    seeds: seeded.flatMap((port, at) => (port < states ? [inputs.length + at] : [])),
    partials: found.map((dx) => (dx ? rest.shift() : undefined)),
  };
}

function backward(_: Tensor, inputs: readonly Tensor[], step: Step<LoopAttrs>): InputGradient[] {
  const { attrs, dys } = step;
  const ports = loopInputsOf([...inputs.keys()], attrs);
  const states = ports.states.filter((at) => isDifferentiable(inputs[at].dtype));
  const needs = step.needs.map((isNeeded, at) => isNeeded || states.includes(at));
  const { graph, seeds, partials, rows, fixed } = linearize(step, needs);
  const producers = producersOf(graph);

  // The weights' gradients wait until after the loop, where each is one long product.
  const terms = ports.invariants.flatMap((at) =>
    (partials[at] === undefined ? [] : termsOf(partials[at], producers)).map((id) => {
      const node = producers.get(id) as Node;
      return { at, id, node, summed: summedInputs(node, producers) };
    }),
  );
  const running = terms.filter(({ summed }) => !summed);
  const wantedRows = new Set([
    ...ports.sequences.flatMap((at) => partials[at] ?? []),
    ...terms.flatMap(({ node, summed = [] }) => summed.map((at) => node.inputs[at])),
  ]);
  const recorded = [...wantedRows].filter((id) => !rows.has(id));

  const known = [0, ...seeds, ...rows.keys(), ...fixed.keys()];
  const given = [...states.flatMap((at) => partials[at] ?? []), ...running.map(({ id }) => id)];
  const unknown = graph.nodes.filter(({ outputs }) => !outputs.some((id) => rows.has(id)));
  const turnBack = prune(unknown, known, [...given, ...recorded], () => false);
  const results = traceScan(
    {
      count: inputs[0],
      length: numbersOf({ dtype: "int32", host: elementsOrSizes(inputs[0]) })[0],
      reverse: !attrs.reverse,
      sequences: [...rows.values()],
      initial: [
        ...states.map((at) => dys[at - 1] ?? zerosFor(inputs[at])),
        ...running.map(({ at }) => zerosFor(inputs[at])),
      ],
    },
    (slices, carried, turn) => {
      const sums = carried.splice(states.length);
      const args = [turn, ...carried, ...slices, ...fixed.values()];
      const values = interpret({ name: graph.name, inputs: args, ...turnBack }, args);
      const take = (): Tensor => values.shift() as Tensor;
      return [
        ...states.map((at) => (partials[at] === undefined ? zerosFor(inputs[at]) : take())),
        ...sums.map((sum) => add(sum, take())),
        ...values,
      ];
    },
  );

  const dxs: (Tensor | null)[] = inputs.map(() => null);
  const contribute = (at: number, dx: Tensor): void => {
    dxs[at] = dxs[at] ? add(dxs[at], dx) : dx;
  };
  for (const at of [...states, ...running.map((term) => term.at)])
    contribute(at, results.shift() as Tensor);
  for (const [at, id] of recorded.entries()) rows.set(id, results[at]);
  for (const at of ports.sequences) dxs[at] = rows.get(partials[at] ?? -1) ?? null;
  for (const { at, node, summed } of terms) {
    if (!summed) continue;
    const args = node.inputs.map((id, place) =>
      summed.includes(place)
        ? asOneBatch(rows.get(id) as Tensor)
        : fromHost(producers.get(id)?.attrs.value as HostTensor),
    );
    contribute(at, applyOp(node.op, args, node.attrs)[0]);
  }
  return dxs;
}

export const countedLoopGradient = (): Gradient => ({
  saves: "all",
  widen: keepHistories,
  backward,
});
