// The counterpart of tfn-cold.js.
import { loadGraphModel } from "@tensorflow/tfjs-converter";
import { tensor } from "@tensorflow/tfjs-core";
import { startWasm } from "./tfjs-wasm-start.js";

export async function open({ threads }) {
  await startWasm(threads);
  return {
    async prepare({ name }, [x]) {
      const model = await loadGraphModel(`/models/${name}/tfjs/model.json`);
      return { step: () => model.predict(tensor(x.data, x.shape)).dataSync() };
    },
  };
}
