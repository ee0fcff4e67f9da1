/**
 * How each dtype lies in WGSL, which has only 32-bit words. Buffers hold the host's bytes, so
 * narrow elements share words, and are written with atomics.
 */

import type { DType } from "@tfn/core";
import { DTYPES, isHalf } from "@tfn/core/internal";

export type WgslType = "f32" | "i32" | "vec2f" | "vec2u" | "vec4u";

export const widthOf = (dtype: DType): number => DTYPES[dtype].bytes;

/** Halves are held as the floats that they equal. An int64 has its low word first. */
export function typeOf(dtype: DType): WgslType {
  if (dtype === "float32" || isHalf(dtype)) return "f32";
  if (dtype === "complex64") return "vec2f";
  return widthOf(dtype) <= 4 ? "i32" : widthOf(dtype) === 8 ? "vec2u" : "vec4u";
}

const BITS: Readonly<Record<number, DType>> = {
  1: "uint8",
  2: "uint16",
  4: "int32",
  8: "int64",
  16: "complex128",
};

/** The dtype in which elements of this width move with all their bits. */
export const bitsOfWidth = (width: number): DType => BITS[width];
export const bitsOf = (dtype: DType): DType => bitsOfWidth(widthOf(dtype));

/** Offsets count elements, or words if an element has several. */
export const offsetUnitOf = (dtype: DType): number => Math.min(widthOf(dtype), 4);

const isSigned = (dtype: DType): boolean => /^q?int/.test(dtype);

/** `get_NAME`, over `word_NAME`. */
export function getter(name: string, dtype: DType): string {
  const width = widthOf(dtype);
  const head = `fn get_${name}(i: i32) -> ${typeOf(dtype)}`;
  if (width >= 4) {
    const words = Array.from({ length: width / 4 }, (_, at) => `word_${name}(at + ${at})`);
    const value = `bitcast<${typeOf(dtype)}>(${width > 4 ? `vec${width / 4}u(${words})` : words})`;
    return `${head} { let at = u32(i * ${width / 4} + p.${name}_at); return ${value}; }`;
  }
  const word = `word_${name}(at / ${4 / width})`;
  const field = `extractBits(${isSigned(dtype) ? `i32(${word})` : word}, at * ${8 * width} % 32, ${8 * width})`;
  const value = isHalf(dtype) ? `from_${dtype}(${field})` : `i32(${field})`;
  return `${head} { let at = u32(i + p.${name}_at); return ${value}; }`;
}

/** `get4_NAME`, over `quad_NAME`. It is one load where the four are aligned. */
export function vectorGetter(name: string, dtype: DType): string {
  const head = `fn get4_${name}(i: i32) -> vec4f`;
  const start = `let at = u32(i + p.${name}_at);`;
  const singly = `vec4f(${[0, 1, 2, 3].map((lane) => `f32(get_${name}(i + ${lane}))`)})`;
  const word = `word_${name}(at / 4)`;
  const aligned: Partial<Record<DType, string>> = {
    float32: `bitcast<vec4f>(quad_${name}(at / 4))`,
    float16: `vec4f(unpack2x16float(word_${name}(at / 2)), unpack2x16float(word_${name}(at / 2 + 1)))`,
    int8: `vec4f((vec4i(i32(${word})) << vec4u(24, 16, 8, 0)) >> vec4u(24))`,
    uint8: `vec4f((vec4u(${word}) >> vec4u(0, 8, 16, 24)) & vec4u(255))`,
  };
  const shortcut = aligned[dtype] ? `${start} if (at % 4 == 0) { return ${aligned[dtype]}; }` : "";
  return `${head} { ${shortcut} return ${singly}; }`;
}

/** `set_NAME`, over `put_NAME`, which replaces the bits of a word that a mask selects. */
export function setter(name: string, dtype: DType): string {
  const width = widthOf(dtype);
  const head = `fn set_${name}(i: i32, value: ${typeOf(dtype)})`;
  if (width >= 4) {
    const puts = Array.from({ length: width / 4 }, (_, at) => {
      const word = `bitcast<u32>(value${width > 4 ? `[${at}]` : ""})`;
      return `put_${name}(at + ${at}, ${word}, 0xffffffff);`;
    });
    return `${head} { let at = u32(i * ${width / 4} + p.${name}_at); ${puts.join(" ")} }`;
  }
  const bits = isHalf(dtype) ? `to_${dtype}(value)` : "u32(value)";
  return `${head} {
  let at = u32(i + p.${name}_at);
  let shift = at * ${8 * width} % 32;
  put_${name}(at / ${4 / width}, ${bits} << shift, ${2 ** (8 * width) - 1}u << shift);
}`;
}
