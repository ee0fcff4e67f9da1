/**
 * The end of a product or convolution. Its steps are chosen by numbers, not compiled in: they cost
 * little beside the sums, and so one pipeline serves every layer, and can be made before a model is known.
 */

import { LINEAR_CURVES, type Linear, type Value } from "@tfn/compiler";
import type { Placed } from "../shader/shader.ts";

/** In the order in which they are applied. Only one of `factors`, `offsets` and `slopes` can be bound. */
const STEPS = ["factors", "bias", "scales", "shifts", "residual", "offsets"] as const;

export interface Epilogue
  extends Pick<Linear, "low" | "high" | "curve">,
    Partial<Record<(typeof STEPS)[number] | "slopes", Value | undefined>> {}

const FOLDED_READS = { bias: "float32", residual: "float32", extra: "float32" } as const;
export const EPILOGUE_READS = { ...FOLDED_READS, scales: "float32", shifts: "float32" } as const;

export const EPILOGUE_INTEGERS: readonly string[] = ["steps", "curve"];
export const EPILOGUE_FLOATS: readonly string[] = ["low", "high", "factor"];

const has = (step: (typeof STEPS)[number]): string =>
  `(p.steps & ${1 << STEPS.indexOf(step)}) != 0`;

const curves = LINEAR_CURVES.map((curve, index) => {
  const result = curve === "leaky" ? "f32_leaky(y, y, get_extra(column))" : `f32_${curve}(y)`;
  return curve === "none" ? "default {}" : `case ${index} { y = ${result}; }`;
});

const finishWith = (scaling: string): string => /* wgsl */ `
fn finish(sum: f32, column: i32, place: i32) {
  var y = sum * p.factor;
  if (${has("factors")}) { y *= get_extra(column); }
  if (${has("bias")}) { y += get_bias(column); }
  ${scaling}
  if (${has("residual")}) { y += get_residual(place); }
  if (${has("offsets")}) { y += get_extra(column); }
  y = f32_clamp(y, p.low, p.high);
  switch (p.curve) { ${curves.join(" ")} }
  set_y(place, y);
}`;

export const FINISH: string = finishWith(`if (${has("scales")}) { y *= get_scales(column); }
  if (${has("shifts")}) { y += get_shifts(column); }`);

/** For a shader that needs a binding more. `scales` and `shifts` are folded into `factors` and `bias`. */
export const FOLDED: { reads: typeof FOLDED_READS; finish: string } = {
  reads: FOLDED_READS,
  finish: finishWith(""),
};

/** `factor` scales every sum, and `factors` those of each column, where the weights are levels. */
export function epilogueFields(epilogue: Placed<Epilogue> & { readonly factor?: number }): object {
  const { low = -Infinity, high = Infinity, curve = "none", factor = 1 } = epilogue;
  return {
    extra: epilogue.factors ?? epilogue.offsets ?? epilogue.slopes,
    steps: STEPS.reduce((steps, step, bit) => steps + (epilogue[step] ? 1 << bit : 0), 0),
    curve: LINEAR_CURVES.indexOf(curve),
    low,
    high,
    factor,
  };
}
