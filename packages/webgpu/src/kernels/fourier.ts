/** Fourier transforms along one axis, by Stockham's method: a dispatch for each factor of the length. */

import type { Value } from "@tfn/compiler";
import type { DType } from "@tfn/core";
import {
  defineKernel,
  forEachItem,
  type GpuKernel,
  launchItems,
  variants,
} from "../shader/shader.ts";

/** A thread computes one result of a pass. `span` is the product of the radices before it. */
const shaderOf = variants((from: DType, to: DType) =>
  forEachItem(
    {
      name: "Fourier",
      reads: { x: from },
      writes: { y: to },
      integers: ["length", "inner", "inLength", "outLength", "radix", "span", "mirrors"],
      floats: ["direction", "divisor"],
    },
    `let line = over(i, p.inner * p.outLength);
    let place = within(over(i, p.inner), p.outLength);
    let start = line * p.inLength * p.inner + within(i, p.inner);
    let period = p.span * p.radix;
    let first = over(place, period) * p.span + within(place, p.span);
    var sum = vec2f();
    var phase = 0;
    for (var term = 0; term < p.radix; term++) {
      let angle = p.direction * f32(phase - select(0, period, phase > period / 2)) / f32(period);
      sum += vec2f_mul(element(start, first + term * over(p.length, p.radix)), vec2f(f32_cos(angle), f32_sin(angle)));
      phase = within(phase + within(place, period), period);
    }
    set_y(i, ${to === "float32" ? "sum.x" : "sum"} / p.divisor);`,
    /* wgsl */ `
// The spectrum of real numbers is stored as its first half, of which the rest is the mirror image.
fn element(start: i32, place: i32) -> vec2f {
  let isMirrored = p.mirrors != 0 && place > p.length / 2;
  let stored = select(place, p.length - place, isMirrored);
  if (stored >= p.inLength) { return vec2f(); }
  let value = vec2f(get_x(start + stored * p.inner)${from === "float32" ? ", 0" : ""});
  return select(value, vec2f_conj(value), isMirrored);
}`,
  ),
);

function radicesOf(length: number): number[] {
  const radices: number[] = [];
  let rest = length;
  for (; rest % 4 === 0; rest /= 4) radices.push(4);
  for (let radix = 2; radix * radix <= rest; radix++)
    for (; rest % radix === 0; rest /= radix) radices.push(radix);
  return rest > 1 || radices.length === 0 ? [...radices, rest] : radices;
}

/** x is [outer, inLength, inner], and y likewise. `spares` are two of complex64 [outer, length, inner]. */
interface Fourier extends Record<"outer" | "inner" | "length" | "inLength" | "outLength", number> {
  readonly x: Value;
  readonly y: Value;
  readonly spares: readonly Value[];
  readonly isInverse: boolean;
}

export const FOURIER: GpuKernel<Fourier> = defineKernel("Fourier", (fields) => {
  const { outer, inner, length, spares, isInverse } = fields;
  const radices = radicesOf(length);
  let span = 1;
  return radices.map((radix, pass) => {
    const [isFirst, isLast] = [pass === 0, pass === radices.length - 1];
    const [x, inLength] = isFirst ? [fields.x, fields.inLength] : [spares[(pass - 1) % 2], length];
    const [y, outLength] = isLast ? [fields.y, fields.outLength] : [spares[pass % 2], length];
    const numbers = {
      ...{ x, y, length, inner, inLength, outLength, radix, span },
      mirrors: isFirst && fields.y.dtype === "float32",
      direction: (isInverse ? 2 : -2) * Math.PI,
      divisor: isLast && isInverse ? length : 1,
    };
    span *= radix;
    return launchItems(shaderOf(x.dtype, y.dtype), numbers, outer * outLength * inner);
  });
});
