import {
  add,
  cast,
  div,
  expandDims,
  gather,
  matMul,
  mul,
  reshape,
  type Shape,
  sub,
  type Tensor,
  where,
  withMask,
} from "@tfn/core";
import { formatShape, invalid, op, reduce, sameShape, sizeOf } from "@tfn/core/internal";
import type { ActivationFunction } from "../activations.ts";
import {
  activationOf,
  activationOption,
  addBias,
  addConfigured,
  biasOptions,
  builtin,
  kernelOptions,
  stateless,
  weightOptions,
} from "../define.ts";
import type { Layer } from "../layer.ts";
import type { Axes } from "../math.ts";
import { type ConfigOf, count, optional, type PerAxis, required } from "../options.ts";
import { addFactors, loraOptions, loraTraits, writeLora } from "./lora.ts";

export const biasAdd = (x: Tensor, bias: Tensor | undefined): Tensor =>
  bias ? op("BiasAdd", [x, bias]) : x;

/** What a quantised layer makes of its input: 255 levels for each run of `axes`. Gradients pass straight. */
function rounded(layer: Layer, x: Tensor, axes: Axes = -1): Tensor {
  if (!layer.roundsInput) return x;
  const scale = div(127, add(reduce("Max", op("Abs", [x]), axes, true), 1e-7));
  const nearest = div(op("Round", [mul(x, scale)]), scale);
  return add(x, op("StopGradient", [sub(nearest, x)]));
}

/** Contracts the last `bound` axes of `x` with the first of `kernel`, as one plain product. */
export function project(
  x: Tensor,
  kernel: Tensor,
  bias?: Tensor,
  activate: ActivationFunction = (y) => y,
  bound = 1,
): Tensor {
  const [inner, outer] = [kernel.shape.slice(0, bound), kernel.shape.slice(bound)];
  if (!sameShape(x.shape.slice(-bound), inner)) {
    invalid(`was built for inputs that end in ${formatShape(inner)}.`);
  }
  if (x.rank === 2 && kernel.rank === 2 && bound === 1) {
    return activate(biasAdd(matMul(x, kernel), bias));
  }
  const matrix = kernel.rank === 2 && bound === 1 ? kernel : reshape(kernel, [sizeOf(inner), -1]);
  const flatBias = bias && bias.rank !== 1 ? reshape(bias, [-1]) : bias;
  const rows = biasAdd(matMul(reshape(x, [-1, sizeOf(inner)]), matrix), flatBias);
  return reshape(activate(rows), [...x.shape.slice(0, -bound), ...outer]);
}

/**
 * `activation(x · kernel + bias)`, which takes the last axis to `units`.
 *
 * @example
 * tfn.layers.dense({ units: 64, activation: "relu" });
 */
export const dense = builtin(
  "Dense",
  {
    units: count(),
    activation: activationOption("linear"),
    ...kernelOptions,
    ...biasOptions,
    ...loraOptions,
  },
  {
    ...loraTraits,
    file: { write: writeLora },
    keepsMask: true,
    ranks: [2, Infinity],
    build(layer, [shape]) {
      const { units, activation } = layer.config;
      addConfigured(layer, "kernel", [shape[shape.length - 1], units]);
      const bias = addBias(layer, [units]);
      const kernel = addFactors(layer);
      const activate = activationOf(layer);
      // A named activation looks only at the last axis, so it can sit next to the product and fuse.
      if (typeof activation === "string" && activation !== "glu") {
        return ([x]) => project(rounded(layer, x), kernel(), bias, activate);
      }
      return ([x]) => activate(project(rounded(layer, x), kernel(), bias));
    },
  },
);

interface Equation {
  /** With "..." written out as letters. */
  readonly terms: string[];
  readonly sizes: Map<string, number>;
}

function solveEquation(equation: string, input: Shape, declared: (number | null)[]): Equation {
  const written = /^([a-z.]+),([a-z]+)->([a-z.]+)$/i.exec(equation.replaceAll(" ", ""))?.slice(1);
  if (!written) invalid(`equation must look like "ab,bc->ac", but is ${JSON.stringify(equation)}.`);
  const unused = [..."ZYXWVUTSRQPONM"].filter((letter) => !equation.includes(letter));
  const elided = unused.slice(0, input.length - written[0].replace("...", "").length).join("");
  const terms = written.map((term) => term.replace("...", elided));
  if (terms[0].length !== input.length) {
    invalid(`equation ${equation} does not fit an input of shape ${formatShape(input)}.`);
  }
  const sizes = new Map([...terms[0]].map((letter, axis) => [letter, input[axis]]));
  [...written[2].replace("...", "")].reverse().forEach((letter, back) => {
    const size = declared.at(-1 - back);
    if (size != null && size >= 0) sizes.set(letter, size);
  });
  return { terms, sizes };
}

/**
 * A dense layer whose product is `equation`, such as "abc,cd->abd". It has a bias if given
 * `biasAxes`.
 */
export const einsumDense = builtin(
  "EinsumDense",
  {
    equation: required<string>(),
    outputShape: required<PerAxis | readonly (number | null)[]>(),
    activation: activationOption("linear"),
    biasAxes: optional<string>(),
    ...kernelOptions,
    ...weightOptions("bias", "zeros"),
    ...loraOptions,
  },
  {
    ...loraTraits,
    file: { harmless: ["gptqUnpackedColumnSize"], write: writeLora },
    build(layer, [shape]) {
      const { equation, outputShape, biasAxes } = layer.config;
      const { terms, sizes } = solveEquation(equation, shape, [outputShape].flat());
      const [input, weight, output] = terms;
      const shapeOf = (letters: Iterable<string>): number[] =>
        Array.from(letters, (letter) => sizes.get(letter) ?? -1);
      const bound = [...weight].filter((letter) => !output.includes(letter)).join("");
      const made = [...weight].filter((letter) => output.includes(letter)).join("");
      addConfigured(layer, "kernel", shapeOf(weight), "kernel", {
        fans: [sizeOf(shapeOf(bound)), sizeOf(shapeOf(made))],
      });
      const biased = [...output].slice(
        [...output].findIndex((letter) => biasAxes?.includes(letter)),
      );
      const biasShape = shapeOf(biased).map((size, at) =>
        biasAxes?.includes(biased[at]) ? size : 1,
      );
      const bias = biasAxes ? addConfigured(layer, "bias", biasShape) : undefined;
      const kernel = addFactors(layer);
      const activate = activationOf(layer);
      const isProjection =
        bound !== "" &&
        weight === bound + made &&
        input.endsWith(bound) &&
        output === input.slice(0, -bound.length) + made &&
        (!biasAxes || biasAxes === made);
      const summed = [...input].flatMap((letter, axis) => (output.includes(letter) ? [] : axis));
      return ([given]) => {
        const x = rounded(layer, given, summed);
        if (isProjection) return activate(project(x, kernel(), bias, undefined, bound.length));
        const y = op("Einsum", [[x, kernel()]], { equation: `${input},${weight}->${output}` });
        return activate(bias ? add(y, bias) : y);
      };
    },
  },
);

const embeddingOptions = {
  inputDim: count(),
  outputDim: count(),
  maskZero: false,
  ...weightOptions("embeddings", "uniform"),
  ...loraOptions,
};

const embeddingFile = { harmless: ["inputLength", "sparse"], write: writeLora };

function addEmbeddings(layer: Layer<ConfigOf<typeof embeddingOptions>>) {
  const { inputDim, outputDim, maskZero } = layer.config;
  addConfigured(layer, "embeddings", [inputDim, outputDim]);
  const table = addFactors(layer);
  const embed = (x: Tensor): Tensor => {
    const ids = x.dtype === "int64" ? x : cast(x, "int32");
    // As in Keras 3, a negative id counts from the end.
    const rows = layer.differs("refusesNegativeIds")
      ? ids
      : where(op("Less", [ids, 0]), add(ids, inputDim), ids);
    // The mask looks at the input itself, in which 0.5 is not 0.
    return withMask(gather(table(), rows), maskZero ? op("NotEqual", [x, 0]) : undefined);
  };
  return { table, embed };
}

/** Looks up a vector of `outputDim` for each id below `inputDim`. `maskZero` makes id 0 padding. */
export const embedding = builtin("Embedding", embeddingOptions, {
  casts: "nothing",
  ...loraTraits,
  file: embeddingFile,
  build(layer) {
    const { embed } = addEmbeddings(layer);
    return ([x]) => embed(x);
  },
});

/** An `embedding` that, given the argument `reverse`, turns vectors into a logit for each id. */
export const reversibleEmbedding = builtin(
  "ReversibleEmbedding",
  {
    ...embeddingOptions,
    tieWeights: true,
    /** The logits' dtype. */
    reverseDtype: optional<"float16" | "bfloat16" | "float32" | "float64">(),
    logitSoftCap: optional<number>(),
  },
  {
    casts: "floats",
    parameters: ["inputs", "reverse"],
    ...loraTraits,
    file: embeddingFile,
    build(layer) {
      const { config } = layer;
      const { inputDim, outputDim, reverseDtype, logitSoftCap: cap } = config;
      const { table, embed } = addEmbeddings(layer);
      const untied = config.tieWeights
        ? undefined
        : layer.addWeight("reverse_embeddings", [outputDim, inputDim], {
            initializer: config.embeddingsInitializer,
          });
      return ([x], { args }) => {
        if (!args.reverse) return embed(x);
        const logits = project(rounded(layer, x), untied ?? op("Transpose", [table(), [1, 0]]));
        const capped = cap ? mul(op("Tanh", [div(logits, cap)]), cap) : logits;
        return cast(capped, reverseDtype ?? capped.dtype);
      };
    },
  },
);

/** Masks the steps in which every feature equals `maskValue`, 0 by default. */
export const masking = stateless("Masking", { maskValue: 0 }, { casts: "floats" }, (x, config) => {
  const mask = reduce("Any", op("NotEqual", [x, config.maskValue]), -1);
  return withMask(where(expandDims(mask, -1), x, 0), mask);
});

/** Passes its inputs on. */
export const identity = builtin(
  "Identity",
  {},
  { keepsMask: true, casts: "floats", build: () => (inputs) => inputs.map((x) => x.share()) },
);
