/** Traces a CountedLoop's body for its inputs' shapes, and hoists the work that needs no state. */
import { activeInterceptor, NO_ATTRS } from "../dispatch/dispatch.ts";
import { executeOp, op } from "../dispatch/execute-op.ts";
import { elementsOrSizes, knownElements, SymbolicStorage } from "../dispatch/symbolic.ts";
import { applyNode } from "../graph/interpreter.ts";
import { type LoopCall, loopCall, type Parameter } from "../graph/loop-call.ts";
import { type LoopAttrs, loopInputsOf } from "../registry/counted-loop.ts";
import { isStateful } from "../registry/effects.ts";
import type { Graph, Node } from "../registry/graph.ts";
import { numbersOf } from "../rules/rule.ts";
import { asAxisSize, isLess, sameSize, times } from "../sizes/arithmetic.ts";
import { type Spec, sameShape, specOf } from "../tensor/shape.ts";
import type { Storage } from "../tensor/storage.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { forAllTurns, isCostly, type Rows } from "./all-turns.ts";

/** What this needs of a Tracer, which itself needs this. */
export interface BodyTracer {
  input(spec: Spec): Tensor;
  within<T>(body: () => T): T;
  finish(results: readonly Tensor[]): { graph: Graph; captures: readonly Tensor[] };
  /** With true, it frees what it captured. */
  close(frees: boolean): void;
}

export interface TracedLoop extends LoopCall<Tensor> {
  readonly count: number;
}

/** A loop may be there to save memory, so a larger result is not computed for all turns at once. */
const MOST_HOISTED_BYTES = 1 << 28;

const hasShape = ({ spec }: Tensor): boolean => spec.size !== -1;

class Body {
  private readonly tracer: BodyTracer;
  private readonly count: number;
  /** What stands in the body for each of the loop's inputs, and that input. */
  readonly sequences = new Map<Tensor, Tensor>();
  readonly invariants = new Map<Tensor, Tensor>();
  private readonly standIns = new Map<Tensor, Tensor>();
  /** For the values that depend on the turn, but not on the state. */
  private readonly rows = new Map<Storage, Rows>();
  private readonly products = new Set<Tensor>();
  /** The parts of each concatenation. */
  private readonly joins = new Map<Tensor, readonly Tensor[]>();
  readonly turn: Tensor;

  constructor(tracer: BodyTracer, count: number) {
    this.tracer = tracer;
    this.count = count;
    this.turn = tracer.input(specOf("int32", []));
    this.noteRows(this.turn, () => op("Range", [0, count, 1], { Tidx: "int32" }));
  }

  rowOf(sequence: Tensor): Tensor {
    const row = this.tracer.input(specOf(sequence.dtype, sequence.shape.slice(1)));
    this.sequences.set(row, sequence);
    this.noteRows(row, () => sequence);
    return row;
  }

  /** The tracer would compile a constant in, and a tape that follows it would lose sight of it. */
  inside(x: Tensor): Tensor {
    if (this.varies(x) || !activeInterceptor()?.follows?.(x)) return x;
    const standIn = this.standIns.get(x) ?? this.tracer.input(x.spec);
    this.standIns.set(x, standIn);
    this.invariants.set(standIn, x);
    return standIn;
  }

  add(node: Node, args: readonly Tensor[]): Tensor[] {
    if (!args.some((x) => this.varies(x)) && !isStateful(node)) return applyNode(node, args);
    if (this.readsRow(node, args)) return [this.rowOf(args[0])];
    const parted = this.multiplyInParts(node, args);
    if (parted) return [parted];
    const inputs = args.map((x) => this.inside(x));
    const results = this.tracer.within(() => applyNode(node, inputs));
    const rows = args.map(({ storage }) => this.rows.get(storage));
    const [y] = results;
    if (node.op === "ConcatV2") this.joins.set(y, args.slice(0, -1));
    if (!y || !hasShape(y) || args.some((x, at) => this.varies(x) && !rows[at])) return results;
    const all = forAllTurns({ node, args, rows, shape: y.shape, count: this.count });
    if (!all || !isLess(times(this.count, y.spec.byteLength), MOST_HOISTED_BYTES)) return results;
    // A product adds its bias at no cost.
    const isBias = node.op.includes("Add") && this.products.has(args[0]) && !this.varies(args[1]);
    if (!isCostly(node.op) && !isBias) {
      this.noteRows(y, all);
      return results;
    }
    const row = this.rowOf(all());
    this.products.add(row);
    return [row];
  }

  /** TensorFlow 1's cells join the input and the state, for one product. Apart, the input's is hoisted. */
  private multiplyInParts(node: Node, [joined, weights]: readonly Tensor[]): Tensor | undefined {
    const { op, attrs } = node;
    const [input, state, ...others] = (op === "MatMul" && this.joins.get(joined)) || [];
    if (!state || others.length > 0 || attrs.transpose_a || attrs.transpose_b) return undefined;
    const isSideBySide = input.shape[0] === joined.shape[0] && state.shape[0] === joined.shape[0];
    const isHoistable = this.rows.has(input.storage) && !this.varies(weights);
    if (!isSideBySide || !isHoistable || joined.dtype !== "float32") return undefined;
    const depths = [input.shape[1], state.shape[1]];
    const parts = executeOp("SplitV", [weights, depths, 0], { num_split: 2 });
    const terms = [input, state].map((x, at) => this.add(node, [x, parts[at]])[0]);
    return this.add({ ...node, op: "AddV2", attrs: NO_ATTRS }, terms.reverse())[0];
  }

  private varies({ storage }: Tensor): boolean {
    return storage instanceof SymbolicStorage && storage.trace === (this.tracer as unknown);
  }

  private readsRow({ op }: Node, [table, index, axis]: readonly Tensor[]): boolean {
    if (op !== "GatherV2" || index.storage !== this.turn.storage || this.varies(table))
      return false;
    const isFirstAxis = Number(knownElements(axis)?.[0]) === 0;
    return isFirstAxis && table.rank > 0 && sameSize(table.shape[0], this.count);
  }

  private noteRows({ storage }: Tensor, compute: Rows): void {
    let whole: Tensor | undefined;
    this.rows.set(storage, () => {
      whole ??= compute();
      return whole;
    });
  }
}

/**
 * What is hoisted goes to the active tape or tracer. Undefined unless the count and all shapes are
 * known, and the states keep theirs. Use inside `tidy`.
 */
export function traceLoopBody(
  given: readonly Tensor[],
  attrs: LoopAttrs,
  newTracer: () => BodyTracer,
): TracedLoop | undefined {
  const inputs = given.map((input) => input.share());
  const outer = loopInputsOf(inputs, attrs);
  const host = elementsOrSizes(outer.count);
  if (!host || !inputs.every(hasShape)) return undefined;
  const count = asAxisSize(numbersOf({ dtype: "int32", host })[0]);
  const tracer = newTracer();
  try {
    const body = new Body(tracer, count);
    const states = new Map(outer.states.map((state) => [tracer.input(state.spec), state]));
    const rows = outer.sequences.map((sequence) => body.rowOf(sequence));
    const values = [body.turn, ...states.keys(), ...rows, ...outer.invariants];
    for (const node of attrs.body.nodes) {
      const args = node.inputs.map((id) => values[id]);
      for (const [port, y] of body.add(node, args).entries()) values[node.outputs[port]] = y;
    }
    const results = attrs.body.outputs.map((id) => body.inside(values[id]));
    const keepsShape = ({ shape }: Tensor, at: number): boolean =>
      sameShape(shape, results[at].shape);
    if (!results.every(hasShape) || !outer.states.every(keepsShape)) return undefined;

    // As results, the stand-ins show where they lie among the captures.
    const groups = [new Map([[body.turn, outer.count]]), states, body.sequences, body.invariants];
    const { graph, captures } = tracer.finish([
      ...results,
      ...groups.flatMap((g) => [...g.keys()]),
    ]);
    const places = graph.outputs.slice(results.length);
    const captured = graph.inputs.flatMap((_, id) => (places.includes(id) ? [] : [id]));
    const passed = (args: Iterable<Tensor>, ids: number[]): Parameter<Tensor>[] =>
      Array.from(args, (arg) => ({
        id: ids.shift() as number,
        dtype: arg.dtype,
        arg: arg.share(),
      }));
    const [[first], carried, sequences, followed] = groups.map((g) => passed(g.values(), places));
    const invariants = [...followed, ...passed(captures, captured)];
    const call = loopCall(
      { ...graph, name: attrs.body.name, outputs: graph.outputs.slice(0, results.length) },
      { count: first, states: carried, sequences, invariants },
      {
        ...attrs,
        output_shapes: results.map(({ shape }, at) =>
          at < states.size ? shape : [count, ...shape],
        ),
      },
    );
    return { ...call, count };
  } finally {
    tracer.close(true);
  }
}
