/** In place of @tensorflow/tfjs-backend-wasm. As there, `await tf.ready()` before the first op. */
import { backend } from "@tfn/core";
import { backendIfAny } from "@tfn/core/internal";
import { init as initTfn } from "tfn";
import { register } from "./register.ts";

export * from "@tensorflow/tfjs";
export { compileGraphModels } from "./graph-model.ts";

let threads: number | undefined;
let chosen: ReturnType<typeof initTfn> | undefined;

/** tfn's `init`. Called straight after the import, it takes the place of the default start. */
export const init: typeof initTfn = (options) => {
  chosen = initTfn(options);
  return chosen;
};

/** Takes effect if it is called straight after the import. */
export function setThreadsCount(count: number): void {
  threads = count;
}

export const getThreadsCount = (): number => backend().threads;

/** Does nothing: the paths are those of TF.js's .wasm files. To move tfn's, give `init` a `wasmUrl`. */
export function setWasmPaths(_paths: unknown, _usePlatformFetch?: boolean): void {}
export const setWasmPath: typeof setWasmPaths = setWasmPaths;

async function start(): Promise<void> {
  // The importing module runs first, and may choose.
  await undefined;
  if (!backendIfAny()) await (chosen ?? initTfn({ threads }));
}

register(() => (backendIfAny() ? undefined : start()));
