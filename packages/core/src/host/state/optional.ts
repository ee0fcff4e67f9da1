import { tensor } from "../../dispatch/create.ts";
import { type Implementations, implement } from "../../dispatch/implementation.ts";
import { type Call, forOps } from "../../rules/rule.ts";
import { invalid } from "../../support/errors.ts";
import type { HostObject } from "../../tensor/host-tensor.ts";
import { dispose } from "../../tensor/lifetime.ts";
import type { PartialShape } from "../../tensor/shape.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { handleOf, hold, objectIn } from "./handle.ts";
import { mergeShapes } from "./list.ts";

class Optional implements HostObject {
  static readonly noun = "an optional";
  /** Empty for no value. */
  readonly components: Tensor[];

  constructor(components: readonly Tensor[]) {
    this.components = components.map(hold);
  }

  dispose(): void {
    dispose(this.components);
  }
}

export const optionalKernels: Implementations = {
  ...forOps(
    "OptionalNone OptionalFromValue",
    implement((components) => [handleOf("variant", new Optional(components))]),
  ),
  OptionalHasValue: implement(([handle]) => [
    tensor(objectIn(handle, Optional).components.length > 0),
  ]),
  OptionalGetValue: implement(([handle], { attrs }: Call) => {
    const { components } = objectIn(handle, Optional);
    const held = `${components.map(({ dtype }) => dtype)}`;
    if (held !== `${attrs.output_types}`) {
      invalid(`the optional holds ${held || "no value"}, not ${attrs.output_types}.`);
    }
    const shapes = attrs.output_shapes as PartialShape[];
    components.forEach(({ shape }, index) => void mergeShapes(shapes[index] ?? null, shape));
    return components;
  }),
};
