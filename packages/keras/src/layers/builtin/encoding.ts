/** Preprocessing that turns values into category numbers, and those into vectors. */
import {
  add,
  cast,
  type DType,
  executeOp,
  expandDims,
  mul,
  reshape,
  where as select,
  squeeze,
  type Tensor,
} from "@tfn/core";
import { invalid, isInteger, op, reduce, sameSize } from "@tfn/core/internal";
import { builtin } from "../define.ts";
import { Layer } from "../layer.ts";
import { assumeShape } from "../math.ts";
import { count, oneOf, optional, type Schema } from "../options.ts";
import type { SymbolicTensor } from "../symbolic-tensor.ts";
import { castOperation } from "./operations/cast.ts";
import { once } from "./stand-in.ts";
import { Quantiles } from "./summaries.ts";

export type OutputMode = "int" | "one_hot" | "multi_hot" | "count" | "tf_idf";

/** Counts each row's numbers. Those from `depth` up are ignored. */
export const countRows = (rows: Tensor, depth: number, isBinary: boolean): Tensor =>
  op("DenseBincount", [rows, depth, []], { T: "float32", binary_output: isBinary });

/** tfn gives a dense tensor where Keras gives a sparse one. */
export const denseOutputs = { harmless: ["sparse"] } as const;

/** A layer's dtype, as that of its output. Ids are int64 unless it names another integer. */
export function ownDtype({ dtype, integerDtype }: Layer, mode: OutputMode): DType {
  if (integerDtype && isInteger(integerDtype)) return integerDtype;
  return mode === "int" ? "int64" : dtype;
}

/** For a layer whose output has a fixed dtype in Keras 3, and its `own` in Keras 2. */
export const dtypeByWriter = (layer: Layer, own: DType, inKeras3: DType): DType =>
  own !== inKeras3 && layer.differs("encodesInOwnDtype") ? own : inKeras3;

/** Where Keras 3 would give another dtype, its file gets the layer and then a cast. */
export function withCastBehind(
  layer: Layer,
  inputs: readonly SymbolicTensor[],
): SymbolicTensor[] | undefined {
  if (!layer.departures.has("encodesInOwnDtype")) return undefined;
  const { kind, name } = layer;
  const [{ dtype }] = layer.outputTypes(inputs, {});
  const plain = once(
    layer,
    "plain",
    () => new Layer(kind, layer.config, { name: `${name}_uncast` }),
  );
  return [once(layer, "cast", () => castOperation(name, dtype)).apply(plain.apply(inputs))];
}

/** Writes the dtype of the output, which these layers take for their own. */
const withOwnDtype = (layer: Layer<{ outputMode: OutputMode }>): Schema => ({
  ...layer.config,
  dtype: ownDtype(layer, layer.config.outputMode),
});

export function encode(ids: Tensor, mode: OutputMode, depth: number, dtype: DType): Tensor {
  if (mode === "int") return cast(ids, dtype);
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

function weightedCounts(ids: Tensor, weights: Tensor, depth: number): Tensor {
  if (ids.rank === 1 || ids.rank === 2)
    return assumeShape(op("DenseBincount", [ids, depth, weights]), ids.shape.with(-1, depth));
  const hot = op("OneHot", [ids, depth, 1, 0], { T: weights.dtype });
  const weighted = mul(hot, expandDims(weights, -1));
  return ids.rank === 0 ? weighted : reduce("Sum", weighted, 1);
}

/**
 * Turns ids below `numTokens` into multi-hot (the default), one-hot or count vectors. Counting
 * takes the argument `countWeights`, a weight for each id.
 */
export const categoryEncoding = builtin(
  "CategoryEncoding",
  { numTokens: count(), outputMode: oneOf("multi_hot", "one_hot", "count") },
  {
    casts: "nothing",
    parameters: ["inputs", "countWeights"],
    file: denseOutputs,
    build(layer) {
      // Keras 3 gives the dtype that weights would have, which a mixed policy leaves at float32.
      if (layer.halfPolicy?.startsWith("mixed") && !layer.differs("encodesInOwnDtype"))
        layer.halfPolicy = undefined;
      return ([x], { args }) => {
        const { numTokens, outputMode } = layer.config;
        const [ids, dtype] = [cast(x, "int32"), ownDtype(layer, outputMode)];
        const weights = args.countWeights as Tensor | undefined;
        if (!weights) return encode(ids, outputMode, numTokens, dtype);
        if (outputMode !== "count") invalid('countWeights needs the outputMode "count".');
        return weightedCounts(ids, cast(weights, dtype), numTokens);
      };
    },
  },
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
    learned: (config) => config.binBoundaries,
    file: {
      ...denseOutputs,
      rewrite: withCastBehind,
      write: (layer) => (layer.config.outputMode === "int" ? layer.config : withOwnDtype(layer)),
    },
    build:
      (layer) =>
      ([x]) => {
        const { config } = layer;
        const boundaries =
          config.binBoundaries ?? invalid("needs binBoundaries, or numBins and a call of adapt.");
        const bins = assumeShape(op("Bucketize", [x], { boundaries }), x.shape);
        const own = ownDtype(layer, config.outputMode);
        const dtype = config.outputMode === "int" ? dtypeByWriter(layer, own, "int32") : own;
        return encode(bins, config.outputMode, boundaries.length + 1, dtype);
      },
    adapt({ config }) {
      const bins = config.numBins ?? invalid("needs numBins to adapt.");
      const quantiles = new Quantiles();
      return {
        add: (batch) => quantiles.add(cast(batch, "float64").host()),
        finish: () => void Object.assign(config, { binBoundaries: quantiles.result(bins) }),
      };
    },
  },
);

export type Salt = number | bigint | readonly (number | bigint)[];

export function hashToBuckets(x: Tensor, buckets: number, salt: Salt | null): Tensor {
  const text = x.dtype === "string" ? x : op("AsString", [cast(x, "int64")]);
  if (salt === null) return op("StringToHashBucketFast", [text], { num_buckets: buckets });
  return op("StringToHashBucketStrong", [text], {
    num_buckets: buckets,
    key: Array.isArray(salt) ? salt : [salt, salt],
  });
}

/** Hashes strings or integers into `numBins` bins, as Keras does. */
export const hashing = builtin(
  "Hashing",
  {
    numBins: count(),
    maskValue: optional<string | number | bigint>(),
    salt: optional<Salt>(),
    outputMode: binModes,
  },
  {
    casts: "nothing",
    file: { ...denseOutputs, write: withOwnDtype },
    build:
      (layer) =>
      ([x]) => {
        const { numBins, maskValue, salt, outputMode } = layer.config;
        const ids =
          maskValue === null || numBins === 1
            ? hashToBuckets(x, numBins, salt)
            : select(op("Equal", [x, maskValue]), 0, add(hashToBuckets(x, numBins - 1, salt), 1));
        return encode(assumeShape(ids, x.shape), outputMode, numBins, ownDtype(layer, outputMode));
      },
  },
);

/** The key that tf.sparse.cross_hashed uses unless given another. */
const CROSSING_KEY = 0xdecafcaffe;

/** Unlike Hashing, it gives ids as floats if it is told to. */
const crossingDtype = (layer: Layer<{ outputMode: OutputMode }>): DType =>
  layer.common.dtype ?? ownDtype(layer, layer.config.outputMode);

/** Hashes each sample's combination of two or more features into `numBins` bins. */
export const hashedCrossing = builtin(
  "HashedCrossing",
  { numBins: count(), outputMode: oneOf("int", "one_hot") },
  {
    casts: "nothing",
    inputs: "list",
    file: { ...denseOutputs, write: (layer) => ({ ...layer.config, dtype: crossingDtype(layer) }) },
    build: (layer) => (inputs) => {
      const { numBins, outputMode } = layer.config;
      const [first] = inputs;
      if (inputs.length < 2 || inputs.some(({ size }) => !sameSize(size, first.shape[0]))) {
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
        reshape(assumeShape(ids, [first.size]), first.shape),
        outputMode,
        numBins,
        crossingDtype(layer),
      );
    },
  },
);
