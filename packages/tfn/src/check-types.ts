import { compatibleShapes, invalid, isPlainObject } from "@tfn/core/internal";
import type { Model, ModelTypes } from "@tfn/keras";
import { describeTensor } from "@tfn/models/internal";

function* differences({ signatures }: Model, types: ModelTypes): Generator<string> {
  if (!isPlainObject(types)) yield "they are not an object of signatures";
  for (const [signature, sides] of Object.entries(types)) {
    if (!Object.hasOwn(signatures, signature)) yield `it has no signature "${signature}"`;
    for (const side of ["inputs", "outputs"] as const) {
      const [expected, found] = [sides?.[side] ?? {}, signatures[signature][side]];
      for (const [name, { dtype, shape = null }] of Object.entries(expected)) {
        const label = `${side.slice(0, -1)} "${name}"`;
        if (!Object.hasOwn(found, name)) yield `it has no ${label}`;
        if (found[name].dtype !== dtype || !compatibleShapes(found[name].shape, shape))
          yield `its ${label} is ${describeTensor(found[name])}, not ${describeTensor({ dtype, shape })}`;
      }
    }
    for (const [name, { optional }] of Object.entries(signatures[signature].inputs))
      if (!optional && !Object.hasOwn(sides?.inputs ?? {}, name))
        yield `it needs an input "${name}"`;
  }
}

/** Disposes a model that is not what the program was compiled against. */
export function checkTypes(model: Model, types: ModelTypes): void {
  const [first] = differences(model, types);
  if (first === undefined) return;
  model.dispose();
  invalid(`The model differs from its types: ${first}. Write them again with \`tfn types\`.`);
}
