/** Parses tf.SequenceExample messages: a context, and lists of features with one for each step. */

import { tensor } from "../../dispatch/create.ts";
import { executeOp } from "../../dispatch/execute-op.ts";
import { type Implementations, implement } from "../../dispatch/implementation.ts";
import { EXAMPLE } from "../../proto/schemas/example.ts";
import { groupByArg } from "../../registry/bind.ts";
import { type Call, checkRank } from "../../rules/rule.ts";
import { invalid } from "../../support/errors.ts";
import type { DType } from "../../tensor/dtype.ts";
import { checkShape, type Shape, sizeOf } from "../../tensor/shape.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { blank, copy, type Elements, integers, numbersIn, range, tensorOf } from "../elements.ts";
import { featureName, mapIn, partsOf, valuesOf } from "../sparse/example.ts";
import { longestOf, splitsOf } from "../sparse/rows.ts";
import { rawsIn, strings } from "../text/bytes.ts";

interface SequenceAttrs {
  readonly context_sparse_types: readonly DType[];
  readonly context_dense_shapes: readonly Shape[];
  readonly context_ragged_value_types: readonly DType[];
  readonly context_ragged_split_types: readonly DType[];
  readonly feature_list_sparse_types: readonly DType[];
  readonly feature_list_dense_types: readonly DType[];
  readonly feature_list_dense_shapes: readonly Shape[];
  readonly feature_list_ragged_value_types: readonly DType[];
  readonly feature_list_ragged_split_types: readonly DType[];
}

/** For each example, the values of each step. */
type Column = Elements[][];

const lengthsIn = (lists: readonly unknown[][]): number[] => lists.map(({ length }) => length);

function joined(column: Column, dtype: DType): Tensor {
  const values = column.flat(2);
  return tensorOf(dtype, [values.length], Object.assign(blank(dtype, [values.length]), values));
}

function asSparse(column: Column, dtype: DType, batch: Shape): Tensor[] {
  const skipped = 1 - batch.length;
  const points = column.flatMap((steps, example) =>
    steps.flatMap((values, step) => values.map((_, at) => [example, step, at].slice(skipped))),
  );
  return [
    integers(points.flat(), "int64", [points.length, 3 - skipped]),
    joined(column, dtype),
    integers([...batch, longestOf(lengthsIn(column)), longestOf(lengthsIn(column.flat()))]),
  ];
}

function asDense(column: Column, dtype: DType, batch: Shape, shape: Shape, key: string): Tensor[] {
  const [width, longest] = [sizeOf(checkShape(shape)), longestOf(lengthsIn(column))];
  const full = [...batch, longest, ...shape];
  const data = blank(dtype, full);
  for (const [example, steps] of column.entries()) {
    for (const [step, values] of steps.entries()) {
      if (values.length !== width)
        invalid(`${featureName(key)} has ${values.length} values in step ${step}, not [${shape}].`);
      copy(data, (example * longest + step) * width, values, 0, width);
    }
  }
  return [tensorOf(dtype, full, data), integers(lengthsIn(column), "int64", batch)];
}

/** Each kind of result for every key, and then the next kind. */
const byPart = (count: number, results: Tensor[][]): Tensor[] =>
  range(count).flatMap((part) => results.map((parts) => parts[part]));

const ParseSequenceExampleV2 = implement((inputs, call: Call) => {
  const attrs = call.attrs as unknown as SequenceAttrs;
  const [serialized, , ...keys] = inputs.slice(0, 8);
  const batch = checkRank("serialized", serialized, 0, 1);
  // The context has the field number and the form of an Example's features.
  const context = executeOp(
    "ParseExampleV2",
    [serialized, strings([]), ...keys.slice(0, 3), inputs.slice(9)],
    {
      num_sparse: call.attrs.Ncontext_sparse,
      sparse_types: attrs.context_sparse_types,
      dense_shapes: attrs.context_dense_shapes,
      ragged_value_types: attrs.context_ragged_value_types,
      ragged_split_types: attrs.context_ragged_split_types,
    },
  );
  // One example's outer splits are a scalar that means nothing.
  if (batch.length === 0) {
    const types = attrs.context_ragged_split_types;
    context.splice(
      context.length - types.length,
      types.length,
      ...types.map((type) => integers(0, type)),
    );
  }
  const examples = serialized
    .host<Uint8Array[]>()
    .map((bytes) =>
      mapIn(partsOf(bytes, EXAMPLE.Example.featureLists), EXAMPLE.FeatureLists.featureList),
    );
  const columnOf = (key: string, dtype: DType): Column =>
    examples.map((lists) =>
      partsOf(lists.get(key) ?? new Uint8Array(), EXAMPLE.FeatureList.feature).map(
        (feature) => valuesOf(feature, dtype, key) ?? [],
      ),
    );
  const keysOf = (index: number, ...lists: { readonly length: number }[]): string[] =>
    lists.every(({ length }) => length === keys[index].size)
      ? rawsIn(keys[index])
      : invalid(`${keys[index].size} feature lists need as many types, shapes and flags.`);

  const { feature_list_sparse_types: sparseTypes, feature_list_dense_types: denseTypes } = attrs;
  const { feature_list_ragged_value_types: raggedTypes } = attrs;
  const { feature_list_ragged_split_types: splitTypes, feature_list_dense_shapes: shapes } = attrs;
  const mayBeMissing = numbersIn(inputs[8]);
  const counted = (name: string) => ({ length: call.attrs[name] as number });
  const sparse = keysOf(3, sparseTypes, counted("Nfeature_list_sparse")).map((key, at) =>
    asSparse(columnOf(key, sparseTypes[at]), sparseTypes[at], batch),
  );
  const denseKeys = keysOf(4, denseTypes, shapes, mayBeMissing, counted("Nfeature_list_dense"));
  const dense = denseKeys.map((key, at) => {
    const lacking = examples.findIndex((lists) => !lists.has(key));
    if (lacking >= 0 && !mayBeMissing[at])
      invalid(`example ${lacking} lacks ${featureName(key)}, which does not have allow_missing.`);
    return asDense(columnOf(key, denseTypes[at]), denseTypes[at], batch, shapes[at], key);
  });
  const ragged = keysOf(5, raggedTypes, splitTypes).map((key, at) => {
    const column = columnOf(key, raggedTypes[at]);
    const splits = [column, column.flat()].map((lists) => splitsOf(lengthsIn(lists)));
    const [outer, inner] = [batch.length > 0 ? splits[0] : 0, splits[1]].map((row) =>
      integers(row, splitTypes[at]),
    );
    return [joined(column, raggedTypes[at]), outer, inner];
  });
  return [...context, ...byPart(3, sparse), ...byPart(2, dense), ...byPart(3, ragged)];
});

/** TensorFlow 1's form, which takes each key as a tensor of its own and gives no lengths. */
const ParseSingleSequenceExample = implement((inputs, { def, attrs }: Call) => {
  const [[serialized], [optional], ...rest] = groupByArg(def.inputs, attrs, inputs);
  checkRank("serialized", serialized, 0);
  const keys = rest.slice(0, 4).map((list) => strings(list.flatMap(rawsIn)));
  const flags = rawsIn(keys[3]).map((key) => rawsIn(optional).includes(key));
  const none = strings([]);
  const { Ncontext_dense: _, ...shared } = attrs;
  const results = executeOp(
    "ParseSequenceExampleV2",
    [
      serialized,
      none,
      ...[keys[0], keys[1], none, keys[2], keys[3], none],
      tensor(flags, [flags.length], "bool"),
      rest[4],
    ],
    shared,
  );
  return results.slice(0, results.length - flags.length);
});

export const sequenceExampleKernels: Implementations = {
  ParseSequenceExampleV2,
  ParseSingleSequenceExample,
};
