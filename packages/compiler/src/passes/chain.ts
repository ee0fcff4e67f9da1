/** Joins elementwise ops into programs that pass over memory once. */

import { type Attrs, sameSize } from "@tfn/core/internal";
import { CHAIN } from "../fused/ops.ts";
import { type Instruction, isConstant, type Value } from "../ir/ir.ts";
import type { Rewriter } from "../ir/target.ts";

const positions = new WeakMap<Instruction, number>();
let nextPosition = 0;
const positionOf = (instruction: Instruction): number => positions.get(instruction) as number;

/** A forward pass that changes nothing. It tells `asChain` what comes before what. */
export function notePosition(instruction: Instruction): undefined {
  positions.set(instruction, nextPosition++);
}

export function asChain(root: Instruction, build: Rewriter): readonly Value[] | undefined {
  const { chains } = build.target;
  if (!chains) return undefined;
  const canLink = (instruction: Instruction): boolean =>
    chains.canLink(instruction) && !isConstant(instruction.outputs[0]);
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
    if (operands + next.inputs.length > chains.mostOperands) continue;
    operands += next.inputs.length;
    members.unshift(next);
    if (value.isOutput || outsiders.length > 0 || next === root) results.push(value);
    for (const { producer, size } of next.inputs) {
      // A smaller value would be computed again for each element that it is broadcast to.
      if (producer && canLink(producer) && sameSize(size, value.size)) candidates.add(producer);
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
    attrs: member.isFused ? (member.geometry as Attrs) : member.attrs,
    dtype: member.outputs[0].dtype,
    operands: member.inputs.map(indexOf),
  }));
  const outputs = build.fused(CHAIN, inputs, { links, results: results.map(indexOf) }, results);
  positions.set(outputs[0].producer as Instruction, positionOf(root));
  for (let port = 1; port < results.length; port++) build.replace(results[port], outputs[port]);
  return [outputs[0]];
}
