/** Turns expressions into as few dispatches as a shader's bindings allow. */

import type { Value } from "@tfn/compiler";
import type { Shape } from "@tfn/core";
import { ceilQuotient, DTYPES, settle, sizeOf, sumOf, times } from "@tfn/core/internal";
import { read, type Term } from "@tfn/cpu";
import { ELEMENTWISE } from "../kernels/elementwise.ts";
import { MOST_BINDINGS } from "../shader/shader.ts";
import { Expression, heldAs, isKnownScalar, operandsOf } from "./expression.ts";
import type { Emitter } from "./lowering.ts";

function dispatch(emit: Emitter, terms: readonly Term[], outputs: readonly Value[]): void {
  const { statements, constants, inputs } = new Expression(terms);
  emit.command(ELEMENTWISE, {
    statements,
    constants,
    outputs,
    inputs: inputs.map(({ value }) => value as Value),
    shape: outputs[0].shape,
    shapes: inputs.map(({ shape }) => shape as Shape),
  });
}

export function materialize(emit: Emitter, term: Term, shape: Shape): Value {
  if (term.value) return term.value;
  const value = emit.temporary(term.dtype, shape);
  emitTerms(emit, [term], [value]);
  return value;
}

/** The outputs have one size. */
export function emitTerms(emit: Emitter, terms: readonly Term[], outputs: readonly Value[]): void {
  const { shape } = outputs[0];
  const pagesOf = (byteLength: number): number =>
    settle(ceilQuotient(byteLength, emit.target.pageBytes));
  const leaves = new Map<Term, ReadonlySet<Term>>();
  const leavesOf = (list: readonly Term[]): Set<Term> =>
    new Set(list.flatMap((term) => [...(leaves.get(term) ?? [term])]));
  const bindingsFor = (list: readonly Term[], results: readonly Term[]): number =>
    sumOf([...leavesOf(list)].map(({ value }) => pagesOf((value as Value).byteLength))) +
    sumOf(results.map(({ dtype }) => pagesOf(times(sizeOf(shape), DTYPES[dtype].bytes))));

  /** The same term, with enough of its operands computed beforehand. */
  const fitted = new Map<Term, Term>();
  function fit(term: Term): Term {
    if (term.value && isKnownScalar(term.value)) leaves.set(term, new Set());
    if (term.value || fitted.has(term)) return fitted.get(term) ?? term;
    const parts = operandsOf(term);
    const steps = parts.filter((part) => !fit(part).value);
    steps.sort((a, b) => bindingsFor([fit(a)], []) - bindingsFor([fit(b)], []));
    while (steps.length > 0 && bindingsFor(parts.map(fit), [term]) > MOST_BINDINGS) {
      const widest = steps.pop() as Term;
      if (fit(widest).value) continue;
      const value = emit.temporary(heldAs(widest.dtype), shape);
      dispatch(emit, [fit(widest)], [value]);
      fitted.set(widest, read(value));
    }
    const operands = term.operands?.map((each) => (typeof each === "number" ? each : fit(each)));
    const result = { ...term, operands };
    leaves.set(result, leavesOf(parts.map(fit)));
    fitted.set(term, result);
    return result;
  }

  const results = terms.map(fit);
  for (let start = 0, end = 1; start < results.length; start = end++) {
    const fits = (group: readonly Term[]): boolean => bindingsFor(group, group) <= MOST_BINDINGS;
    while (end < results.length && fits(results.slice(start, end + 1))) end++;
    dispatch(emit, results.slice(start, end), outputs.slice(start, end));
  }
}
