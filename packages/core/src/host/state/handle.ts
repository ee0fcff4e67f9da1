import { invalid, TfnError } from "../../support/errors.ts";
import type { HostObject } from "../../tensor/host-tensor.ts";
import { keep } from "../../tensor/lifetime.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { tensorOf } from "../elements.ts";

/** A scalar that owns `object`, and disposes it when its last handle goes. */
export const handleOf = (dtype: "resource" | "variant", object: HostObject): Tensor =>
  tensorOf(dtype, [], [object]);

export type ObjectClass<T> = (abstract new (...args: never) => T) & { readonly noun: string };

export function objectsIn<T>(handle: Tensor, kind: ObjectClass<T>): T[] {
  const objects = handle.host() as unknown[];
  if (objects.every((object) => object instanceof kind)) return objects as T[];
  return invalid(`the handle does not hold ${kind.noun}.`);
}

export const objectIn = <T>(handle: Tensor, kind: ObjectClass<T>): T =>
  objectsIn(handle, kind)[0] ?? invalid("the handle is empty.");

/** A handle on `tensor` for an object to own. */
export const hold = (tensor: Tensor): Tensor => keep(tensor.share());

export function notReady(message: string): never {
  throw new TfnError("FAILED_PRECONDITION", message);
}
