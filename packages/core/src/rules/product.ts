/** Matrix products and Einsum, all described as Einsum is. */
import { invalid } from "../support/errors.ts";
import { broadcastShapes, compatibleShapes, formatShape, type Shape } from "../tensor/shape.ts";
import { checkRank, forOps, type Operand, type Rules, rule } from "./rule.ts";

/** A label names an axis. Those that the output lacks are summed over. */
export interface Contraction {
  readonly shapes: readonly Shape[];
  readonly inputLabels: readonly (readonly string[])[];
  readonly outputLabels: readonly string[];
}

/** Broadcast axes line up at the right. */
const batchLabels = (rank: number): string[] =>
  Array.from({ length: rank }, (_, axis) => `.${rank - axis}`);

function multiply(operands: readonly Operand[], flips: readonly boolean[]): Contraction {
  const [a, b] = operands.map(({ shape }) => shape);
  const pairOf = <T>(pair: T[], index: number): T[] => (flips[index] ? pair.reverse() : pair);
  const [[m, left], [right, n]] = [a, b].map((shape, index) => pairOf(shape.slice(-2), index));
  if (!compatibleShapes([left], [right])) {
    invalid(
      `${formatShape(a)} and ${formatShape(b)} disagree on the inner dimension (${left} vs ${right}).`,
    );
  }
  const batch = broadcastShapes(a.slice(0, -2), b.slice(0, -2));
  return {
    shapes: [[...batch, m, n]],
    inputLabels: [
      [...batchLabels(a.length - 2), ...pairOf(["m", "k"], 0)],
      [...batchLabels(b.length - 2), ...pairOf(["k", "n"], 1)],
    ],
    outputLabels: [...batchLabels(batch.length), "m", "n"],
  };
}

function batchMultiply(
  [x, y]: readonly Operand[],
  { adj_x, adj_y }: { adj_x: boolean; adj_y: boolean },
): Contraction {
  checkRank("x", x, 2, Infinity);
  checkRank("y", y, 2, Infinity);
  return multiply([x, y], [adj_x, adj_y]);
}

function einsum(inputs: readonly Operand[], { equation }: { equation: string }): Contraction {
  const refuse = (reason: string): never =>
    invalid(
      `the equation "${equation}" ${reason}. The shapes are ${inputs.map(({ shape }) => formatShape(shape)).join(" and ")}.`,
    );
  const sides = String(equation).split("->");
  const terms = sides[0].split(",");
  if (sides.length !== 2) refuse('must have one "->"');
  if (terms.length !== inputs.length || terms.length > 2) {
    refuse("must have a term for each input, and at most two");
  }
  const parse = (term: string): string[][] => {
    const parts = term.split("...");
    if (parts.length > 2 || parts.join("").includes(".")) refuse(`has a stray dot in "${term}"`);
    return parts.map((part) => [...part]);
  };

  const sizes = new Map<string, number>();
  let batch: Shape = [];
  const inputLabels = terms.map((term, index) => {
    const { shape } = inputs[index];
    const [before, after] = parse(term);
    const spare = shape.length - before.length - (after?.length ?? 0);
    if (after ? spare < 0 : spare !== 0) refuse(`does not match the rank of input ${index}`);
    batch = broadcastShapes(batch, shape.slice(before.length, before.length + spare));
    const labels = [...before, ...batchLabels(spare), ...(after ?? [])];
    labels.forEach((label, axis) => {
      const known = sizes.get(label) ?? -1;
      if (label[0] !== "." && !compatibleShapes([known], [shape[axis]])) {
        refuse(`gives ${label} two sizes, ${known} and ${shape[axis]}`);
      }
      if (known === -1) sizes.set(label, shape[axis]);
    });
    return labels;
  });
  const batchAxes = batchLabels(batch.length);
  for (const [axis, label] of batchAxes.entries()) sizes.set(label, batch[axis]);

  const [before, after] = parse(sides[1]);
  if (!after && batch.length > 0) refuse('needs "..." in its output');
  const outputLabels = [...before, ...batchAxes, ...(after ?? [])];
  const shape = outputLabels.map(
    (label) => sizes.get(label) ?? refuse(`has ${label} in its output only`),
  );
  return { shapes: [shape], inputLabels, outputLabels };
}

const PARTIAL = { partial: true };

export const productRules: Rules = {
  MatMul: rule(([a, b], attrs: { transpose_a: boolean; transpose_b: boolean }) => {
    checkRank("a", a, 2);
    checkRank("b", b, 2);
    return multiply([a, b], [attrs.transpose_a, attrs.transpose_b]);
  }, PARTIAL),
  BatchMatMul: rule(([x, y], attrs: { adj_x: boolean; adj_y: boolean }) => {
    if (!compatibleShapes(x.shape.slice(0, -2), y.shape.slice(0, -2))) {
      invalid(
        `${formatShape(x.shape)} and ${formatShape(y.shape)} differ in their batch axes. BatchMatMulV2 broadcasts them.`,
      );
    }
    return batchMultiply([x, y], attrs);
  }, PARTIAL),
  ...forOps("BatchMatMulV2 BatchMatMulV3", rule(batchMultiply, PARTIAL)),
  Einsum: rule(einsum, PARTIAL),
};
