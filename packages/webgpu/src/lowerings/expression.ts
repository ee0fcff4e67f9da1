/** Writes the CPU's elementwise formulas, which are trees of steps, as WGSL. */

import type { Value } from "@tfn/compiler";
import type { DType } from "@tfn/core";
import { isHalf, sizesIn } from "@tfn/core/internal";
import type { Term } from "@tfn/cpu";
import { typeOf, widthOf } from "../shader/elements.ts";
import { isInLibrary } from "../shader/library.ts";
import { type Accepts, isComputed } from "./lowering.ts";

export const operandsOf = ({ operands = [] }: Term): Term[] =>
  operands.filter((operand) => typeof operand !== "number");

/** The formulas widen complex64 on the way, which WGSL cannot. */
export const heldAs = (dtype: DType): DType => (dtype === "complex128" ? "complex64" : dtype);

export const isStored: Accepts = (dtype) => isComputed(dtype) || dtype === "complex64";

export const canWrite = (term: Term): boolean =>
  isStored(heldAs(term.dtype)) &&
  (!term.step ||
    term.step === "cast" ||
    isInLibrary(`${typeOf(heldAs(term.dtype))}_${term.step}`)) &&
  operandsOf(term).every(canWrite);

/** Such a value travels with the dispatch's numbers, and needs no binding. */
export const isKnownScalar = ({ host, size, dtype }: Value): boolean =>
  host !== undefined && size === 1 && !sizesIn(host) && !isHalf(dtype) && isComputed(dtype);

function toFloat(x: string, from: DType): string {
  if (from === "int64") return `float_of_long(${x})`;
  return from === "uint32" ? `f32(u32(${x}))` : `f32(${x})`;
}

function toLong(x: string, from: DType): string {
  if (typeOf(from) === "f32") return `long_of_float(${x})`;
  return from === "uint32" ? `vec2u(u32(${x}), 0)` : `long_of_int(${x})`;
}

function toInt(x: string, from: DType, to: DType): string {
  if (from === "int64") return `i32(${x}.x)`;
  if (typeOf(from) === "i32") return x;
  return to === "uint32" ? `i32(long_of_float(${x}).x)` : `int_of_float(${x})`;
}

function conversion(x: string, from: DType, to: DType): string {
  if (from === to) return x;
  if (to === "complex64") return `vec2f(${toFloat(x, from)}, 0)`;
  if (from === "complex64") return conversion(`${x}.x`, "float32", to);
  if (to === "bool") {
    if (from === "int64") return `i32(any(${x} != vec2u()))`;
    return `i32(${typeOf(from) === "f32" ? `magnitude_of(${x})` : x} != 0)`;
  }
  if (to === "float32") return toFloat(x, from);
  if (isHalf(to)) return `from_${to}(to_${to}(${toFloat(x, from)}))`;
  if (to === "int64") return toLong(x, from);
  const word = toInt(x, from, to);
  if (widthOf(to) === 4) return word;
  return `i32(extractBits(${to.startsWith("u") ? "u32" : "i32"}(${word}), 0, ${8 * widthOf(to)}))`;
}

export class Expression {
  /** The terms that read a buffer. */
  readonly inputs: Term[] = [];
  readonly constants: number[] = [];
  private readonly lines: string[] = [];
  private readonly names = new Map<Term, string>();

  constructor(results: readonly Term[]) {
    for (const [port, result] of results.entries())
      this.lines.push(`set_y${port}(i, ${this.nameOf(result)});`);
  }

  get statements(): string {
    return this.lines.join("\n");
  }

  private nameOf(term: Term): string {
    if (!this.names.has(term)) {
      const text = term.value ? this.read(term, term.value) : this.compute(term);
      this.names.set(term, `v${this.names.size}`);
      this.lines.push(`let ${this.names.get(term)} = ${text};`);
    }
    return this.names.get(term) as string;
  }

  private read(term: Term, value: Value): string {
    if (isKnownScalar(value)) return this.constant(value.host?.[0] as number, term.dtype);
    const port = this.inputs.push(term) - 1;
    return `get_x${port}(at${port})`;
  }

  private compute({ dtype: wide, step, operands = [] }: Term): string {
    const dtype = heldAs(wide);
    const first = operands[0] as Term;
    if (step === "cast") return conversion(this.nameOf(first), heldAs(first.dtype), dtype);
    const argumentsOf = (list: NonNullable<Term["operands"]>): string[] =>
      list.map((each) =>
        typeof each === "number" ? this.constant(each, dtype) : this.nameOf(each),
      );
    if ((step === "floor" || step === "trunc") && first.step === "div")
      return `f32_${step}(whole_quotient(${argumentsOf(first.operands ?? [])}))`;
    return `${typeOf(dtype)}_${step}(${argumentsOf(operands)})`;
  }

  /** As data, so that one pipeline serves every number, and no driver folds an infinity or a zero away. */
  private constant(number: number | bigint, dtype: DType): string {
    const type = typeOf(dtype);
    if (type === "vec2f") return `vec2f(${this.constant(number, "float32")}, 0)`;
    const { buffer } =
      type === "f32" ? Float32Array.of(Number(number)) : BigInt64Array.of(BigInt(number));
    const words = [...new Int32Array(buffer, 0, type === "vec2u" ? 2 : 1)].map(
      (word) => `item(${this.constants.push(word) - 1})`,
    );
    return `bitcast<${type}>(${words.length > 1 ? `vec2i(${words})` : words})`;
  }
}
