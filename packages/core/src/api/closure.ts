/** Turns JavaScript closures into the functions of an If or a While. Use inside `tidy`. */
import {
  activeInterceptor,
  applyOp,
  type Interceptor,
  withInterceptor,
} from "../dispatch/dispatch.ts";
import { activeTrace, SymbolicStorage } from "../dispatch/symbolic.ts";
import { Variable } from "../dispatch/variable.ts";
import { interpret } from "../graph/interpreter.ts";
import type { Graph, ValueType } from "../registry/graph.ts";
import { identityKey } from "../registry/keys.ts";
import { TfnError } from "../support/errors.ts";
import { dispose, keep } from "../tensor/lifetime.ts";
import type { Spec } from "../tensor/shape.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { type Traced, trace } from "../trace/tracer.ts";

export interface Closure extends Pick<Traced, "graph" | "resultSpecs" | "writes"> {
  /** What the graph takes after its parameters. */
  readonly captures: readonly Tensor[];
}

export const typeOf = ({ dtype, shape, ranked }: Spec): ValueType => ({
  dtype,
  shape: ranked ? shape : null,
});

const OPTIONS = { name: "closure", keepStopGradient: true };

/**
 * Stands between a closure and its tracer when a tape encloses both. The tracer compiles constants
 * in, and merges values that share elements, and the tape would lose sight of either. So whatever
 * the tape follows is handed over as a variable, which is always captured as itself.
 */
function underTape(tape: Interceptor, originals: Map<Variable, Tensor>): Interceptor {
  const tracer = activeInterceptor();
  const ownTrace: unknown = activeTrace();
  const standIns = new Map<string, Variable>();
  const capture = (input: Tensor): Tensor => {
    const { id, storage } = input;
    const isOwn = storage instanceof SymbolicStorage && storage.trace === ownTrace;
    if (input instanceof Variable || isOwn || !tape.follows?.(input)) return input;
    // Readings of one variable have one id, whatever was assigned in between.
    const key = id + identityKey(storage);
    let standIn = standIns.get(key);
    if (!standIn) {
      standIn = new Variable(input, {});
      standIns.set(key, standIn);
      originals.set(standIn, keep(input.share()));
    }
    return standIn;
  };
  return {
    apply: (op, inputs, attrs) =>
      withInterceptor(tracer, () => applyOp(op, inputs.map(capture), attrs)),
    follows: (tensor) => tape.follows?.(tensor) ?? false,
    recordCustom() {
      throw new TfnError(
        "TRACING",
        "customGrad cannot be differentiated inside a branch or loop that traced data decides.",
      );
    },
  };
}

export function traceClosure(
  parameters: readonly Pick<Tensor, "spec">[],
  body: (parameters: Tensor[]) => readonly Tensor[],
): Closure {
  const outer = activeInterceptor();
  const originals = new Map<Variable, Tensor>();
  const types = parameters.map(({ spec }) => typeOf(spec));
  try {
    const traced = trace(
      types,
      (inputs) =>
        outer?.follows
          ? withInterceptor(underTape(outer, originals), () =>
              body(inputs).map((result) => applyOp("Identity", [result])[0]),
            )
          : body(inputs),
      OPTIONS,
    );
    const captures = traced.captures.map((item) =>
      item instanceof Variable ? (originals.get(item)?.share() ?? item) : item.share(),
    );
    traced.dispose();
    return { ...traced, captures };
  } finally {
    dispose([...originals]);
  }
}

/** Everything outside that any of the closures reads or writes. */
export const surroundingsOf = (closures: readonly Closure[]): Tensor[] => [
  ...new Set(closures.flatMap(({ captures, writes }) => [...captures, ...writes])),
];

/**
 * The closure as a function of its parameters and then `surroundings`. After its results it
 * gives what it leaves in each of `reported`, which are among the surroundings.
 */
export function close(
  { graph, captures, writes }: Closure,
  surroundings: readonly Tensor[],
  reported: readonly Tensor[],
): Graph {
  const parameters = graph.inputs.slice(0, graph.inputs.length - captures.length);
  const types = surroundings.map(({ spec }) => typeOf(spec));
  const body = (inputs: Tensor[]): Tensor[] => {
    const current = new Map(
      surroundings.map((item, index) => [item, inputs[parameters.length + index]]),
    );
    const now = (item: Tensor): Tensor => current.get(item) as Tensor;
    const results = interpret(graph, [...inputs.slice(0, parameters.length), ...captures.map(now)]);
    results
      .splice(results.length - writes.length)
      .forEach((value, index) => void current.set(writes[index], value));
    return [...results, ...reported.map(now)];
  };
  return trace([...parameters, ...types], body, OPTIONS).graph;
}
