/** What a trace depends on in a function's arguments. */
import { Variable } from "../dispatch/variable.ts";
import { attrsKey, identityKey } from "../registry/keys.ts";
import { invalid } from "../support/errors.ts";
import { maskOf, withMask } from "../tensor/mask.ts";
import { isPlainObject, mapTensors } from "../tensor/nesting.ts";
import { Tensor } from "../tensor/tensor.ts";

/** A layer's output may carry a mask, which goes into and out of a trace as a tensor of its own. */
export function partsOf(tensor: Tensor): Tensor[] {
  const mask = maskOf(tensor);
  return mask ? [tensor, mask] : [tensor];
}

/** Puts together what `partsOf` took apart, from the next of `parts`, and takes those over. */
export function joinLike(tensor: Tensor, parts: Iterator<Tensor>): Tensor {
  if (!maskOf(tensor)) return parts.next().value;
  using value = parts.next().value;
  using mask = parts.next().value;
  return withMask(value, mask);
}

/** `args`, with `standIns` in place of the tensors that `signatureOf` meets. */
export function withStandIns<Args>(args: Args, standIns: readonly Tensor[]): Args {
  const parts = standIns.values();
  return mapTensors(args, (arg) => (arg instanceof Variable ? arg : joinLike(arg, parts))) as Args;
}

/** Tensors as `keyOf` tells them apart, and everything else by value or identity. */
export function signatureOf(value: unknown, keyOf: (tensor: Tensor) => string): string {
  if (value instanceof Tensor && !(value instanceof Variable)) {
    const mask = maskOf(value);
    return mask ? `${keyOf(value)} masked by ${keyOf(mask)}` : keyOf(value);
  }
  if (Array.isArray(value)) return `(${value.map((item) => signatureOf(item, keyOf)).join(", ")})`;
  if (value instanceof Map) {
    return `Map{${Array.from(value, ([key, item]) => `${signatureOf(key, identityKey)}: ${signatureOf(item, keyOf)}`)}}`;
  }
  if (isPlainObject(value)) {
    return `{${Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}: ${signatureOf(item, keyOf)}`)}}`;
  }
  // Its contents could change between calls, and the trace would go on using the old ones.
  if (ArrayBuffer.isView(value))
    invalid("jit takes tensors, not typed arrays: wrap the array with `tensor`.");
  if (Object(value) === value) return identityKey(value as object);
  return attrsKey({ [typeof value]: value as number });
}
