import * as tf from "@tensorflow/tfjs";
import { backendIfAny } from "@tfn/core/internal";
import { init } from "tfn";
import { compileTraining } from "./fit.ts";
import { compileGraphModels } from "./graph-model.ts";
import { registerKernels } from "./kernels/index.ts";
import { startIfNeeded } from "./start-up.ts";
import { BACKEND_NAME, keepRecordsOnDataIds, store } from "./store.ts";

/** Above that of each of TF.js's own backends. */
const PRIORITY = 10;
const REPLACED_BACKENDS = ["tensorflow", "wasm", "webgpu"];

/** Makes tfn TF.js's backend. `start` gives a promise if tfn's own backend is not ready at once. */
export function register(start: () => Promise<unknown> | undefined): void {
  registerKernels();
  compileTraining();
  compileGraphModels(tf.GraphModel);
  keepRecordsOnDataIds();
  tf.registerBackend(BACKEND_NAME, () => start()?.then(() => store) ?? store, PRIORITY);

  // Programs ask for the backends that this one replaces by name. The names are not registered,
  // so that the real ones can still be loaded beside it.
  const engine = tf.engine();
  const setBackend = engine.setBackend.bind(engine);
  engine.setBackend = (name) => {
    if (!REPLACED_BACKENDS.includes(name) || tf.findBackendFactory(name)) return setBackend(name);
    const wantsGpu = name === "webgpu";
    if (wantsGpu === (backendIfAny()?.info.name === "webgpu")) return setBackend(BACKEND_NAME);
    return init({ backend: wantsGpu ? "webgpu" : "auto" }).then(
      () => setBackend(BACKEND_NAME),
      // As TF.js does for a backend that cannot start.
      ({ message }) => Boolean(console.warn(message)),
    );
  };
  const ready = engine.ready.bind(engine);
  engine.ready = async () => {
    await ready();
    if (tf.getBackend() === BACKEND_NAME) startIfNeeded();
  };
  void tf.setBackend(BACKEND_NAME);
}
