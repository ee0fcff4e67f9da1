/** Keeps sizes free through a rule that does plain arithmetic on them, by running it again for each size. */
import { hostTensor } from "../dispatch/create.ts";
import { checkCall } from "../rules/call.ts";
import type { Call } from "../rules/rule.ts";
import { deriveAll, settle, withSizes } from "../sizes/derive.ts";
import { exampleOf, isFree } from "../sizes/scope.ts";
import { TfnError } from "../support/errors.ts";
import { specOf } from "../tensor/shape.ts";

/**
 * `call`, which was checked on the example, with results that follow the free sizes. `values` has
 * the elements of each input that the rule read and that free sizes decide.
 */
export function withDerivedShapes(call: Call, values: readonly (readonly number[] | null)[]): Call {
  const { op, attrs, outputs } = call;
  const inputs = call.inputs.map(({ dtype, host }) => ({ dtype, host }));
  const found = outputs.flatMap(({ shape }) => shape);
  const data = { shapes: call.inputs.map(({ shape }) => shape), values };
  const sizesFor = ({ shapes, values }: typeof data): number[] => {
    const specs = inputs.map(({ dtype }, at) => specOf(dtype, shapes[at]));
    const elementsOf = (at: number) =>
      values[at] ? hostTensor(values[at], undefined, specs[at].dtype).data : inputs[at].host;
    try {
      return checkCall(op, specs, attrs, elementsOf).outputs.flatMap(({ shape }) => shape);
    } catch (error) {
      // No condition holds for NaN, so these sizes get a trace of their own, and that fails.
      if (error instanceof TfnError) return found.map(() => Number.NaN);
      throw error;
    }
  };
  const doubled = sizesFor(withSizes(data, (size) => 2 * exampleOf(size)));
  const sizes = deriveAll(data, sizesFor)
    .map((size, at) => {
      if (isFree(found[at]) || found[at] === -1) return found[at];
      return doubled[at] === found[at] ? settle(size) : size;
    })
    .values();
  const derived = outputs.map((spec) =>
    spec.ranked
      ? specOf(
          spec.dtype,
          spec.shape.map(() => sizes.next().value as number),
        )
      : spec,
  );
  return { ...call, outputs: derived };
}
