/** Sparse, ragged and string kernels. TensorFlow's indices are int64 there, and TF.js's int32. */
import type * as tf from "@tensorflow/tfjs";
import type { Tensor } from "@tfn/core";
import type { Attrs } from "@tfn/core/internal";
import { family } from "./elementwise.ts";
import { cast, int64, ints, type Kernels, narrow, run, runAll } from "./kernel.ts";

const narrowed = (op: string, inputs: Tensor[], attrs?: Attrs): Tensor[] =>
  runAll(op, inputs, attrs).map(narrow);

/** Two of the ragged kernels have a list among their inputs. */
const listOf = (input: unknown): Tensor[] => (input as Tensor[]).map(int64);

export const IRREGULAR: Kernels = {
  SparseFillEmptyRows: ({ indices, values, denseShape, defaultValue }) =>
    narrowed("SparseFillEmptyRows", [int64(indices), values, int64(denseShape), defaultValue]),
  SparseReshape: ({ inputIndices, inputShape, newShape }) =>
    narrowed("SparseReshape", [inputIndices, inputShape, newShape].map(int64)),
  ...family(
    "SparseSegmentMean SparseSegmentSum",
    (op) =>
      ({ data, indices, segmentIds }) =>
        cast(run(op, [cast(data, "float64"), indices, segmentIds]), data.dtype),
  ),
  // As a scatter, which a GPU has too.
  SparseToDense({ sparseIndices, sparseValues, defaultValue }, attrs: tf.SparseToDenseAttrs) {
    const count = sparseIndices.shape[0] ?? 1;
    return run("TensorScatterUpdate", [
      run("Fill", [ints(attrs.outputShape), defaultValue]),
      run("Reshape", [sparseIndices, ints([count, attrs.outputShape.length])]),
      run("BroadcastTo", [sparseValues, ints([count])]),
    ]);
  },

  RaggedGather({ paramsNestedSplits, paramsDenseValues, indices }) {
    const splits = listOf(paramsNestedSplits);
    return narrowed("RaggedGather", [...splits, paramsDenseValues, indices], {
      PARAMS_RAGGED_RANK: splits.length,
      OUTPUT_RAGGED_RANK: Math.max(splits.length + indices.rank - 1, 0),
    });
  },
  RaggedRange: ({ starts, limits, deltas }) => narrowed("RaggedRange", [starts, limits, deltas]),
  RaggedTensorToTensor: (
    { shape, values, defaultValue, rowPartitionTensors },
    { rowPartitionTypes }: tf.RaggedTensorToTensorAttrs,
  ) =>
    run("RaggedTensorToTensor", [shape, values, defaultValue, ...listOf(rowPartitionTensors)], {
      row_partition_types: rowPartitionTypes,
    }),

  StaticRegexReplace: ({ x }, { pattern, rewrite, replaceGlobal }: tf.StaticRegexReplaceAttrs) =>
    run("StaticRegexReplace", [x], { pattern, rewrite, replace_global: replaceGlobal }),
  StringNGrams: ({ data, dataSplits }, attrs: tf.StringNGramsAttrs) =>
    narrowed("StringNGrams", [data, dataSplits], {
      separator: attrs.separator,
      ngram_widths: attrs.nGramWidths,
      left_pad: attrs.leftPad,
      right_pad: attrs.rightPad,
      pad_width: attrs.padWidth,
      preserve_short_sequences: attrs.preserveShortSequences,
    }),
  StringSplit: ({ input, delimiter }, { skipEmpty }: tf.StringSplitAttrs) =>
    narrowed("StringSplit", [input, delimiter], { skip_empty: skipEmpty }),
  StringToHashBucketFast: ({ input }, { numBuckets }: tf.StringToHashBucketFastAttrs) =>
    narrow(run("StringToHashBucketFast", [input], { num_buckets: numBuckets })),
};
