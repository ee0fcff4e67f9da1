import {
  ACTIVATION,
  CHAIN,
  type Chain,
  type Instruction,
  type Lowering,
  type Lowerings,
  NORMALIZE,
  type Value,
} from "@tfn/compiler";
import type { DType } from "@tfn/core";
import { type Attrs, DTYPES, hostTensor, type Pointwise, quotient } from "@tfn/core/internal";
import { LAYER_NORM } from "../commands/elementwise.ts";
import { emitTerms, materialize } from "../elementwise/emit-terms.ts";
import { ELEMENTWISE_OPS, faultOf, termOf } from "../elementwise/formulas.ts";
import { read, type Term } from "../elementwise/term.ts";
import { type Lower, lowering, lowers } from "../lowering.ts";

/** The most inputs that one program takes, so that it stays within the kernel's registers. */
export const MAX_OPERANDS = 64;

const lower: Lower<Pointwise> = ({ op, attrs, geometry, inputs, outputs: [y] }, emit) => {
  if (geometry.isMismatch) return emit.alias(y, emit.literal(hostTensor(op === "NotEqual")));
  let terms = inputs.map((input, index) => read(input, geometry.aligned?.[index]));
  while (terms.length > MAX_OPERANDS) {
    const sum = termOf(op, terms.slice(0, MAX_OPERANDS), y.dtype, attrs);
    terms = [read(materialize(emit, sum, y.shape)), ...terms.slice(MAX_OPERANDS)];
  }
  const term = termOf(op, terms, y.dtype, attrs);
  const fault = faultOf(op, attrs);
  if (term.value) emit.alias(y, term.value);
  else emitTerms(emit, [term], [y], fault === undefined ? undefined : () => fault);
};

const OPTIONS: Readonly<Record<string, Omit<Lowering, "lower">>> = {
  Equal: { movesElements: true },
  NotEqual: { movesElements: true },
  Select: { movesElements: true },
  SelectV2: { movesElements: true },
  Cast: {
    supports: ({ SrcT, DstT }: Attrs) =>
      SrcT === DstT || [SrcT, DstT].every((dtype) => DTYPES[dtype as DType].kind !== "quantized"),
  },
};

export const elementwiseLowerings: Lowerings = Object.fromEntries(
  [...ELEMENTWISE_OPS].map((op) => [op, lowering(lower, OPTIONS[op])]),
);

/** An op that can fail stays alone, so that its error names it. */
export function canLink({ op, attrs, geometry }: Instruction): boolean {
  if (!ELEMENTWISE_OPS.has(op)) return false;
  const { aligned, isMismatch } = geometry as Pointwise;
  return !aligned && !isMismatch && faultOf(op, attrs) === undefined;
}

export function termsOfChain({ links, results }: Chain, inputs: readonly Value[]): Term[] {
  const terms = inputs.map((input) => read(input));
  for (const { op, attrs, dtype, operands } of links) {
    const given = operands.map((index) => terms[index]);
    terms.push(termOf(op, given, dtype, attrs));
  }
  return results.map((index) => terms[index]);
}

export const fusedElementwiseLowerings = [
  lowers(ACTIVATION, ({ op, inputs, outputs, geometry }, emit) => {
    const operands = inputs.map((input) => read(input));
    emitTerms(emit, [termOf(op, operands, "float32", { ...geometry })], outputs);
  }),
  lowers(NORMALIZE, ({ inputs: [x, ...rest], outputs: [y], geometry }, emit) => {
    const [scale, offset] = geometry.hasScale ? rest : [undefined, ...rest];
    emit.command(LAYER_NORM, {
      ...geometry,
      x,
      y,
      scale,
      offset,
      rows: quotient(x.size, geometry.length),
    });
  }),
  lowers(CHAIN, ({ inputs, outputs, geometry }, emit) =>
    emitTerms(emit, termsOfChain(geometry, inputs), outputs),
  ),
];
