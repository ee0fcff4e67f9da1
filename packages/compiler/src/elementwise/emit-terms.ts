import {
  broadcastStrides,
  DTYPES,
  type DType,
  hostTensor,
  isComplex,
  type Shape,
} from "@tfn/core/internal";
import { BLOCK_BYTES, ELEMENTWISE, MAX_BLOCK, STEP_GROUP, STEPS } from "../commands/elementwise.ts";
import type { Value } from "../ir.ts";
import type { Emitter, Explain } from "../lowering.ts";
import { read, type Term } from "./term.ts";

/** Rows at least this long are read where they lie, and shorter ones are gathered into blocks. */
const LONG_ROW = 192;
const FIRST_COSTLY_STEP = STEPS.indexOf("mod");

const bytesOf = ({ dtype }: { readonly dtype: DType }): number => DTYPES[dtype].bytes;

/** How an input is read: a size and a stride for each run of axes, innermost first. */
function walkOf(input: Shape, output: Shape): { axes: [number, number][]; period: number } {
  const strides = broadcastStrides(input, output);
  const axes: [number, number][] = [];
  let period = 1;
  for (let axis = output.length - 1, covered = 1; axis >= 0; axis--) {
    if (output[axis] === 1) continue;
    const last = axes.at(-1);
    if (last && last[0] * last[1] === strides[axis]) last[0] *= output[axis];
    else axes.push([output[axis], strides[axis]]);
    covered *= output[axis];
    if (strides[axis] > 0) period = covered;
  }
  return { axes: axes.length > 0 ? axes : [[1, 1]], period };
}

/** The inputs and steps that `results` need, each step after its operands. */
function linearize(emit: Emitter, results: readonly Term[]) {
  const inputs: Term[] = [];
  const program = new Map<Term, Term[]>();
  const constants = new Map<string, Term>();
  const constant = (number: number, dtype: DType): Term => {
    const key = dtype + number;
    if (!constants.has(key)) {
      const data = isComplex(dtype)
        ? Float64Array.of(number, 0)
        : hostTensor(number, [], dtype).data;
      constants.set(key, read(emit.literal({ dtype, shape: [], data })));
    }
    return constants.get(key) as Term;
  };
  const visit = (term: Term): Term => {
    if (term.operands && !program.has(term)) {
      const operands = term.operands.map((operand) =>
        visit(typeof operand === "number" ? constant(operand, term.dtype) : operand),
      );
      program.set(term, operands);
    } else if (term.value && !inputs.includes(term)) inputs.push(term);
    return term;
  };
  results.forEach(visit);
  return { inputs, program: [...program] };
}

/** Writes each term to its output. The outputs have one size, and the first gives the shape. */
export function emitTerms(
  emit: Emitter,
  terms: readonly Term[],
  outputs: readonly Value[],
  explain?: Explain,
): void {
  // Each output needs a step of its own to write it.
  const results = terms.map((term, port) =>
    term.step && terms.indexOf(term) === port
      ? term
      : { dtype: term.dtype, step: "cast", operands: [term] },
  );
  const { inputs, program } = linearize(emit, results);

  const registerOf = new Map([...inputs, ...results].map((term, index) => [term, index]));
  const pinned = registerOf.size;
  const lastUse = new Map(program.flatMap(([term, operands]) => operands.map((x) => [x, term])));
  const free: number[] = [];
  let registers = pinned;
  const steps = program.flatMap(([term, operands]) => {
    const isCast = term.step === "cast";
    const dying = [...new Set(operands)]
      .filter((operand) => lastUse.get(operand) === term)
      .map((operand) => registerOf.get(operand) as number)
      .filter((register) => register >= pinned);
    // A cast cannot work in place.
    if (!isCast) free.push(...dying);
    const y = registerOf.get(term) ?? free.pop() ?? registers++;
    if (isCast) free.push(...dying);
    registerOf.set(term, y);
    const [a, b = a, c = a] = operands.map((operand) => registerOf.get(operand) as number);
    const last = isCast ? DTYPES[operands[0].dtype].code : c;
    return [STEPS.indexOf(term.step as string), DTYPES[term.dtype].code, y, a, b, last];
  });

  const { shape, size } = outputs[0];
  const widest = Math.max(...[...registerOf.keys()].map(bytesOf));
  const groups = Math.floor(BLOCK_BYTES / (registers * widest * STEP_GROUP));
  let block = Math.min(MAX_BLOCK, Math.max(groups, 1) * STEP_GROUP);
  let span = size;
  const walks = inputs.map((input) => walkOf(input.shape as Shape, shape));
  for (const { axes, period } of walks) {
    // A block that holds whole periods finds them still in their register.
    let whole = period;
    while (whole % STEP_GROUP > 0) whole *= 2;
    if (whole <= block && period < size) block -= block % whole;
    else if (axes[0][0] >= LONG_ROW) span = Math.min(span, axes[0][0]);
  }
  const cycles = program.map(([{ step }]) =>
    STEPS.indexOf(step as string) < FIRST_COSTLY_STEP ? 0.3 : 3,
  );
  emit.command(
    ELEMENTWISE,
    {
      inputs: inputs.map(({ value }) => value as Value),
      outputs,
      outputBytes: outputs.map(bytesOf),
      walks: walks.flatMap(({ axes, period }, index) => [
        bytesOf(inputs[index]),
        period,
        axes.length,
        ...axes.flat(),
      ]),
      steps,
      spans: size / span,
      span,
      block,
      registers,
      registerBytes: block * widest,
      cost: (cycles.reduce((sum, each) => sum + each) * widest) / 4,
    },
    explain,
  );
}

/** A buffer that holds the term, which may be the one that it reads. */
export function materialize(emit: Emitter, term: Term, shape: Shape): Value {
  if (term.value) return term.value;
  const buffer = emit.temporary(term.dtype, shape);
  emitTerms(emit, [term], [buffer]);
  return buffer;
}
