import { dispose, init, loadModel, memory, randomUniform } from "tfn";

/** How many of each kind of request have gone to the worker. */
const sent: Record<string, number> = {};
const { postMessage } = Worker.prototype;
Worker.prototype.postMessage = function (message, transfer) {
  sent[message.request.kind] = (sent[message.request.kind] ?? 0) + 1;
  postMessage.call(this, message, transfer);
};

/** How many times this thread has called the kernels. */
let localReplays = 0;
const { instantiate } = WebAssembly;
WebAssembly.instantiate = async (module, imports) => {
  const { exports } = await instantiate(module, imports);
  const tfn_replay = (...args) => {
    localReplays++;
    return exports.tfn_replay(...args);
  };
  return { exports: { ...exports, tfn_replay } };
};

const load = () => init().then(() => loadModel("/fixtures/convolutional/saved_model"));
const images = (count: number) => randomUniform([count, 8, 8, 3], 0, 1, "float32", count);

function worstDifference(model, image, results): number {
  using expected = model.apply({ image }).output_0;
  const actual = results.output_0.dataSync();
  return Math.max(...expected.dataSync().map((x, at) => Math.abs(x - actual[at])));
}

export async function warmRun() {
  using model = await load();
  using image = images(1000);
  dispose(await model.run({ image }));
  const before = { localReplays, runs: sent.run };
  const results = await model.run({ image });
  const counts = { here: localReplays - before.localReplays, there: sent.run - before.runs };
  const difference = worstDifference(model, image, results);
  dispose(results);
  return { ...counts, difference };
}

export async function overlappingRuns() {
  const model = await load();
  const inputs = [500, 1, 700, 500].map(images);
  const controller = new AbortController();
  const cancelled = model.run({ image: inputs[2] }, { signal: controller.signal });
  const runs = inputs.map((image) => model.run({ image }));
  controller.abort();
  const code = await cancelled.catch((error) => error.code);
  const results = await Promise.all(runs);
  const differences = results.map((each, index) => worstDifference(model, inputs[index], each));

  const last = model.run({ image: inputs[0] });
  model.dispose();
  dispose([inputs, results]);
  dispose(await last);
  return { code, differences, tensors: memory().tensors, blocks: sent.store - sent.free };
}
