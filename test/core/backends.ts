import { memory } from "@tfn/core";
import { clearOpCache, setBackend } from "@tfn/core/internal";
import { createNativeBackend } from "@tfn/native";
import { createWasmBackend } from "@tfn/wasm";
import { afterEach, beforeEach, describe, expect } from "vitest";

const backends = [createNativeBackend(), await createWasmBackend({ threads: 1 })];

/** Declares the tests once for each backend. Each must free all that it makes. */
export function onEachBackend(declare: () => void): void {
  for (const backend of backends) {
    describe(backend.info.name, () => {
      const census = () => {
        clearOpCache();
        return { ...memory(), ...backend.counts() };
      };
      let before;
      beforeEach(() => {
        setBackend(backend);
        before = census();
      });
      afterEach(() => expect(census()).toEqual(before));
      declare();
    });
  }
}

export { failure } from "../api/backends.ts";
