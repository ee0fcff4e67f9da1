/** Einsum as a matrix product. TF.js's own knows no ellipsis, and holds every term before it sums. */

import type { Value } from "../../formats/tensorflow/emitter.ts";
import type { Respelling, Spelling } from "./spelling.ts";

interface Term {
  readonly value: Value;
  readonly letters: readonly string[];
}

/** No equation has these for letters. */
const ELIDED = "0123456789";

const among = (letters: readonly string[], others: readonly string[]): string[] =>
  letters.filter((letter) => others.includes(letter));
const besides = (letters: readonly string[], others: readonly string[]): string[] =>
  letters.filter((letter) => !others.includes(letter));
const axesIn = ({ letters }: Term, wanted: readonly string[]): number[] =>
  wanted.map((letter) => letters.indexOf(letter));

function inOrder(write: Spelling, term: Term, order: readonly string[]): Value {
  const axes = axesIn(term, order);
  const isInOrder = axes.every((axis, at) => axis === at);
  return isInOrder ? term.value : write.op("Transpose", [term.value, axes]);
}

function summedTo(write: Spelling, term: Term, needed: readonly string[]): Term {
  const summed = axesIn(term, besides(term.letters, needed));
  if (summed.length === 0) return term;
  return { value: write.op("Sum", [term.value, summed]), letters: among(term.letters, needed) };
}

function product(write: Spelling, a: Term, b: Term, output: readonly string[]): Term {
  const shared = among(a.letters, b.letters);
  const [batch, depth] = [among(output, shared), besides(shared, output)];
  const [rows, columns] = [besides(a.letters, shared), besides(b.letters, shared)];
  const sizes = (term: Term, letters: readonly string[]): Value =>
    write.op("GatherV2", [
      write.op("Shape", [term.value]),
      axesIn(term, letters),
      write.integer(0),
    ]);
  const sizesIfAny = (term: Term, letters: readonly string[]): Value[] =>
    letters.length > 0 ? [sizes(term, letters)] : [];
  const matrices = (term: Term, ...groups: (readonly string[])[]): Value => {
    const ordered = inOrder(write, term, [...batch, ...groups.flat()]);
    if (groups.every(({ length }) => length === 1)) return ordered;
    const joined = groups.map((group) =>
      group.length > 0 ? write.op("Prod", [sizes(term, group), [0]], { keep_dims: true }) : [1],
    );
    return write.op("Reshape", [ordered, write.concat([...sizesIfAny(term, batch), ...joined])]);
  };
  const operands = [matrices(a, rows, depth), matrices(b, depth, columns)];
  const value = write.op(batch.length > 0 ? "BatchMatMulV2" : "MatMul", operands);
  const letters = [...batch, ...rows, ...columns];
  if (rows.length === 1 && columns.length === 1) return { value, letters };
  const parts = [
    ...sizesIfAny({ value, letters: batch }, batch),
    ...sizesIfAny(a, rows),
    ...sizesIfAny(b, columns),
  ];
  const shape = parts.length > 1 ? write.concat(parts) : (parts[0] ?? []);
  return { value: write.op("Reshape", [value, shape]), letters };
}

export const einsum: Respelling = (write, inputs) => {
  const [written, result] = `${write.attrs.equation}`.replaceAll(" ", "").split("->");
  let mostElided = 0;
  const terms: Term[] = [];
  const spelled = (text: string, count: number): string[] => [
    ...text.replace("...", ELIDED.slice(ELIDED.length - count)),
  ];
  for (const [at, text] of written.split(",").entries()) {
    const rank = text.includes("...") ? write.exampleOf(at)?.length : text.length - "...".length;
    if (rank === undefined) return "with an ellipsis for an unknown number of axes";
    const count = text.includes("...") ? rank - text.length + "...".length : 0;
    const letters = spelled(text, count);
    if (new Set(letters).size < letters.length) return "of a diagonal";
    mostElided = Math.max(mostElided, count);
    terms.push({ value: inputs[at], letters });
  }
  const output = spelled(result, mostElided);
  if (new Set(output).size < output.length) return "of a diagonal";
  const [a, b] = terms.map((term, at) =>
    summedTo(write, term, [...output, ...(terms[1 - at]?.letters ?? [])]),
  );
  return inOrder(write, b ? product(write, a, b, output) : a, output);
};
