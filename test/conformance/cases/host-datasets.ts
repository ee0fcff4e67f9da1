/** tf.data pipelines over tensors. */
import { executeOp, type OpAttrs, type Tensor, tensor } from "@tfn/core";
import { type Graph, op, trace } from "@tfn/core/internal";
import type { AnyCase } from "../case.ts";
import { INVALID, program } from "./host/helpers.ts";

const FLOATS = { output_types: ["float32"], output_shapes: [null] };

const functionOf = (count: number, body: (...inputs: Tensor[]) => Tensor[]): Graph =>
  trace(Array(count).fill({ dtype: "float32", shape: null }), (inputs) => body(...inputs), {
    keepDynamic: true,
  }).graph;

const slices = (x: Tensor) => op("TensorSliceDataset", [[x]], { output_shapes: [null] });
const stage = (name: string, inputs: unknown[], attrs: OpAttrs = {}) =>
  op(name, inputs as Tensor[], { ...FLOATS, ...attrs });
const flat = (x: Tensor) => op("Reshape", [x, [-1]]);

/** A digest that depends on the elements' order, their sizes and their values. */
const digestOf = (dataset: Tensor) =>
  executeOp("ReduceDataset", [dataset, [tensor(0)], []], {
    ...FLOATS,
    f: functionOf(2, (state, next) => [
      op("AddV2", [op("Mul", [state, -0.75]), op("Sum", [flat(op("AddV2", [next, 5])), 0])]),
    ]),
  });

const scale = () => ({ f: functionOf(2, (x, factor) => [op("Mul", [x, factor])]) });
const isSmall = () => ({
  predicate: functionOf(1, (x) => [op("Less", [op("Max", [flat(x), 0]), 2.5])]),
});

const PIPELINES: Record<string, (rows: Tensor, x: Tensor) => Tensor> = {
  TensorSliceDataset: (rows) => rows,
  TensorDataset: (_, x) => op("TensorDataset", [[x]], { output_shapes: [null] }),
  MapDataset: (rows, x) => stage("MapDataset", [rows, [x]], scale()),
  ParallelMapDataset: (rows, x) => stage("ParallelMapDataset", [rows, [x], 2], scale()),
  ParallelMapDatasetV2: (rows, x) => stage("ParallelMapDatasetV2", [rows, [x], 2], scale()),
  BatchDatasetV2: (rows) => stage("BatchDatasetV2", [rows, 2, false]),
  "BatchDatasetV2 without the rest": (rows) => stage("BatchDatasetV2", [rows, 2, true]),
  ParallelBatchDataset: (rows) => stage("ParallelBatchDataset", [rows, 3, 2, false]),
  UnbatchDataset: (rows) => stage("UnbatchDataset", [rows]),
  PrefetchDataset: (rows) => stage("PrefetchDataset", [rows, 1]),
  OptionsDataset: (rows) => stage("OptionsDataset", [rows], { serialized_options: "" }),
  RewriteDataset: (rows) => stage("RewriteDataset", [rows, "noop_elimination"]),
  "SkipDataset and ConcatenateDataset": (rows) =>
    stage("ConcatenateDataset", [stage("SkipDataset", [rows, 3]), rows]),
  "TakeDataset of an endless RepeatDataset": (rows) =>
    stage("TakeDataset", [stage("RepeatDataset", [rows, -1]), 7]),
  FilterDataset: (rows) => stage("FilterDataset", [rows, []], isSmall()),
  TakeWhileDataset: (rows) => stage("TakeWhileDataset", [rows, []], isSmall()),
  FlatMapDataset: (rows) => {
    const inputs = (["float32", "variant"] as const).map((dtype) => ({ dtype, shape: null }));
    const f = { name: "captured", inputs, nodes: [], outputs: [1] };
    return stage("FlatMapDataset", [rows, [rows]], { f });
  },
  ScanDataset: (rows, x) =>
    stage("ScanDataset", [rows, [x], []], {
      f: functionOf(2, (sum, row) => [op("AddV2", [sum, row]), sum]),
    }),
  "ZipDataset with a RangeDataset that has no end": (rows) => {
    const numbers = stage("RangeDataset", [3n, 2n ** 63n - 1n, 2n]);
    const pairs = op("ZipDataset", [[rows, numbers]], {
      output_types: ["float32", "float32"],
      output_shapes: [null, null],
    });
    return stage("MapDataset", [pairs, []], scale());
  },
};

const single = (dataset: Tensor) => executeOp("DatasetToSingleElement", [dataset], FLOATS);

export const cases: AnyCase[] = [
  ...Object.entries(PIPELINES).map(([name, build]) =>
    program(name, [[5, 2]], (x) => digestOf(build(slices(x), x)), { tolerance: "accumulated" }),
  ),
  program("ReduceDataset of nothing", [[0, 2]], (x) => digestOf(slices(x))),
  program("DatasetToSingleElement", [[1, 2]], (x) => single(slices(x))),
  program("DatasetToSingleElement of two", [[2, 2]], (x) => single(slices(x)), { error: INVALID }),
];
