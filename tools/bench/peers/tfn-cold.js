// A program that only runs a model. Other adapters use all of tfn, so a bundler can drop none of it.
import { init, loadModel, tensor } from "tfn";

export async function open({ options, threads }) {
  await init({ ...options, threads });
  return {
    async prepare({ name }, [x]) {
      // The file that TF.js loads.
      const model = await loadModel(`models/${name}/tfjs/model.json`);
      const feeds = { [x.name]: tensor(x.data, x.shape) };
      return { step: async () => Object.values(await model.run(feeds))[0].dataSync() };
    },
  };
}
