import { invalid } from "../../errors.ts";
import { op } from "../../execute-op.ts";
import type { Shape } from "../../shape.ts";
import type { Tensor } from "../../tensor.ts";
import { biasOptions, builtin, kernelOptions, optionsFor } from "../define.ts";
import type { CallContext, Forward } from "../kind.ts";
import type { Layer } from "../layer.ts";
import { withMask } from "../mask.ts";
import {
  type Axes,
  add,
  axesOtherThan,
  cast,
  expandDims,
  expandToRank,
  mul,
  range,
  reduce,
  select,
  softmax,
  sortedAxes,
  sub,
  transpose,
} from "../math.ts";
import { type ConfigOf, count, fraction, oneOf, optional, type PerAxis } from "../options.ts";
import { type Drop, dropper } from "../random.ts";
import { positions, product, repeatAlong, reshape, sizesOf } from "../sizes.ts";
import { VERY_NEGATIVE } from "./activation.ts";
import { einsumDense } from "./core.ts";

function allOf(masks: readonly (Tensor | false | undefined)[]): Tensor | undefined {
  const present = masks.flatMap((mask) => (mask ? [cast(mask, "bool")] : []));
  return present.length > 0 ? present.reduce((a, b) => op("LogicalAnd", [a, b])) : undefined;
}

/** How far each query's position is ahead of each value's. */
const distances = (query: Tensor, value: Tensor): Tensor =>
  expandDims(sub(expandDims(positions(sizesOf(query)[1]), 1), positions(sizesOf(value)[1])), 0);

const causalMask = (query: Tensor, value: Tensor): Tensor =>
  op("GreaterEqual", [distances(query, value), 0]);

const headOptions = {
  dropout: fraction(0),
  useGate: false,
  slidingWindow: optional<number>(),
  ...kernelOptions,
  ...biasOptions,
  seed: optional<number>(),
};
type HeadLayer = Layer<ConfigOf<typeof headOptions>>;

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

function visibility([query, value]: Tensor[], { masks, args }: CallContext, window: number | null) {
  const [queryMask, valueMask, keyMask] = ["queryMask", "valueMask", "keyMask"].map(
    (name, index) => (args[name] as Tensor | undefined) ?? masks[index],
  );
  return allOf([
    queryMask && expandDims(queryMask, -1),
    valueMask && expandDims(valueMask, -2),
    keyMask && expandDims(keyMask, -2),
    Boolean(args.useCausalMask) && causalMask(query, value),
    window !== null && op("Less", [op("Abs", [distances(query, value)]), window]),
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
  const { dropout, useGate, slidingWindow } = layer.config;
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
    const moved = transpose(repeatAlong(x, last - 1, copies), order);
    const sizes = sizesOf(moved);
    const attended = sizes.slice(leading, -1);
    const flat = [...sizes.slice(0, leading), product(attended), sizes[last]];
    return { rows: axes.length > 1 ? reshape(moved, flat) : moved, attended };
  };

  return (inputs, context) => {
    const [query, value, key = value] = inputs;
    const { args, training } = context;
    const q = byHead(toQuery.call(query), 1);
    const k = byHead(toKey.call(key), queries / values);
    const v = byHead(toValue.call(value), queries / values);
    const shaped = (x: Tensor, ...rest: Parameters<typeof product>[0]): Tensor =>
      axes.length > 1 ? reshape(x, [...sizesOf(x).slice(0, leading), ...rest]) : x;
    const unflat = (x: Tensor): Tensor => shaped(x, ...q.attended, ...k.attended);
    const flat = (x: Tensor): Tensor => shaped(x, product(q.attended), product(k.attended));

    const products = op("BatchMatMulV2", [q.rows, k.rows], { adj_y: true });
    let scores = mul(products, 1 / Math.sqrt(keySize));
    const seen = visibility(inputs, context, slidingWindow);
    const mask = seen && expandToRank(seen, leading + 2 * axes.length, -2 * axes.length - 1);
    if (mask) scores = flat(select(mask, unflat(scores), VERY_NEGATIVE));
    let weights = softmax(scores);
    // Where a query sees nothing, Keras's fused path averages the values, and its other gives zero.
    if (mask && (dropout > 0 || args.returnAttentionScores || last !== 3)) {
      weights = flat(select(mask, unflat(weights), 0));
    }
    const mixed = op("BatchMatMulV2", [drop(weights, dropout, training), v.rows]);
    const restored = transpose(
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
    valueDim: optional<number>(),
    outputShape: optional<PerAxis>(),
    attentionAxes: optional<Axes>(),
    ...headOptions,
  },
  {
    keepsMask: true,
    consumesMasks: true,
    inputs: "arguments",
    ranks: [3, Infinity],
    build(layer, shapes) {
      const { numHeads, keyDim, valueDim, outputShape, attentionAxes } = layer.config;
      const [query] = shapes;
      return buildHeads(layer, shapes, {
        queries: numHeads,
        values: numHeads,
        keySize: keyDim,
        valueSize: valueDim ?? keyDim,
        axes: sortedAxes(attentionAxes ?? range(1, query.length - 1), query.length),
        outputSizes: [outputShape ?? query.slice(-1)].flat(),
      });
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
    keepsMask: true,
    inputs: "arguments",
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

function attendBy(
  score: (query: Tensor, key: Tensor) => Tensor,
  drop: Drop,
  rate: number,
): Forward {
  return ([query, value, key = value], { masks: [queryMask, valueMask], args, training }) => {
    if (!value) invalid("takes [query, value] or [query, value, key].");
    const scores = score(query, key);
    const mask = allOf([
      valueMask && expandDims(valueMask, -2),
      Boolean(args.useCausalMask) && causalMask(query, value),
    ]);
    const weights = drop(
      softmax(mask ? select(mask, scores, add(scores, VERY_NEGATIVE)) : scores),
      rate,
      training,
    );
    const mixed = op("BatchMatMulV2", [weights, value]);
    const output = queryMask
      ? withMask(select(expandDims(queryMask, -1), mixed, 0), queryMask)
      : mixed;
    return args.returnAttentionScores ? [output, weights] : output;
  };
}

/** Luong's attention over `[query, value]` or `[query, value, key]`, with no projections. */
export const attention = builtin(
  "Attention",
  {
    useScale: false,
    scoreMode: oneOf("dot", "concat"),
    dropout: fraction(0),
    seed: optional<number>(),
  },
  {
    inputs: "list",
    build(layer) {
      const { useScale, scoreMode, dropout } = layer.config;
      const scalar = (name: string): Tensor => layer.addWeight(name, [], { initializer: "ones" });
      const scale = useScale && scalar("scale");
      const weight = scoreMode === "concat" && scalar("concat_score_weight");
      const scaled = (x: Tensor): Tensor => (scale ? mul(x, scale) : x);
      const score = (query: Tensor, key: Tensor): Tensor =>
        weight
          ? mul(reduce("Sum", op("Tanh", [scaled(pairwiseSums(query, key))]), -1), weight)
          : scaled(op("BatchMatMulV2", [query, key], { adj_y: true }));
      return attendBy(score, dropper(layer), dropout);
    },
  },
);

/** Bahdanau's attention: scores are the sums of `tanh(query + key)`. */
export const additiveAttention = builtin(
  "AdditiveAttention",
  { useScale: true, dropout: fraction(0), seed: optional<number>() },
  {
    inputs: "list",
    build(layer, [shape]) {
      const scale = layer.config.useScale && layer.addWeight("scale", shape.slice(-1));
      const score = (query: Tensor, key: Tensor): Tensor => {
        const terms = op("Tanh", [pairwiseSums(query, key)]);
        return reduce("Sum", scale ? mul(terms, scale) : terms, -1);
      };
      return attendBy(score, dropper(layer), layer.config.dropout);
    },
  },
);
