import { setBackend } from "@tfn/core/internal";
import { createNativeBackend } from "@tfn/native";
import { createWasmBackend } from "@tfn/wasm";
import { beforeEach, describe } from "vitest";

// Plain SIMD has no dot product of bytes, and threads have to link the kernels while they wait.
const BACKENDS = {
  native: createNativeBackend(),
  "wasm on two threads": await createWasmBackend({ threads: 2 }),
  "plain wasm": await createWasmBackend({ threads: 1, simd: "simd" }),
};

export function onEachKindOfKernel(declare: () => void): void {
  for (const [name, backend] of Object.entries(BACKENDS)) {
    describe(name, () => {
      beforeEach(() => void setBackend(backend));
      declare();
    });
  }
}
