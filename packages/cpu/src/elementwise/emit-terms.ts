import type { Explain, Value } from "@tfn/compiler";
import type { DType, Shape } from "@tfn/core";
import {
  broadcastStrides,
  DTYPES,
  deriveAll,
  hostOrSizes,
  isComplex,
  remainder,
  sameSize,
  sizeKey,
  times,
} from "@tfn/core/internal";
import { BLOCK_BYTES, ELEMENTWISE, MAX_BLOCK, STEP_GROUP, STEPS } from "../commands/elementwise.ts";
import type { Emitter } from "../lowering.ts";
import { type Operation, pairUp } from "./pairs.ts";
import { isNumber, read, type Term } from "./term.ts";

/** Rows at least this long are read where they lie, and shorter ones are gathered into blocks. */
const LONG_ROW = 192;
/** Gathering a block of a repeating input pays if it then serves a few blocks. */
const MANY_PERIODS = 32;
/** Memory streams a tenth faster if nothing interrupts it for this many blocks. */
const LONGEST_STREAM = 32;

/** A size and a stride for each run of an input's axes, innermost first. */
interface Walk {
  readonly axes: readonly [number, number][];
  readonly period: number;
}

const bytesOf = ({ dtype }: { readonly dtype: DType }): number => DTYPES[dtype].bytes;

function walkOf(input: Shape, output: Shape): Walk {
  const strides = broadcastStrides(input, output);
  const axes: [number, number][] = [];
  let period = 1;
  for (let axis = output.length - 1, covered = 1; axis >= 0; axis--) {
    if (output[axis] === 1) continue;
    const last = axes.at(-1);
    if (last && times(last[0], last[1]) === strides[axis]) last[0] = times(last[0], output[axis]);
    else axes.push([output[axis], strides[axis]]);
    covered = times(covered, output[axis]);
    if (strides[axis] !== 0) period = covered;
  }
  return { axes: axes.length > 0 ? axes : [[1, 1]], period };
}

function linearize(
  emit: Emitter,
  results: readonly Term[],
): { inputs: Term[]; program: Operation[] } {
  const inputs: Term[] = [];
  const program = new Map<Term, Operation>();
  const constants = new Map<string, Term>();
  const constant = (number: number, dtype: DType): Term => {
    const key = dtype + sizeKey(number);
    if (!constants.has(key)) {
      const data = isComplex(dtype)
        ? Float64Array.of(number, 0)
        : hostOrSizes(number, [], dtype).data;
      constants.set(key, read(emit.literal({ dtype, shape: [], data })));
    }
    return constants.get(key) as Term;
  };
  const visit = (term: Term): Term => {
    if (term.operands && !program.has(term)) {
      const operands = term.operands.map((operand) =>
        visit(isNumber(operand) ? constant(operand, term.dtype) : operand),
      );
      program.set(term, { term, step: term.step as string, operands });
    } else if (term.value && !inputs.includes(term)) inputs.push(term);
    return term;
  };
  results.forEach(visit);
  return { inputs, program: pairUp(program, results) };
}

/** Numbers the registers. A temporary's is used again once its last reader has run. */
function allocate(pinned: readonly Term[], program: readonly Operation[]) {
  const registerOf = new Map(pinned.map((term, index) => [term, index]));
  const lastReader = new Map(
    program.flatMap(({ term, operands }) => operands.map((x) => [x, term])),
  );
  const free: number[] = [];
  let registers = pinned.length;
  for (const { term, operands } of program) {
    const dying = [...new Set(operands)]
      .filter((operand) => lastReader.get(operand) === term && !pinned.includes(operand))
      .map((operand) => registerOf.get(operand) as number);
    // A cast cannot work in place.
    if (term.step !== "cast") free.push(...dying.splice(0));
    if (!registerOf.has(term)) registerOf.set(term, free.pop() ?? registers++);
    free.push(...dying);
  }
  return { registerOf, registers };
}

interface Division {
  readonly size: number;
  /** Each input's period, and the length of its innermost run. */
  readonly inputs: readonly (readonly number[])[];
  readonly mostGroups: number;
}

/**
 * Cuts the output into blocks in which the inputs seldom need gathering. Gives the length of a
 * block, that of a span, and the number of spans.
 */
function divide({ size, inputs, mostGroups }: Division): number[] {
  let block = Math.min(MAX_BLOCK, Math.max(Math.floor(mostGroups), 1) * STEP_GROUP);
  let span = size;
  for (const [period, run] of inputs) {
    // A block that holds whole periods finds them still in their register.
    let whole = period;
    while (whole % STEP_GROUP > 0) whole *= 2;
    if (whole <= block && period * MANY_PERIODS <= size) block -= block % whole;
    else if (run >= LONG_ROW) span = Math.min(span, run);
  }
  return [block, span, size / span];
}

const isCheap = ({ step }: Operation): boolean => STEPS.indexOf(step) < STEPS.indexOf("mod");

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
  const { registerOf, registers } = allocate([...inputs, ...results], program);
  const widest = Math.max(...[...registerOf.keys()].map(bytesOf));
  const { shape, size } = outputs[0];
  const walks = inputs.map((input) => walkOf(input.shape as Shape, shape));
  const runs = walks.map(({ period, axes }) => [period, axes[0][0]]);
  const mostGroups = BLOCK_BYTES / (registers * widest * STEP_GROUP);
  const [block, span, spans] = deriveAll({ size, inputs: runs, mostGroups }, divide);
  const uniform = inputs.filter((input, index) => {
    const [width, stride] = walks[index].axes[0];
    return (
      stride === 0 &&
      input.dtype === "float32" &&
      program.every(
        (each) => !each.operands.includes(input) || (isCheap(each) && each.step !== "cast"),
      ) &&
      (width === size || sameSize(remainder(width, span), 0))
    );
  });
  const isWhole = ({ axes }: Walk): boolean => axes.length === 1 && axes[0][1] === 1;
  const needsNoRegisters =
    program.length === 1 &&
    program[0].step !== "cast" &&
    inputs.every((input, index) => isWhole(walks[index]) || uniform.includes(input));
  emit.command(
    ELEMENTWISE,
    {
      block,
      span,
      spans,
      blocksAtOnce: needsNoRegisters ? LONGEST_STREAM : 1,
      inputs: inputs.map(({ value }) => value as Value),
      outputs,
      outputBytes: outputs.map(bytesOf),
      walks: walks.flatMap(({ axes, period }, index) => [
        bytesOf(inputs[index]),
        Number(uniform.includes(inputs[index])),
        period,
        axes.length,
        ...axes.flat(),
      ]),
      steps: program.flatMap(({ term, step, operands: [a, b = a, c = a] }) => [
        STEPS.indexOf(step),
        DTYPES[term.dtype].code,
        ...[term, a, b].map((each) => registerOf.get(each) as number),
        step === "cast" ? DTYPES[a.dtype].code : (registerOf.get(c) as number),
        [c, b, a].reduce((bits, operand) => 2 * bits + Number(uniform.includes(operand)), 0),
      ]),
      anyStep: "cast",
      registers,
      registerBytes: times(block, widest),
      cost: program.reduce((cycles, each) => cycles + (isCheap(each) ? 0.1 : 0.7) * widest, 0),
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
