import {
  add,
  cast,
  expandDims,
  mul,
  reshape,
  type Shape,
  sub,
  type Tensor,
  where,
  withMask,
} from "@tfn/core";
import { invalid, op, reduce, sizeOf } from "@tfn/core/internal";
import { biasOptions, builtin, kernelOptions, optionsFor } from "../define.ts";
import type { CallContext, Forward } from "../kind.ts";
import type { Layer } from "../layer.ts";
import {
  type Axes,
  axesOtherThan,
  expandToRank,
  inAxisOrder,
  positions,
  range,
  repeatAlong,
  softmaxOver,
  sortedAxes,
} from "../math.ts";
import {
  type ConfigOf,
  count,
  fraction,
  oneOf,
  optional,
  type PerAxis,
  type Schema,
} from "../options.ts";
import { dropper } from "../random.ts";
import type { CallArgs, SymbolicTensor } from "../symbolic-tensor.ts";
import { einsumDense } from "./core.ts";
import { countIfGiven, without } from "./fields.ts";
import { applyMask, lowerMasked, VERY_NEGATIVE } from "./masked.ts";
import { once, twinOf, withWeightsOf } from "./stand-in.ts";

function allOf(masks: readonly (Tensor | false | undefined)[]): Tensor | undefined {
  const present = masks.flatMap((mask) => (mask ? [cast(mask, "bool")] : []));
  return present.length > 0 ? present.reduce((a, b) => op("LogicalAnd", [a, b])) : undefined;
}

/** How far each query's position along `axis` is ahead of each value's. */
function distances(query: Tensor, value: Tensor, axis: number): Tensor {
  const [rows, columns] = [query, value].map((x) => positions(x.shape.at(axis) as number));
  return expandDims(sub(expandDims(rows, 1), columns), 0);
}

const causalMask = (query: Tensor, value: Tensor, axis: number): Tensor =>
  op("GreaterEqual", [distances(query, value, axis), 0]);

const headOptions = {
  dropout: fraction(0),
  useGate: false,
  slidingWindow: countIfGiven,
  ...kernelOptions,
  ...biasOptions,
  seed: optional<number>(),
};
type HeadLayer = Layer<ConfigOf<typeof headOptions>>;

const headTraits = {
  keepsMask: true,
  inputs: "arguments",
  parameters: [
    "query",
    "value",
    "key",
    "queryMask",
    "valueMask",
    "keyMask",
    "attentionMask",
    "returnAttentionScores",
    "training",
    "useCausalMask",
  ],
  file: { harmless: ["flashAttention", "queryShape", "keyShape", "valueShape"] },
} as const;

/** Adds an EinsumDense from the input's last `bound` axes to `sizes`, under Keras's names. */
function addProjection(
  layer: HeadLayer,
  role: string,
  shape: Shape,
  bound: number,
  sizes: Shape,
): Layer {
  const letters = "abcdefghijklmnop";
  const input = letters.slice(0, shape.length);
  const made = letters.slice(shape.length, shape.length + sizes.length);
  const projection = einsumDense({
    ...optionsFor(einsumDense, layer.config),
    name: role === "output" ? "attention_output" : role,
    dtype: layer.common.dtype,
    activityRegularizer: layer.differs("sparesProjections") ? null : layer.activityRegularizer,
    equation: `${input},${input.slice(-bound)}${made}->${input.slice(0, -bound)}${made}`,
    outputShape: sizes,
    biasAxes: layer.config.useBias ? made : null,
    activation: role === "gate" ? "sigmoid" : "linear",
  });
  // Keras stores each under a public name where the class has one.
  const isPublic = layer.className === "MultiHeadAttention" && role !== "gate";
  layer.addLayer(`${isPublic ? "" : "_"}${role}_dense`, projection).build([shape]);
  return projection;
}

function visibility(
  layer: HeadLayer,
  [query, value]: Tensor[],
  { masks, args }: CallContext,
): Tensor | undefined {
  const window = layer.config.slidingWindow;
  const [queryMask, valueMask, keyMask] = ["queryMask", "valueMask", "keyMask"].map(
    (name, index) => (args[name] as Tensor | undefined) ?? masks[index],
  );
  // Keras's MultiHeadAttention replaces this argument with the query's own mask, or with none.
  const rowMask = layer.kind.consumesMasks ? masks[0] : queryMask;
  return allOf([
    rowMask && expandDims(rowMask, -1),
    valueMask && expandDims(valueMask, -2),
    keyMask && expandDims(keyMask, -2),
    Boolean(args.useCausalMask) && causalMask(query, value, 1),
    window !== null && op("Less", [op("Abs", [distances(query, value, 1)]), window]),
    args.attentionMask as Tensor | undefined,
  ]);
}

interface Heads {
  readonly queries: number;
  readonly values: number;
  readonly keySize: number;
  readonly valueSize: number;
  readonly axes: readonly number[];
  readonly outputSizes: Shape;
}

function buildHeads(layer: HeadLayer, shapes: readonly Shape[], heads: Heads): Forward {
  const [queryShape, valueShape, keyShape = valueShape] = shapes;
  if (!valueShape) invalid("takes [query, value] or [query, value, key].");
  const { queries, values, keySize, valueSize, axes } = heads;
  const { dropout, useGate } = layer.config;
  const toQuery = addProjection(layer, "query", queryShape, 1, [queries, keySize]);
  const toKey = addProjection(layer, "key", keyShape, 1, [values, keySize]);
  const toGate = useGate && addProjection(layer, "gate", queryShape, 1, [queries, valueSize]);
  const toValue = addProjection(layer, "value", valueShape, 1, [values, valueSize]);
  const mixedShape = [...queryShape.slice(0, -1), queries, valueSize];
  const toOutput = addProjection(layer, "output", mixedShape, 2, heads.outputSizes);
  const drop = dropper(layer);

  const last = queryShape.length;
  const order = [...axesOtherThan(axes, last), ...axes, last];
  const leading = last - axes.length;
  /** As [..., heads, positions, size], with the attended axes made one. */
  const byHead = (x: Tensor, copies: number) => {
    const moved = inAxisOrder(repeatAlong(x, last - 1, copies), order);
    const sizes = moved.shape;
    const attended = sizes.slice(leading, -1);
    const flat = [...sizes.slice(0, leading), sizeOf(attended), sizes[last]];
    return { rows: axes.length > 1 ? reshape(moved, flat) : moved, attended };
  };

  return (inputs, context) => {
    const [query, value, key = value] = inputs;
    const { args, training } = context;
    const q = byHead(toQuery.call(query), 1);
    const k = byHead(toKey.call(key), queries / values);
    const v = byHead(toValue.call(value), queries / values);
    const shaped = (x: Tensor, ...rest: Shape): Tensor =>
      axes.length > 1 ? reshape(x, [...x.shape.slice(0, leading), ...rest]) : x;
    const unflat = (x: Tensor): Tensor => shaped(x, ...q.attended, ...k.attended);
    const flat = (x: Tensor): Tensor => shaped(x, sizeOf(q.attended), sizeOf(k.attended));

    const products = op("BatchMatMulV2", [q.rows, k.rows], { adj_y: true });
    let scores = mul(products, 1 / Math.sqrt(keySize));
    const seen = visibility(layer, inputs, context);
    const mask = seen && expandToRank(seen, leading + 2 * axes.length, -2 * axes.length - 1);
    if (mask) {
      const adds = layer.differs("masksByArithmetic");
      const whole = unflat(scores);
      scores = flat(adds ? lowerMasked(whole, mask) : where(mask, whole, VERY_NEGATIVE));
    }
    let weights = softmaxOver(scores);
    // Where a query sees nothing, Keras 3's fused path averages the values, and its other gives zero.
    const isFused = dropout === 0 && !args.returnAttentionScores && last === 3;
    // A causal mask alone leaves every query the first value.
    const mayBeBlind = args.attentionMask || context.masks.some(Boolean);
    if (mask && !isFused && !(mayBeBlind && layer.differs("attendsWhenAllMasked"))) {
      weights = flat(where(mask, unflat(weights), 0));
    }
    const mixed = op("BatchMatMulV2", [drop(weights, dropout, training), v.rows]);
    const restored = inAxisOrder(
      shaped(mixed, ...q.attended, valueSize),
      order.map((_, axis) => order.indexOf(axis)),
    );
    const output = toOutput.call(toGate ? mul(restored, toGate.call(query)) : restored);
    return args.returnAttentionScores ? [output, unflat(weights)] : output;
  };
}

/**
 * Scaled dot-product attention, with `numHeads` heads of `keyDim` each. It takes `[query, value]`
 * or `[query, value, key]`, and the arguments `attentionMask`, `useCausalMask` and
 * `returnAttentionScores`.
 *
 * @example
 * const x = tfn.input({ shape: [null, 16] });
 * tfn.layers.multiHeadAttention({ numHeads: 2, keyDim: 8 }).apply([x, x], { useCausalMask: true });
 */
export const multiHeadAttention = builtin(
  "MultiHeadAttention",
  {
    numHeads: count(),
    keyDim: count(),
    valueDim: countIfGiven,
    outputShape: optional<PerAxis>(),
    attentionAxes: optional<Axes>(),
    ...headOptions,
  },
  {
    ...headTraits,
    consumesMasks: true,
    ranks: [3, Infinity],
    build(layer, shapes) {
      const { numHeads, keyDim, valueDim, outputShape, attentionAxes } = layer.config;
      const [query] = shapes;
      const forward = buildHeads(layer, shapes, {
        queries: numHeads,
        values: numHeads,
        keySize: keyDim,
        valueSize: valueDim ?? keyDim,
        axes: sortedAxes(attentionAxes ?? range(1, query.length - 1), query.length),
        outputSizes: [outputShape ?? query.slice(-1)].flat(),
      });
      // The projections have it now, the output's among them.
      if (!layer.differs("sparesProjections")) layer.activityRegularizer = undefined;
      return forward;
    },
  },
);

/**
 * Like `multiHeadAttention`, but `numQueryHeads` heads share `numKeyValueHeads` keys and values.
 */
export const groupQueryAttention = builtin(
  "GroupedQueryAttention",
  { headDim: count(), numQueryHeads: count(), numKeyValueHeads: count(), ...headOptions },
  {
    ...headTraits,
    file: { ...headTraits.file, aliases: ["GroupQueryAttention"] },
    ranks: [3, 3],
    build(layer, shapes) {
      const { headDim, numQueryHeads: queries, numKeyValueHeads: values } = layer.config;
      if (queries % values)
        invalid(`numKeyValueHeads (${values}) must divide numQueryHeads (${queries}).`);
      const sizes = { keySize: headDim, valueSize: headDim, outputSizes: shapes[0].slice(-1) };
      return buildHeads(layer, shapes, { queries, values, axes: [1], ...sizes });
    },
  },
);

const pairwiseSums = (query: Tensor, key: Tensor): Tensor =>
  add(expandDims(query, -2), expandDims(key, -3));

const scoringOptions = {
  dropout: fraction(0),
  seed: optional<number>(),
  /** Keras 2's way of giving every call `useCausalMask`. */
  causal: false,
};
type ScoringLayer = Layer<ConfigOf<typeof scoringOptions>>;

const scoringTraits = {
  inputs: "list",
  parameters: ["inputs", "mask", "training", "returnAttentionScores", "useCausalMask"],
  file: {
    write: ({ config }: Layer<Schema>): Schema | string =>
      config.causal ? "it has the option causal" : without(config, "causal"),
    rewrite(
      layer: Layer<Schema>,
      inputs: readonly SymbolicTensor[],
      args: CallArgs,
    ): SymbolicTensor[] | undefined {
      if (!layer.config.causal) return undefined;
      const factory = layer.className === "Attention" ? attention : additiveAttention;
      const plain = once(layer, "plain", () =>
        withWeightsOf(layer, twinOf(layer, factory, without(layer.config, "causal"))),
      );
      return [plain.apply(inputs, { ...args, useCausalMask: true })].flat();
    },
  },
} as const;

function attendBy(layer: ScoringLayer, score: (query: Tensor, key: Tensor) => Tensor): Forward {
  const { dropout, causal } = layer.config;
  const drop = dropper(layer);
  return ([query, value, key = value], { masks: [queryMask, valueMask], args, training }) => {
    if (!value) invalid("takes [query, value] or [query, value, key].");
    const scores = score(query, key);
    const mask = allOf([
      valueMask && (valueMask.rank < scores.rank ? expandDims(valueMask, -2) : valueMask),
      (causal || Boolean(args.useCausalMask)) && causalMask(query, value, -2),
    ]);
    const weights = drop(softmaxOver(mask ? lowerMasked(scores, mask) : scores), dropout, training);
    const mixed = op("BatchMatMulV2", [weights, value]);
    const output = queryMask
      ? withMask(applyMask(layer, mixed, expandDims(queryMask, -1)), queryMask)
      : mixed;
    return args.returnAttentionScores ? [output, weights] : output;
  };
}

/** Luong's attention over `[query, value]` or `[query, value, key]`, with no projections. */
export const attention = builtin(
  "Attention",
  { useScale: false, scoreMode: oneOf("dot", "concat"), ...scoringOptions },
  {
    ...scoringTraits,
    build(layer) {
      const { useScale, scoreMode } = layer.config;
      const scalar = (name: string): Tensor => layer.addWeight(name, [], { initializer: "ones" });
      const scale = useScale && scalar("scale");
      const weight = scoreMode === "concat" && scalar("concat_score_weight");
      const scaled = (x: Tensor): Tensor => (scale ? mul(x, scale) : x);
      const score = (query: Tensor, key: Tensor): Tensor =>
        weight
          ? mul(reduce("Sum", op("Tanh", [scaled(pairwiseSums(query, key))]), -1), weight)
          : scaled(op("BatchMatMulV2", [query, key], { adj_y: true }));
      return attendBy(layer, score);
    },
  },
);

/** Bahdanau's attention: scores are the sums of `tanh(query + key)`. */
export const additiveAttention = builtin(
  "AdditiveAttention",
  { useScale: true, ...scoringOptions },
  {
    ...scoringTraits,
    build(layer, [shape]) {
      const scale = layer.config.useScale && layer.addWeight("scale", shape.slice(-1));
      const score = (query: Tensor, key: Tensor): Tensor => {
        const terms = op("Tanh", [pairwiseSums(query, key)]);
        return reduce("Sum", scale ? mul(terms, scale) : terms, -1);
      };
      return attendBy(layer, score);
    },
  },
);
