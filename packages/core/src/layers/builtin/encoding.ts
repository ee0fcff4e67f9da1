/** Preprocessing that turns values into category numbers, and those into vectors. */
import type { DType } from "../../dtype.ts";
import { invalid } from "../../errors.ts";
import { executeOp, op } from "../../execute-op.ts";
import type { Tensor } from "../../tensor.ts";
import { builtin, stateless } from "../define.ts";
import { add, cast, range, reduce, select, squeeze } from "../math.ts";
import { count, oneOf, optional } from "../options.ts";
import { assumeShape, reshape, sizesOf } from "../sizes.ts";

export type OutputMode = "int" | "one_hot" | "multi_hot" | "count" | "tf_idf";

/** Counts each row's numbers. Those from `depth` up are ignored. */
export const countRows = (rows: Tensor, depth: number, isBinary: boolean): Tensor =>
  op("DenseBincount", [rows, depth, []], { T: "float32", binary_output: isBinary });

export function encode(ids: Tensor, mode: OutputMode, depth: number, dtype: DType): Tensor {
  if (mode === "int") return ids;
  if (mode !== "one_hot" && (ids.rank === 1 || ids.rank === 2)) {
    const counts = countRows(ids, depth, mode === "multi_hot");
    return cast(assumeShape(counts, [...ids.shape.slice(0, -1), depth]), dtype);
  }
  const isColumn = mode === "one_hot" && ids.rank > 1 && ids.shape[ids.rank - 1] === 1;
  const hot = op("OneHot", [isColumn ? squeeze(ids, -1) : ids, depth, 1, 0], { T: dtype });
  return mode === "one_hot" || ids.rank === 0
    ? hot
    : reduce(mode === "multi_hot" ? "Max" : "Sum", hot, 1);
}

/** Turns ids below `numTokens` into multi-hot (the default), one-hot or count vectors. */
export const categoryEncoding = stateless(
  "CategoryEncoding",
  { numTokens: count(), outputMode: oneOf("multi_hot", "one_hot", "count") },
  { casts: "nothing" },
  (x, { numTokens, outputMode }) => encode(cast(x, "int32"), outputMode, numTokens, "float32"),
);

const binModes = oneOf("int", "one_hot", "multi_hot", "count");

/**
 * Numbers the bin that each value falls in. Give `binBoundaries`, or `numBins` and call `adapt`.
 */
export const discretization = builtin(
  "Discretization",
  {
    binBoundaries: optional<readonly number[]>(),
    numBins: optional<number>(),
    epsilon: 0.01,
    outputMode: binModes,
  },
  {
    casts: "nothing",
    // Compiled, it would miss a later `adapt`.
    runsEagerly: true,
    build:
      ({ config }) =>
      ([x]) => {
        const boundaries =
          config.binBoundaries ?? invalid("needs binBoundaries, or numBins and a call of adapt.");
        const bins = assumeShape(op("Bucketize", [x], { boundaries }), x.shape);
        return encode(bins, config.outputMode, boundaries.length + 1, "float32");
      },
    adapt({ config }, data) {
      const bins = config.numBins ?? invalid("needs numBins to adapt.");
      const sorted = cast(data, "float64").host<Float64Array>().toSorted();
      config.binBoundaries = range(1, bins).map(
        (bin) => sorted[Math.floor((bin * sorted.length) / bins)],
      );
    },
  },
);

export type Salt = number | readonly number[];

export function hashToBuckets(x: Tensor, buckets: number, salt: Salt | null): Tensor {
  const text = x.dtype === "string" ? x : op("AsString", [cast(x, "int64")]);
  if (salt === null) return op("StringToHashBucketFast", [text], { num_buckets: buckets });
  return op("StringToHashBucketStrong", [text], {
    num_buckets: buckets,
    key: typeof salt === "number" ? [salt, salt] : salt,
  });
}

/** Hashes strings or integers into `numBins` bins, as Keras does. */
export const hashing = stateless(
  "Hashing",
  {
    numBins: count(),
    maskValue: optional<string | number>(),
    salt: optional<Salt>(),
    outputMode: binModes,
  },
  { casts: "nothing", runsEagerly: true },
  (x, { numBins, maskValue, salt, outputMode }) => {
    const ids =
      maskValue === null || numBins === 1
        ? hashToBuckets(x, numBins, salt)
        : select(op("Equal", [x, maskValue]), 0, add(hashToBuckets(x, numBins - 1, salt), 1));
    return encode(assumeShape(ids, x.shape), outputMode, numBins, "float32");
  },
);

/** The key that tf.sparse.cross_hashed uses unless given another. */
const CROSSING_KEY = 0xdecafcaffe;

/** Hashes each sample's combination of two or more features into `numBins` bins. */
export const hashedCrossing = builtin(
  "HashedCrossing",
  { numBins: count(), outputMode: oneOf("int", "one_hot") },
  {
    casts: "nothing",
    inputs: "list",
    runsEagerly: true,
    build:
      ({ config: { numBins, outputMode } }) =>
      (inputs) => {
        const [first] = inputs;
        if (inputs.length < 2 || inputs.some(({ size }) => size !== first.shape[0])) {
          invalid("takes two or more inputs, each with one value for each sample.");
        }
        const columns = inputs.map((x) =>
          reshape(x.dtype === "string" ? x : cast(x, "int64"), [-1, 1]),
        );
        const [, ids] = executeOp("SparseCross", [[], [], [], columns], {
          hashed_output: true,
          num_buckets: numBins,
          hash_key: CROSSING_KEY,
          out_type: "int64",
          internal_type: "int64",
        });
        return encode(
          reshape(assumeShape(ids, [first.size]), sizesOf(first)),
          outputMode,
          numBins,
          "float32",
        );
      },
  },
);
