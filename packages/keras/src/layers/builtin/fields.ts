/** Small parts of the standard layers' declarations. */
import { Layer } from "../layer.ts";
import { count, Field, refuseOption, type Schema } from "../options.ts";

export const countIfGiven = new Field<number, number | null>((value, name) =>
  value == null ? null : count().parse(value, name),
);

export const innerLayer = new Field<Layer, Layer, true>((value, name) =>
  value instanceof Layer ? value : refuseOption(name, "a layer", value),
);

export const without = (options: object, ...keys: string[]): Schema =>
  Object.fromEntries(Object.entries(options).filter(([key]) => !keys.includes(key)));
