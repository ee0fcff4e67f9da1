/** Traces a function into a graph that serves any size. */
import { executeOp, scalar, type Tensor } from "@tfn/core";
import {
  callUserCode,
  type ExampleTrace,
  expandLoops,
  type Graph,
  isFree,
  op,
  specOf,
  type Traced,
  trace,
  tracesOnExamples,
  type ValueType,
  viewOf,
} from "@tfn/core/internal";
import { agreedShape, BATCHES, mergeGraphs, refuse, transposed } from "./batch-merging.ts";

export type Body = (inputs: Tensor[]) => readonly Tensor[];
export type Trace = Omit<Traced, "graph"> & { readonly graph: Graph };

const OPTIONS = { name: "forward", keepStopGradient: true };
/** A size may equal one of the function's constants by chance, but hardly in more examples than this. */
const MOST_EXAMPLES = 3;

const withPlainLoops = (traced: Traced): Trace => ({ ...traced, graph: expandLoops(traced.graph) });

/** For a body that never reads a shape, such as an imported graph. */
export const traceAsDeclared = (inputs: readonly ValueType[], body: Body): Trace =>
  withPlainLoops(trace(inputs, body, { ...OPTIONS, keepDynamic: true }));

const withDeclaredResults = (example: ExampleTrace): Trace => ({
  ...withPlainLoops(example.traced),
  resultSpecs: example.traced.resultSpecs.map(({ dtype, shape, ranked }) =>
    specOf(dtype, ranked ? example.declared(shape) : null),
  ),
});

/** Undefined if the function holds on to its example's sizes. */
function traceOnSymbols(inputs: readonly ValueType[], body: Body): Trace | undefined {
  let count = 0;
  for (const example of tracesOnExamples(inputs, body, OPTIONS)) {
    if (example.servesAnySize) return withDeclaredResults(example);
    example.traced.dispose();
    if (++count === MOST_EXAMPLES) break;
  }
  return undefined;
}

/** For a function that compares its inputs' sizes with `===`: each free axis has one size in all of them. */
const withEqualAxes =
  (body: Body): Body =>
  (inputs) => {
    const firsts: number[] = [];
    const joined = (size: number, axis: number): number => {
      if (!isFree(size)) return size;
      firsts[axis] ??= size;
      if (firsts[axis] === size) return size;
      const isEqual = op("Equal", [scalar(size, "int32"), firsts[axis]]);
      executeOp("Assert", [isEqual, [`The inputs must have the same size along axis ${axis}.`]]);
      return firsts[axis];
    };
    return body(inputs.map((x) => viewOf(x, specOf(x.dtype, x.shape.map(joined)))));
  };

function traceWithFreeAxes(inputs: readonly ValueType[], body: Body): Trace | undefined {
  try {
    const traced = traceOnSymbols(inputs, body);
    if (traced || inputs.length < 2) return traced;
  } catch (error) {
    if (inputs.length < 2) throw error;
  }
  return traceOnSymbols(inputs, withEqualAxes(body));
}

function traceOnBatches(inputs: readonly ValueType[], body: Body, batched: number[]): Trace {
  const traces: Trace[] = [];
  try {
    for (const batch of BATCHES) {
      const types = inputs.map(({ dtype, shape }, index) => ({
        dtype,
        shape: shape && batched.includes(index) ? shape.with(0, batch) : shape,
      }));
      traces.push(traceWithFreeAxes(types, body) ?? refuse("what it does"));
    }
    const sources = traces.map(({ captures }) => captures.map(({ storage }) => storage));
    if (!transposed(sources).every((same) => new Set(same).size === 1))
      refuse("the set of its variables");
    const graph = mergeGraphs(
      traces.map((each) => each.graph),
      batched,
    );
    const resultSpecs = transposed(traces.map((each) => each.resultSpecs)).map((specs) =>
      specOf(
        specs[0].dtype,
        agreedShape(specs.map(({ ranked, shape }) => (ranked ? shape : null))),
      ),
    );
    return { ...(traces.shift() as Trace), graph, resultSpecs };
  } finally {
    for (const unused of traces) unused.dispose();
  }
}

export function traceForAnySize(inputs: readonly ValueType[], body: Body): Trace {
  const whole: Body = (values) => callUserCode(body, values);
  const batched = inputs.flatMap(({ shape }, index) => (shape?.[0] === -1 ? [index] : []));
  try {
    const traced = traceWithFreeAxes(inputs, whole);
    if (traced) return traced;
  } catch (error) {
    if (batched.length === 0) throw error;
  }
  return batched.length > 0 ? traceOnBatches(inputs, whole, batched) : refuse("what it does");
}
