import * as tfn from "@tfn/core";
import { evaluate } from "../api/backends.ts";

export const callOn = (layer, values, options?) =>
  evaluate(() => layer.call(tfn.tensor(values), options));

export function statistics(values) {
  const flat = values.flat(9);
  const mean = flat.reduce((sum, value) => sum + value) / flat.length;
  return {
    mean,
    deviation: Math.sqrt(flat.reduce((sum, value) => sum + (value - mean) ** 2, 0) / flat.length),
  };
}
