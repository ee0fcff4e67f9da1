import { ACTIVATION, CHAIN, type Instruction, type Lowerings, type Value } from "@tfn/compiler";
import {
  type Attrs,
  argTypes,
  hasTrait,
  hostTensor,
  numbersOf,
  opDefOf,
  type Pointwise,
  sizesIn,
} from "@tfn/core/internal";
import {
  CHECK_INDICES,
  convert,
  ELEMENTWISE_OPS,
  faultOf,
  LOWERINGS,
  read,
  steps,
  type Term,
  termOf,
  termsOfChain,
  widened,
} from "@tfn/cpu";
import { emitTerms, materialize } from "./emit-terms.ts";
import { canWrite, isStored } from "./expression.ts";
import { type Emitter, type Lower, lowers } from "./lowering.ts";

/** An elementwise op that can fail does so for its last operand, which a dispatch of its own looks at. */
export function checkOperand(emit: Emitter, op: string, operand: Value, message: string): void {
  const { host, shape, size } = operand;
  const looksForNaN = hasTrait(op, "checksNumerics");
  if (!looksForNaN && host && !sizesIn(host) && numbersOf(operand).every((each) => each > 0))
    return;
  const x = convert(read(operand), widened(operand.dtype));
  const isOutside = op === "Pow" ? steps.less(x, 0) : steps.equal(x, 0);
  const isBad = looksForNaN ? steps.equal(steps.less(steps.abs(x), Infinity), 0) : isOutside;
  const indices = materialize(emit, convert(isBad, "int32"), shape);
  emit.command(CHECK_INDICES, { indices, count: size, limit: 1 }, () => message);
}

const lower: Lower<Pointwise> = (
  { op, attrs, geometry, inputs, outputs: [y] }: Instruction<Pointwise>,
  emit,
) => {
  if (geometry.isMismatch) return emit.alias(y, emit.literal(hostTensor(op === "NotEqual")));
  const fault = faultOf(op, attrs);
  if (fault) checkOperand(emit, op, inputs[inputs.length - 1], fault);
  const operands = inputs.map((input, index) => read(input, geometry.aligned?.[index]));
  const term = termOf(op, operands, y.dtype, attrs);
  if (term.value) emit.alias(y, term.value);
  else emitTerms(emit, [term], [y]);
};

/** Whether WGSL has every step of the op's formula, for these dtypes. */
function canCompute(op: string, attrs: Attrs): boolean {
  const [inputs, [output]] = [opDefOf(op).inputs, opDefOf(op).outputs].map((args) =>
    argTypes(args, attrs),
  );
  if (op === "Cast" && inputs[0] === output) return true;
  const operands = inputs.map((dtype): Term => ({ dtype }));
  return [...inputs, output].every(isStored) && canWrite(termOf(op, operands, output, attrs));
}

export const elementwiseLowerings: Lowerings = Object.fromEntries(
  [...ELEMENTWISE_OPS].map((op) => [
    op,
    { ...LOWERINGS.get(op), lower, supports: (attrs: Attrs) => canCompute(op, attrs) },
  ]),
);

export const fusedElementwiseLowerings = [
  lowers(ACTIVATION, ({ op, inputs, outputs, geometry }, emit) => {
    const operands = inputs.map((input) => read(input));
    emitTerms(emit, [termOf(op, operands, "float32", { ...geometry })], outputs);
  }),
  lowers(CHAIN, ({ inputs, outputs, geometry }, emit) =>
    emitTerms(emit, termsOfChain(geometry, inputs), outputs),
  ),
];
