import { type Attrs, DTYPES, type DType, hostTensor, type Pointwise } from "@tfn/core/internal";
import { emitTerms, materialize } from "../elementwise/emit-terms.ts";
import { ELEMENTWISE_OPS, faultOf, termOf } from "../elementwise/formulas.ts";
import { read } from "../elementwise/term.ts";
import { type Lower, type Lowering, type Lowerings, lowering } from "../lowering.ts";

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
