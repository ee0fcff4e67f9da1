import * as tfn from "tfn";

export const { forgetCachedModel } = tfn;
export const copies = async () => (await caches.keys()).length;

export async function run(url, options) {
  await tfn.init();
  using model = await tfn.loadModel(url, options);
  using outputs = await model.run([[3, 4]]);
  return (await Object.values(outputs)[0].data())[0];
}

export async function watch(url) {
  const [signals, shares] = [[], []];
  await run(url, {
    fetch(address, init) {
      signals.push(init?.signal);
      return fetch(address, init);
    },
    onProgress: ({ loadedBytes, totalBytes }) => shares.push(loadedBytes / totalBytes),
  });
  return { aborted: signals.map((signal) => signal?.aborted === true), shares };
}

export async function fitCsv(text) {
  await tfn.init();
  const rows = tfn.data.csv(new File([text], "table.csv"), { label: "y" });
  using model = tfn.sequential([tfn.input({ shape: [1] }), tfn.layers.dense({ units: 1 })]);
  model.compile({ optimizer: tfn.train.sgd(0.3), loss: "mse" });
  const batches = rows
    .map(({ x, y }) => ({ x: [x.x], y }))
    .shuffle()
    .batch(4);
  await model.fit(batches, { epochs: 200 });
  return (await model.evaluate(batches)).loss;
}
