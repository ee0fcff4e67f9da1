/** Strings that are equal for equal things, for caches. */

import { isFree, sizeKey } from "../sizes/scope.ts";
import { type HostData, keyOfBytes } from "../tensor/host-tensor.ts";
import type { Attrs } from "./op-def.ts";

const identities = new WeakMap<object, number>();
let nextIdentity = 0;

/** For things too large to compare. */
export function identityKey(object: object): string {
  if (!identities.has(object)) identities.set(object, nextIdentity++);
  return `#${identities.get(object)}`;
}

export function attrKey(value: unknown): string {
  if (typeof value === "string") return `${value.length}"${value}`;
  if (typeof value !== "object" || value === null)
    return Object.is(value, -0) ? "-0" : String(value);
  if (isFree(value)) return sizeKey(value as never);
  if (value instanceof Uint8Array) return `b${attrKey(keyOfBytes(value))}`;
  if (!Array.isArray(value)) return identityKey(value);
  let key = "[";
  for (let index = 0; index < value.length; index++) key += `${attrKey(value[index])},`;
  return `${key}]`;
}

export function attrsKey(attrs: Attrs): string {
  let key = "";
  for (const name in attrs) key += `${name}=${attrKey(attrs[name])};`;
  return key;
}

export function dataKey(data: HostData): string {
  if (!ArrayBuffer.isView(data)) return attrKey(data);
  // Printing would merge 0 with -0.
  if (data instanceof Float32Array || data instanceof Float64Array) return attrKey([...data]);
  return data.length === 1 ? `${data[0]}` : data.join();
}
