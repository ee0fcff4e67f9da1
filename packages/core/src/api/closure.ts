/** Turns JavaScript closures into the functions of an If or a While. Use inside `tidy`. */
import { activeInterceptor, applyOp, type Interceptor, withInterceptor } from "../dispatch.ts";
import { unsupported } from "../errors.ts";
import type { Graph, ValueType } from "../graph/graph.ts";
import { interpret } from "../graph/interpreter.ts";
import { type Traced, trace } from "../graph/tracer.ts";
import { dispose, keep } from "../lifetime.ts";
import type { Spec } from "../shape.ts";
import { isSymbolic } from "../symbolic.ts";
import type { Tensor } from "../tensor.ts";
import { Variable } from "../variable.ts";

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
 * Stands between a closure and its tracer when a tape encloses both. The tracer would compile
 * constants in, out of the tape's sight, so those that the tape follows are handed over as
 * variables, which it captures.
 */
function underTape(tape: Interceptor, constants: Map<Variable, Tensor>): Interceptor {
  const tracer = activeInterceptor();
  const capture = (input: Tensor): Tensor => {
    if (input instanceof Variable || isSymbolic(input) || !tape.follows?.(input)) return input;
    const standIn = new Variable(input, {});
    constants.set(standIn, keep(input.share()));
    return standIn;
  };
  return {
    apply: (op, inputs, attrs) =>
      withInterceptor(tracer, () => applyOp(op, inputs.map(capture), attrs)),
    follows: (tensor) => tape.follows?.(tensor) ?? false,
    recordCustom: () =>
      unsupported(
        "customGrad cannot be differentiated inside a branch or loop that traced data decides.",
      ),
  };
}

export function traceClosure(
  parameters: readonly Tensor[],
  body: (parameters: Tensor[]) => readonly Tensor[],
): Closure {
  const outer = activeInterceptor();
  const constants = new Map<Variable, Tensor>();
  const types = parameters.map(({ spec }) => typeOf(spec));
  try {
    const traced = trace(
      types,
      (inputs) =>
        outer?.follows
          ? withInterceptor(underTape(outer, constants), () =>
              body(inputs).map((result) => applyOp("Identity", [result])[0]),
            )
          : body(inputs),
      OPTIONS,
    );
    const captures = traced.captures.map((item) =>
      item instanceof Variable ? (constants.get(item)?.share() ?? item) : item.share(),
    );
    traced.dispose();
    return { ...traced, captures };
  } finally {
    dispose([...constants]);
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
