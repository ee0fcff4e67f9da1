/** Reverse-mode differentiation. It knows no op's gradient: the table is handed in. */

import { DECOMPOSITIONS } from "../decompositions/index.ts";
import {
  activeInterceptor,
  applyOp,
  type Interceptor,
  NO_ATTRS,
  withInterceptor,
} from "../dispatch/dispatch.ts";
import { op as run } from "../dispatch/execute-op.ts";
import { runImplementation } from "../dispatch/implementation.ts";
import { activeTrace, checkCallOn } from "../dispatch/symbolic.ts";
import { Variable } from "../dispatch/variable.ts";
import { bindAttrs } from "../registry/bind.ts";
import { COUNTED_LOOP, type LoopAttrs } from "../registry/counted-loop.ts";
import { isControlFlow } from "../registry/effects.ts";
import { opDefOf } from "../registry/lookup.ts";
import type { Attrs } from "../registry/op-def.ts";
import { hasTrait } from "../registry/traits.ts";
import { sameSize } from "../sizes/arithmetic.ts";
import { unwatched } from "../sizes/reading.ts";
import { atOnce, type Work } from "../support/breathing.ts";
import { blame, TfnError } from "../support/errors.ts";
import { keep, tidy } from "../tensor/lifetime.ts";
import { sameShape } from "../tensor/shape.ts";
import { Tensor, viewOf } from "../tensor/tensor.ts";
import { isStructural, unfold } from "../trace/structure.ts";
import {
  type Gradient,
  type GradientTable,
  isDifferentiable,
  type Saves,
  type Step,
} from "./gradient.ts";

interface Entry {
  readonly op: string;
  /** Undefined where this is no op of the registry's. */
  readonly attrs: Attrs | undefined;
  readonly gradient: Gradient | undefined;
  readonly inputs: readonly Tensor[];
  readonly outputs: readonly Tensor[];
  readonly needs: readonly boolean[];
}

/** A handle of the tape's own. Unless `isRead`, it is disposed, and tells only its id and shape. */
function hold(tensor: Tensor, isRead: boolean): Tensor {
  const held = keep(tensor.share());
  if (!isRead && isDifferentiable(held.dtype)) held.dispose();
  return held;
}

function readsInput(saves: Saves, index: number, needs: readonly boolean[]): boolean {
  if (typeof saves !== "string") return saves.includes(index);
  if (saves === "others") return needs.some((isNeeded, other) => isNeeded && other !== index);
  return saves === "inputs" || saves === "all";
}

function release({ inputs, outputs }: Entry): void {
  for (const input of inputs) input.dispose();
  for (const output of outputs) output.dispose();
}

/** Undoes broadcasting: sums `dy` down to the shape of `x`. */
export function sumTo(dy: Tensor, { shape }: Tensor): Tensor {
  if (sameShape(dy.shape, shape)) return dy;
  const extra = dy.rank - shape.length;
  const axes = dy.shape.flatMap((size, axis) =>
    axis < extra || !sameSize(size, shape[axis - extra]) ? [axis] : [],
  );
  const sum = axes.every((axis) => dy.shape[axis] === 1) ? dy : run("Sum", [dy, axes]);
  return sameShape(sum.shape, shape) ? sum : run("Reshape", [sum, shape]);
}

export const zerosFor = ({ shape, dtype }: Tensor): Tensor => run("Fill", [shape, 0], { T: dtype });

export function checkShapeKnown({ spec: { size } }: Tensor): void {
  if (size !== -1) return;
  throw new TfnError(
    "TRACING",
    "Under jit a gradient needs shapes that are known while tracing, but here one depends on data. " +
      "Mask with `where` instead of selecting, or do without `jit`.",
  );
}

/** The gradient by each input that needs one. */
function differentiate(
  entry: Entry,
  dys: Step["dys"],
  table: GradientTable,
): (Tensor | undefined)[] {
  const { op, attrs, gradient, inputs, outputs, needs } = entry;
  if (!gradient) {
    throw new TfnError(
      "NO_GRADIENT",
      "this op has no gradient. Wrap its inputs in `stopGradient`, or the op in `customGrad`.",
    );
  }
  [...inputs.filter((_, index) => needs[index]), outputs[0]].forEach(checkShapeKnown);
  const step: Step = {
    op,
    inputs,
    outputs,
    needs,
    dys,
    table,
    y: outputs[0],
    get attrs() {
      return attrs
        ? bindAttrs(
            opDefOf(op),
            inputs.map(({ dtype }) => dtype),
            attrs,
          )
        : NO_ATTRS;
    },
  };
  const dy = dys[0] ?? (isDifferentiable(step.y.dtype) ? zerosFor(step.y) : step.y);
  const given = gradient.backward(dy, inputs, step as never);
  const partials = given instanceof Tensor ? [given] : given;
  return inputs.map((input, index) => {
    if (!needs[index]) return undefined;
    const partial = partials[index];
    if (partial === undefined) {
      const name = opDefOf(op).inputs[index]?.name ?? index;
      throw new TfnError(
        "NO_GRADIENT",
        `there is no gradient by its input ${name}. Wrap that in \`stopGradient\`.`,
      );
    }
    const dx = typeof partial === "function" ? partial() : partial;
    return dx ? sumTo(dx, input).share() : undefined;
  });
}

function canUnfold(op: string, inputs: readonly Tensor[], attrs: Attrs): boolean {
  const trace = activeTrace();
  if (trace) return isStructural(op) && trace.canUnfold(op, inputs, attrs);
  if (isControlFlow(op)) return true;
  // A list or an array that libtensorflow made is closed to us.
  return (
    (isStructural(op) || hasTrait(op, "tensorArray")) &&
    !inputs.some(
      ({ dtype, storage }) => (dtype === "variant" || dtype === "resource") && !storage.host,
    )
  );
}

/** Sums of gradients, by the id of the value that they are for. It owns them. */
class Sums extends Map<number, Tensor> {
  add(id: number, term: Tensor): void {
    const before = this.get(id);
    this.set(id, keep(before ? applyOp("AddV2", [before, term])[0] : term.share()));
    before?.dispose();
  }

  [Symbol.dispose](): void {
    for (const sum of this.values()) sum.dispose();
  }
}

/** Records the ops that depend on watched values, and then runs their gradients in reverse, once. */
export class Tape implements Interceptor, Disposable {
  /** The trainable variables that were used, if the tape was told to find them. */
  readonly variables = new Set<Variable>();
  private readonly outer = activeInterceptor();
  private readonly table: GradientTable;
  private readonly findsVariables: boolean;
  private readonly tracked = new Set<number>();
  private readonly entries: Entry[] = [];

  constructor(table: GradientTable, findsVariables = false) {
    this.table = table;
    this.findsVariables = findsVariables;
  }

  watch({ id }: Tensor): void {
    this.tracked.add(id);
  }

  /** In every tape, since an op that this one unfolds never reaches the others. */
  private watchList(list: Tensor): void {
    this.watch(list);
    if (this.outer instanceof Tape) this.outer.watchList(list);
  }

  follows(tensor: Tensor): boolean {
    return this.tracked.has(tensor.id) || (this.outer?.follows?.(tensor) ?? false);
  }

  notice(variable: Variable): void {
    if (this.findsVariables && variable.trainable && isDifferentiable(variable.dtype)) {
      this.variables.add(variable);
      this.watch(variable);
    }
    this.outer?.notice?.(variable);
  }

  apply(op: string, inputs: readonly Tensor[], attrs: Attrs): Tensor[] {
    for (const input of inputs) if (input instanceof Variable) this.notice(input);
    const isTracked = inputs.some(({ id }) => this.tracked.has(id));
    if (op === COUNTED_LOOP) return this.applyLoop(inputs, attrs as LoopAttrs, isTracked);
    const unfolded = canUnfold(op, inputs, attrs) && unfold(op, inputs, attrs);
    if (unfolded) {
      // Its elements are followed by their own ids. Following the list as well makes it an error,
      // not a zero gradient, if it goes on to an op that cannot be unfolded.
      for (const output of unfolded)
        if (output.dtype === "variant" && inputs.some((input) => this.follows(input)))
          this.watchList(output);
      return unfolded;
    }
    const gradient = this.table.get(op);
    const decomposition = isTracked && gradient === undefined && DECOMPOSITIONS.get(op);
    if (decomposition) {
      const call = checkCallOn(op, inputs, attrs);
      if (decomposition.supports?.(call.attrs) ?? true)
        return runImplementation(decomposition, inputs, call);
    }
    const outputs = withInterceptor(this.outer, () => applyOp(op, inputs, attrs));
    if (!isTracked) return outputs;
    // An op that hands a value on gives it the same id, and here it has to be a new value.
    outputs.forEach((output, port) => {
      const isOld = ({ id }: Tensor): boolean => id === output.id;
      if (!this.tracked.has(output.id) && outputs.findIndex(isOld) === port && !inputs.some(isOld))
        return;
      outputs[port] = viewOf(output);
      output.dispose();
    });
    if (gradient !== null) this.record(op, attrs, gradient, inputs, outputs);
    return outputs;
  }

  recordCustom(gradient: Gradient, inputs: readonly Tensor[], output: Tensor): void {
    this.record("customGrad", undefined, gradient, inputs, [output]);
    this.outer?.recordCustom?.(gradient, inputs, output);
  }

  private applyLoop(given: readonly Tensor[], declared: LoopAttrs, isTracked: boolean): Tensor[] {
    const gradient = this.table.get(COUNTED_LOOP) ?? undefined;
    return tidy(() => {
      const widened = isTracked ? gradient?.widen?.(given, declared) : undefined;
      const { inputs, attrs } = widened ?? { inputs: given, attrs: declared };
      const outputs = withInterceptor(this.outer, () => applyOp(COUNTED_LOOP, inputs, attrs));
      this.record(COUNTED_LOOP, attrs, gradient, inputs, outputs);
      return outputs.slice(0, declared.Tout.length);
    });
  }

  private record(
    op: string,
    attrs: Attrs | undefined,
    gradient: Gradient | undefined,
    inputs: readonly Tensor[],
    outputs: readonly Tensor[],
  ): void {
    const needs = inputs.map(({ id }) => this.tracked.has(id));
    const carriers = outputs.filter(({ dtype }) => isDifferentiable(dtype) || dtype === "variant");
    if (carriers.length === 0 || !needs.includes(true)) return;
    for (const output of carriers) this.watch(output);
    const saves = gradient?.saves ?? "nothing";
    this.entries.push({
      op,
      attrs,
      gradient,
      needs,
      inputs: inputs.map((input, index) => hold(input, readsInput(saves, index, needs))),
      outputs: outputs.map((output) => hold(output, saves === "outputs" || saves === "all")),
    });
  }

  /** The gradient by each source of the sum of `targets` times `seeds`; undefined where none arrives. */
  gradients(
    targets: readonly Tensor[],
    seeds: readonly (Tensor | undefined)[],
    sources: readonly Tensor[],
  ): (Tensor | undefined)[] {
    return atOnce(this.gradientsInSteps(targets, seeds, sources));
  }

  *gradientsInSteps(
    targets: readonly Tensor[],
    seeds: readonly (Tensor | undefined)[],
    sources: readonly Tensor[],
  ): Work<(Tensor | undefined)[]> {
    using sums = new Sums();
    seeds.forEach((seed, index) => {
      if (seed && this.tracked.has(targets[index].id)) sums.add(targets[index].id, seed);
    });
    for (let entry = this.entries.pop(); entry; entry = this.entries.pop()) {
      const { op, inputs, outputs } = entry;
      const dys = outputs.map(({ id }) => sums.get(id));
      try {
        if (!dys.some(Boolean)) continue;
        tidy(() => {
          unwatched(() => differentiate(entry, dys, this.table)).forEach(
            (dx, index) => void (dx && sums.add(inputs[index].id, dx)),
          );
        });
      } catch (error) {
        throw blame(op, error);
      } finally {
        for (const dy of dys) dy?.dispose();
        release(entry);
      }
      yield;
    }
    return sources.map(({ id }) => sums.get(id)?.share());
  }

  [Symbol.dispose](): void {
    this.entries.splice(0).forEach(release);
  }
}

/** The same value under a new id, so that a tape can tell this use of it from any other. */
export function alias(x: Tensor): Tensor {
  if (!activeInterceptor()) return viewOf(x);
  const [same] = applyOp("Identity", [x]);
  if (same.id !== x.id) return same;
  using stale = same;
  return viewOf(stale);
}

/**
 * Runs `body` on stand-ins for `inputs`, and pulls `dys` back from its results to those inputs
 * that `needs` marks. Must be called inside `tidy`.
 */
export function pullBack(
  table: GradientTable,
  body: (inputs: Tensor[]) => readonly Tensor[],
  inputs: readonly Tensor[],
  needs: readonly boolean[],
  dys: readonly (Tensor | undefined)[],
): (Tensor | null)[] {
  using tape = new Tape(table);
  const sources = inputs.map((input, index) => (needs[index] ? alias(input) : input));
  sources.forEach((source, index) => void (needs[index] && tape.watch(source)));
  const results = tidy(() => withInterceptor(tape, () => body(sources)));
  return tape.gradients(results, dys.slice(0, results.length), sources).map((dx) => dx ?? null);
}
