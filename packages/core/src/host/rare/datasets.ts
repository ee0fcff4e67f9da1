/**
 * The part of tf.data that a signature can hold: pipelines over its own tensors, which it reduces or
 * loops over. Nothing here reads a file, shuffles or runs ahead.
 */

import { op } from "../../dispatch/execute-op.ts";
import {
  type Implementation,
  type Implementations,
  implement,
} from "../../dispatch/implementation.ts";
import { interpret } from "../../graph/interpreter.ts";
import { groupByArg } from "../../registry/bind.ts";
import type { Graph } from "../../registry/graph.ts";
import type { Attrs } from "../../registry/op-def.ts";
import { type Call, checkRank, forOps } from "../../rules/rule.ts";
import { invalid } from "../../support/errors.ts";
import type { DType } from "../../tensor/dtype.ts";
import type { HostObject } from "../../tensor/host-tensor.ts";
import { dispose, tidy } from "../../tensor/lifetime.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { checkCount, elementsIn, integers, numbersIn, range } from "../elements.ts";
import { handleOf, hold, objectIn } from "../state/handle.ts";
import { unstack } from "../state/list.ts";

/** One pass over a dataset. It lives in the `tidy` of the op that makes the pass. */
interface Elements {
  /** Infinite for a dataset that repeats for ever. */
  readonly length: number;
  /** New handles on an element's components. */
  at(index: number): Tensor[];
}

/** Takes the op's inputs, a list for each of its arguments. */
type Open = (args: Tensor[][], attrs: Attrs) => Elements;

/** A recipe: its functions run when something consumes it, and again each time. */
class Dataset implements HostObject {
  static readonly noun = "a dataset";
  readonly open: () => Elements;
  private readonly held: Tensor[];

  constructor(open: Open, inputs: readonly Tensor[], { def, attrs }: Call) {
    this.held = inputs.map(hold);
    this.open = () => open(groupByArg(def.inputs, attrs, this.held), attrs);
  }

  dispose(): void {
    dispose(this.held);
  }
}

const dataset = (open: Open): Implementation =>
  implement((inputs, call: Call) => [handleOf("variant", new Dataset(open, inputs, call))]);

const opened = (handle: Tensor): Elements => objectIn(handle, Dataset).open();

/** An op whose first argument is another dataset. */
const stage = (
  open: (from: Elements, args: Tensor[][], attrs: Attrs) => Elements,
): Implementation => dataset(([[handle], ...args], attrs) => open(opened(handle), args, attrs));

const shared = (components: readonly Tensor[]): Tensor[] => components.map((x) => x.share());

const listed = (elements: readonly Tensor[][]): Elements => ({
  length: checkCount(elements.length),
  at: (index) => shared(elements[index]),
});

function scalarIn(name: string, x: Tensor): number {
  checkRank(name, x, 0);
  return numbersIn(x)[0];
}

/** Where a negative count means all. */
function countIn(x: Tensor): number {
  const count = scalarIn("count", x);
  return count < 0 ? Infinity : count;
}

const call = (f: unknown, ...args: Tensor[][]): Tensor[] =>
  tidy(() => interpret(f as Graph, args.flat()));

function holds(predicate: unknown, element: Tensor[], captured: Tensor[]): boolean {
  const results = call(predicate, element, captured);
  if (`${results.map(({ spec }) => spec.key)}` !== "bool[]")
    invalid("the predicate must give one bool.");
  return elementsIn(results[0])[0] !== 0;
}

function rowsOf(components: readonly Tensor[]): number {
  const [rows = 0, ...others] = components.map((x) => checkRank("a component", x, 1, Infinity)[0]);
  return others.every((other) => other === rows)
    ? rows
    : invalid(`the components have [${rows},${others}] rows.`);
}

const everyOf = ({ length, at }: Elements): Tensor[][] => range(length).map(at);

/** Hands each element, with the state, to `f`, whose first results are the next state. */
function fold(from: Elements, [initial, captured]: Tensor[][], f: unknown) {
  let state = shared(initial);
  const outputs = range(from.length).map((index) => {
    const before = state;
    const results = tidy(() => call(f, before, from.at(index), captured));
    state = results.splice(0, initial.length);
    dispose(before);
    return results;
  });
  return { state, outputs };
}

const batch = stage((from, [[sizeInput], ...rest]) => {
  const size = scalarIn("batch_size", sizeInput);
  if (size < 1) invalid(`batch_size is ${size}, but must be at least 1.`);
  const dropsRest = scalarIn("drop_remainder", rest[rest.length - 1][0]);
  return {
    length: (dropsRest ? Math.floor : Math.ceil)(from.length / size),
    at: (index) =>
      tidy(() => {
        const count = Math.min(size, from.length - index * size);
        const rows = range(count).map((row) => from.at(index * size + row));
        return rows[0].map((_, part) => op("Pack", [rows.map((row) => row[part])]));
      }),
  };
});

const consumer = (run: (from: Elements, args: Tensor[][], attrs: Attrs) => Tensor[]) =>
  implement((inputs, { def, attrs }: Call) => {
    const results = run(opened(inputs[0]), groupByArg(def.inputs, attrs, inputs).slice(1), attrs);
    const [got, wanted] = [results.map(({ dtype }) => dtype), attrs.output_types as DType[]];
    return `${got}` === `${wanted}` ? results : invalid(`the result is (${got}), not (${wanted}).`);
  });

export const datasetKernels: Implementations = {
  TensorDataset: dataset(([components]) => listed([components])),
  TensorSliceDataset: dataset(([components]) => ({
    length: rowsOf(components),
    at: (index) => components.map((x) => op("GatherV2", [x, index, 0])),
  })),
  RangeDataset: dataset((args, { output_types }) => {
    const [start, stop, step] = args.map(([x]) => scalarIn("a bound", x));
    if (step === 0) invalid("step must not be 0.");
    const [DstT] = output_types as DType[];
    return {
      length: Math.max(Math.ceil((stop - start) / step), 0),
      at: (index) => [tidy(() => op("Cast", [integers(start + index * step)], { DstT }))],
    };
  }),
  ZipDataset: dataset(([handles]) => {
    const sources = handles.map(opened);
    return {
      length: Math.min(...sources.map(({ length }) => length)),
      at: (index) => sources.flatMap(({ at }) => at(index)),
    };
  }),
  ConcatenateDataset: stage((first, [[handle]]) => {
    const second = opened(handle);
    return {
      length: first.length + second.length,
      at: (index) => (index < first.length ? first.at(index) : second.at(index - first.length)),
    };
  }),
  ...forOps(
    "PrefetchDataset OptionsDataset RewriteDataset",
    stage((from) => from),
  ),
  ...forOps(
    "MapDataset ParallelMapDataset ParallelMapDatasetV2",
    stage(({ length, at }, [captured], { f }) => ({
      length,
      at: (index) => tidy(() => call(f, at(index), captured)),
    })),
  ),
  ...forOps("BatchDatasetV2 ParallelBatchDataset", batch),
  TakeDataset: stage(({ length, at }, [[count]]) => ({
    length: Math.min(length, countIn(count)),
    at,
  })),
  SkipDataset: stage(({ length, at }, [[count]]) => {
    const skipped = countIn(count);
    return { length: skipped < length ? length - skipped : 0, at: (index) => at(index + skipped) };
  }),
  RepeatDataset: stage(({ length, at }, [[count]]) => ({
    length: length * countIn(count) || 0,
    at: (index) => at(index % length),
  })),
  FilterDataset: stage((from, [captured], { predicate }) =>
    listed(everyOf(from).filter((element) => holds(predicate, element, captured))),
  ),
  TakeWhileDataset: stage((from, [captured], { predicate }) => {
    const taken: Tensor[][] = [];
    while (checkCount(taken.length) < from.length) {
      const element = from.at(taken.length);
      if (!holds(predicate, element, captured)) break;
      taken.push(element);
    }
    return listed(taken);
  }),
  UnbatchDataset: stage((from) =>
    listed(
      everyOf(from).flatMap((components) => {
        const rows = range(rowsOf(components));
        const columns = components.map(unstack);
        return rows.map((row) => columns.map((column) => column[row]));
      }),
    ),
  ),
  FlatMapDataset: stage((from, [captured], { f }) =>
    listed(
      everyOf(from).flatMap((element) =>
        call(f, element, captured).flatMap((inner) => everyOf(opened(inner))),
      ),
    ),
  ),
  ScanDataset: stage((from, args, { f }) => listed(fold(from, args, f).outputs)),
  ReduceDataset: consumer((from, args, { f }) => fold(from, args, f).state),
  DatasetToSingleElement: consumer(({ length, at }) =>
    length === 1 ? at(0) : invalid(`the dataset has ${length} elements, not 1.`),
  ),
};
