/** Turns any Einsum into one strided, batched matrix product, copying only where strides cannot do. */

import { type Shape, TfnError } from "@tfn/core";
import {
  type Contraction,
  isComplex,
  isLess,
  numbersOf,
  sameSize,
  sizeOf,
  stridesOf,
  times,
} from "@tfn/core/internal";
import { type Builder, type Instruction, isConstant, producerOf, type Value } from "../ir/ir.ts";
import { cast, filled, integers, reshape, transpose } from "../ir/values.ts";
import { type Axis, buildLinear, type Product } from "./linear.ts";

type Labels = readonly string[];
type Sizes = (labels: Labels) => Shape;

/** A value whose elements lie in the order of `labels`. Axes of size 1 have no label. */
interface Term {
  readonly value: Value;
  readonly labels: Labels;
}

const unique = (labels: Labels): Labels => [...new Set(labels)];
const within = (labels: Labels, others: Labels): Labels => labels.filter((l) => others.includes(l));
const without = (labels: Labels, others: Labels): Labels =>
  labels.filter((label) => !others.includes(label));

const sameOrder = (labels: Labels, others: Labels): boolean =>
  labels.length === others.length && labels.every((label, axis) => label === others[axis]);

const termOf = (value: Value, labels: Labels): Term => ({
  value,
  labels: labels.filter((_, axis) => value.shape[axis] !== 1),
});

/** A transposed operand is read where it lies, if its innermost axis stays one of the matrix's. */
function untransposed(value: Value, labels: Labels, batch: Labels): Term {
  const producer = isConstant(value) ? undefined : producerOf(value, "Transpose");
  if (producer) {
    const order = numbersOf(producer.inputs[1]).map(
      (axis) => (axis + labels.length) % labels.length,
    );
    const term = termOf(
      producer.inputs[0],
      order.map((_, axis) => labels[order.indexOf(axis)]),
    );
    if (!batch.includes(term.labels.at(-1) ?? "")) return term;
  }
  return termOf(value, labels);
}

function arrange(build: Builder, sizes: Sizes, { value, labels }: Term, order: Labels): Term {
  if (sameOrder(labels, order)) return { value, labels };
  const axes = order.map((label) => labels.indexOf(label));
  return { value: transpose(build, reshape(build, value, sizes(labels)), axes), labels: order };
}

/** The flat positions at which the axes that share a label have the same index. */
function diagonal(build: Builder, sizes: Sizes, labels: Labels): Value {
  const strides = stridesOf(sizes(labels));
  let positions = [0];
  for (const label of unique(labels)) {
    const step = strides.reduce(
      (sum, stride, axis) => sum + (labels[axis] === label ? stride : 0),
      0,
    );
    const offsets = Array.from({ length: sizes([label])[0] }, (_, index) => index * step);
    positions = positions.flatMap((position) => offsets.map((offset) => position + offset));
  }
  return integers(build, positions, [positions.length, 1]);
}

/** Takes diagonals, and sums over the axes that nothing else has. */
function simplify(build: Builder, sizes: Sizes, { value, labels }: Term, needed: Labels): Term {
  const distinct = unique(labels);
  if (distinct.length < labels.length) {
    const flat = reshape(build, value, [value.size]);
    [value] = build.op("GatherNd", [flat, diagonal(build, sizes, labels)]);
  }
  const summed = without(distinct, needed).map((label) => distinct.indexOf(label));
  if (summed.length > 0) {
    [value] = build.op("Sum", [reshape(build, value, sizes(distinct)), integers(build, summed)]);
  }
  return { value, labels: within(distinct, needed) };
}

/** Joins neighbouring axes wherever one stride spans both. */
function merge(axes: readonly Axis[]): Axis[] {
  const merged: Axis[] = [];
  for (const axis of axes) {
    const { size, a, b, y } = axis;
    const outer = merged.at(-1);
    if (outer?.a === times(a, size) && outer.b === times(b, size) && outer.y === times(y, size)) {
      merged[merged.length - 1] = { ...axis, size: times(outer.size, size) };
    } else merged.push(axis);
  }
  return merged;
}

const UNIT: Axis = { size: 1, a: 1, b: 1, y: 1 };

/** Undefined if the summed axes do not merge, or a batch axis is innermost in the result. */
function planProduct(sizes: Sizes, a: Labels, b: Labels, y: Labels): Product | undefined {
  const strideIn = (labels: Labels, label: string): number =>
    stridesOf(sizes(labels))[labels.indexOf(label)] ?? 0;
  const axesOf = (labels: Labels): Axis[] =>
    labels.map((label) => ({
      size: sizes([label])[0],
      a: strideIn(a, label),
      b: strideIn(b, label),
      y: strideIn(y, label),
    }));
  const summed = merge(axesOf(without(a, y)));
  const rows = merge(axesOf(without(y, b))).sort((p, q) => (isLess(p.size, q.size) ? -1 : 1));
  const columns = merge(axesOf(without(y, a)));
  if (summed.length > 1 || (columns.length > 0 && columns.at(-1)?.y !== 1)) return undefined;
  // The longest axis of rows and the innermost of columns make the matrix. The others are batch axes.
  const m = rows.pop() ?? UNIT;
  const n = columns.pop() ?? UNIT;
  const k = summed[0] ?? UNIT;
  const batch = [...axesOf(within(within(y, a), b)), ...rows, ...columns];
  return { kind: "product", m, n, k, batch };
}

function multiply(
  build: Builder,
  sizes: Sizes,
  [a, b]: Term[],
  result: Labels,
  shape: Shape,
): Term {
  // The operand that has the result's innermost axis goes on the right.
  if (without(result.slice(-1), b.labels).length > 0) [a, b] = [b, a];
  const batch = within(within(result, a.labels), b.labels);
  const rows = without(result, b.labels);
  const columns = without(result, a.labels);
  const summed = without(a.labels, result);

  // Each lies as it is, or is copied into the order of a plain batched product. The operands are
  // copied before the result is, and the right one, which is often constant, first.
  for (const labels of [result, [...batch, ...rows, ...columns]]) {
    for (const left of [a.labels, [...batch, ...rows, ...summed]]) {
      for (const right of [b.labels, [...batch, ...summed, ...columns]]) {
        const operation = planProduct(sizes, left, right, labels);
        if (!operation) continue;
        const x = arrange(build, sizes, a, left).value;
        const weights = arrange(build, sizes, b, right).value;
        const isFinal = labels === result && sameSize(sizeOf(shape), sizeOf(sizes(labels)));
        const linear = { operation, x, weights, shape: isFinal ? shape : sizes(labels) };
        return { value: buildLinear(build, linear), labels };
      }
    }
  }
  throw new TfnError("INTERNAL", "a plain batched product has no plan.");
}

/** Most of a model's products are two plain matrices, whose labels need no working out. */
function plainProduct({ op, attrs, inputs }: Instruction): Product | undefined {
  const isPlain = op === "MatMul" && !attrs.transpose_a && !attrs.transpose_b;
  if (!isPlain || inputs.some((input) => producerOf(input, "Transpose"))) return undefined;
  const [m, k] = inputs[0].shape;
  const n = inputs[1].shape[1];
  if ([m, k, n].includes(1)) return undefined;
  return {
    kind: "product",
    m: { size: m, a: k, b: 0, y: n },
    n: { size: n, a: 0, b: 1, y: 1 },
    k: { size: k, a: 1, b: n, y: 0 },
    batch: [],
  };
}

export function buildContraction(instruction: Instruction<Contraction>, build: Builder): Value {
  const { inputs, outputs, attrs, geometry } = instruction;
  const { dtype, shape } = outputs[0];
  if (inputs.some(({ size }) => size === 0)) return filled(build, 0, shape, dtype);
  const operation = plainProduct(instruction);
  if (operation) return buildLinear(build, { operation, x: inputs[0], weights: inputs[1], shape });

  const { inputLabels, outputLabels } = geometry;
  const batch = inputLabels.reduce(within, outputLabels);
  let terms = inputs.map((input, index) => {
    const isConjugated = isComplex(dtype) && attrs[index ? "adj_y" : "adj_x"];
    const value = cast(build, isConjugated ? build.op("Conj", [input])[0] : input, dtype);
    return untransposed(value, inputLabels[index], batch);
  });
  const known = new Map<string, number>();
  inputs.forEach((input, index) => {
    for (const [axis, size] of input.shape.entries()) {
      if (size !== 1) known.set(inputLabels[index][axis], size);
    }
  });
  const sizes: Sizes = (labels) => labels.map((label) => known.get(label) as number);
  const wanted = outputLabels.filter((label) => known.has(label));
  const result = unique(wanted);
  terms = terms.map((term, index) =>
    simplify(build, sizes, term, [...result, ...(terms[1 - index]?.labels ?? [])]),
  );

  const product = terms.length > 1 ? multiply(build, sizes, terms, result, shape) : terms[0];
  let { value } = arrange(build, sizes, product, result);
  if (result.length < wanted.length) {
    const updates = reshape(build, value, [value.size]);
    const size = integers(build, [sizeOf(shape)]);
    [value] = build.op("ScatterNd", [diagonal(build, sizes, wanted), updates, size]);
  }
  return reshape(build, value, shape);
}
