/** What the kernels' 32-bit arithmetic can reach. Every command passes here as it is assembled. */

import { TfnError } from "@tfn/core";
import { formatShape, isAtMost, isLess, type Spec } from "@tfn/core/internal";
import type { Processor } from "../lowering.ts";

/** Kernels multiply a buffer's sizes together in 32 bits. */
const MAX_ELEMENTS = 2 ** 31 - 1;
/** In WebAssembly they count bytes so too, and need room to round a count up to whole tiles. */
const MAX_WASM_BYTES = 2 ** 31 - 2 ** 20;
/** tfn_kernels.h lists WebAssembly's targets first. */
const LAST_WASM_TARGET = 1;

function refuse(what: string, limit: string): never {
  const message = `${what} is over the kernels' limit of ${limit}. Work on smaller parts.`;
  throw new TfnError("RESOURCE_EXHAUSTED", message);
}

/** For whatever a command reads or writes. */
export function checkBuffer(buffer: Omit<Spec, "key" | "ranked">, { id }: Processor): void {
  const isTooLong = id <= LAST_WASM_TARGET && isLess(MAX_WASM_BYTES, buffer.byteLength);
  if (isAtMost(buffer.size, MAX_ELEMENTS) && !isTooLong) return;
  const limit = isTooLong ? "2,047 MiB in WebAssembly" : "2^31 elements";
  refuse(`${buffer.dtype} ${formatShape(buffer.shape)}`, limit);
}

/** For a command's sizes, strides and offsets, which would otherwise wrap around. */
export function checkWord(value: number, kind: "i32" | "u32"): number {
  const bits = kind === "i32" ? 31 : 32;
  if (Math.abs(value) >= 2 ** bits) refuse(`a size or offset of ${value}`, `2^${bits}`);
  return value;
}
