/** Simple steps spend their time on loads and stores, so two in a row run as one where they can. */
import { STEPS } from "../commands/elementwise.ts";
import type { Term } from "./term.ts";

/** The step that computes `term`. */
export interface Operation {
  readonly term: Term;
  readonly step: string;
  readonly operands: readonly Term[];
}

/** What a step is called in a pair's name, if the other step gives its first or second operand. */
const AS_SECOND: Readonly<Record<string, readonly string[]>> = {
  add: ["Add", "Add"],
  mul: ["Mul", "Mul"],
  sub: ["Sub", "SubFrom"],
  less: ["Less"],
};

/** A running average adds a share of its gap to a target, in one step. By the gap's own step. */
const AVERAGES: Readonly<Record<string, string>> = {
  sub: "towards",
  squareThenSub: "towardsSquare",
};

/** `program` has each step after those that it reads, and so has the result. */
export function pairUp(program: Map<Term, Operation>, results: readonly Term[]): Operation[] {
  const reads = new Map(results.map((term) => [term, 1]));
  for (const { operands } of program.values())
    for (const operand of operands) reads.set(operand, (reads.get(operand) ?? 0) + 1);
  // From the last, so that a product joins the sum after it.
  for (const { term, step, operands } of [...program.values()].reverse()) {
    if (term.dtype !== "float32" || !program.has(term)) continue;
    AS_SECOND[step]?.some((name, side) => {
      const first = program.get(operands[side]);
      const pair = `${first?.step}Then${name}`;
      if (!first || reads.get(first.term) !== 1 || !STEPS.includes(pair)) return false;
      const [a, b = a] = first.operands;
      program.set(term, { term, step: pair, operands: [a, b, operands[1 - side]] });
      return program.delete(first.term);
    });
  }
  for (const { term, step, operands } of program.values()) {
    if (step !== "mulThenAdd") continue;
    const [gap, share, start] = operands;
    const first = program.get(gap);
    const average = first && AVERAGES[first.step];
    if (!average || reads.get(gap) !== 1 || first.operands.at(-1) !== start) continue;
    program.set(term, { term, step: average, operands: [first.operands[0], share, start] });
    program.delete(gap);
  }
  return [...program.values()];
}
