/** Compiles in the constants that a trace had to capture, because they could only be read by waiting. */
import { type Backend, type Executable, withBackend } from "../dispatch/backend.ts";
import { interpret } from "../graph/interpreter.ts";
import { type Tensor, whenReadable } from "../tensor/tensor.ts";
import { type Traced, trace } from "./tracer.ts";

/**
 * For a trace that froze its variables. The result takes the graph's inputs, which must stay alive
 * until a run has settled. A synchronous call cannot wait, so for it the constants remain inputs.
 */
export function compileWithLateConstants(
  backend: Backend,
  { graph, captures }: Traced,
): Executable {
  const plain = backend.compile(graph);
  const late = captures.filter(({ storage }) => !storage.isReadable);
  if (late.length === 0) return plain;
  const firstCapture = graph.inputs.length - captures.length;
  const bind = (parameters: Tensor[]): Tensor[] =>
    interpret(
      graph,
      parameters.map((parameter, at) => {
        const capture = captures[at - firstCapture];
        return late.includes(capture) ? capture : parameter;
      }),
    );
  let bound: Executable | undefined;
  return {
    runSync: (inputs) => plain.runSync(inputs),
    async run(inputs, signal, usage) {
      await whenReadable(late);
      bound ??= withBackend(backend, () => backend.compile(trace(graph.inputs, bind).graph));
      return bound.run(inputs, signal, usage);
    },
    dispose() {
      plain.dispose();
      bound?.dispose();
    },
  };
}
