import { memory } from "@tfn/core";
import { clearOpCache, setBackend } from "@tfn/core/internal";
import { createWasmBackend } from "@tfn/wasm";
import { expect } from "vitest";
import { createQueueBackend, QueueDevice } from "./backend.ts";

export const wasm = await createWasmBackend({ threads: 1 });

/** Gives what `work` gives on WebAssembly and on a fresh queue, which it must leave empty. */
export async function onBoth<Result>(work: () => Promise<Result>) {
  setBackend(wasm);
  const want = await work();
  clearOpCache();
  const before = memory();
  const device = new QueueDevice();
  setBackend(createQueueBackend(device, wasm));
  const got = await work();
  clearOpCache();
  expect({ ...memory(), blocks: device.blocks.size }).toEqual({ ...before, blocks: 0 });
  return { want, got, device };
}

export function expectClose(got: ArrayLike<unknown>, want: ArrayLike<unknown>) {
  expect(want.length).toBeGreaterThan(0);
  expect(Array.from(got)).toEqual(Array.from(want, (value) => expect.closeTo(Number(value), 4)));
}
