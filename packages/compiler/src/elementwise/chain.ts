/** Joins elementwise ops into programs that pass over memory once. */
import type { Attrs, DType, Pointwise } from "@tfn/core/internal";
import type { Rewriter } from "../fusion.ts";
import { fusedOp, type Instruction, isConstant, type Value } from "../ir.ts";
import { MAX_OPERANDS } from "../lowerings/elementwise.ts";
import { emitTerms } from "./emit-terms.ts";
import { ELEMENTWISE_OPS, faultOf, termOf } from "./formulas.ts";
import { read } from "./term.ts";

/** Values are numbered: the chain's inputs, then the result of each link. */
interface Chain {
  readonly links: readonly { op: string; attrs: Attrs; dtype: DType; operands: number[] }[];
  readonly results: readonly number[];
}

const CHAIN = fusedOp<Chain>("Elementwise", ({ inputs, outputs, geometry }, emit) => {
  const terms = inputs.map((input) => read(input));
  for (const { op, attrs, dtype, operands } of geometry.links) {
    terms.push(
      termOf(
        op,
        operands.map((index) => terms[index]),
        dtype,
        attrs,
      ),
    );
  }
  emitTerms(
    emit,
    geometry.results.map((index) => terms[index]),
    outputs,
  );
});

const positions = new WeakMap<Instruction, number>();
let nextPosition = 0;
const positionOf = (instruction: Instruction): number => positions.get(instruction) as number;

/** A forward pass that changes nothing. It tells `asChain` what comes before what. */
export function notePosition(instruction: Instruction): undefined {
  positions.set(instruction, nextPosition++);
}

/** An op that can fail stays alone, so that its error names it. */
function canLink({ op, attrs, geometry, outputs }: Instruction): boolean {
  if (!ELEMENTWISE_OPS.has(op) || isConstant(outputs[0])) return false;
  const { aligned, isMismatch } = geometry as Pointwise;
  return !aligned && !isMismatch && faultOf(op, attrs) === undefined;
}

export function asChain(root: Instruction, build: Rewriter): readonly Value[] | undefined {
  if (!canLink(root) || root.outputs[0].size === 0) return undefined;
  const members: Instruction[] = [];
  const results: Value[] = [];
  const candidates = new Set([root]);
  let operands = 0;
  while (candidates.size > 0) {
    // The latest first, so that it is known which of a value's users are in the chain.
    const next = [...candidates].reduce((a, b) => (positionOf(a) > positionOf(b) ? a : b));
    candidates.delete(next);
    const [value] = next.outputs;
    const outsiders = value.users.filter((user) => !members.includes(user));
    // The chain runs where its root did, which is too late for an earlier user.
    if (outsiders.some((user) => positionOf(user) < positionOf(root))) continue;
    if (operands + next.inputs.length > MAX_OPERANDS) continue;
    operands += next.inputs.length;
    members.unshift(next);
    if (value.isOutput || outsiders.length > 0 || next === root) results.push(value);
    for (const { producer, size } of next.inputs) {
      // A smaller value would be computed again for each element that it is broadcast to.
      if (producer && size === value.size && canLink(producer)) candidates.add(producer);
    }
  }
  if (members.length < 2) return undefined;

  const made = members.map(({ outputs }) => outputs[0]);
  const inputs = [...new Set(members.flatMap((member) => member.inputs))].filter(
    (input) => !made.includes(input),
  );
  const indexOf = (value: Value): number => [...inputs, ...made].indexOf(value);
  const links = members.map((member) => ({
    op: member.op,
    attrs: member.fused ? (member.geometry as Attrs) : member.attrs,
    dtype: member.outputs[0].dtype,
    operands: member.inputs.map(indexOf),
  }));
  const outputs = build.fused(CHAIN, inputs, { links, results: results.map(indexOf) }, results);
  positions.set(outputs[0].producer as Instruction, positionOf(root));
  for (let port = 1; port < results.length; port++) build.replace(results[port], outputs[port]);
  return [outputs[0]];
}
