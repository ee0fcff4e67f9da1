import { generate } from "./workloads.js";

const toTensor = (ort, { dtype, data, shape }) => new ort.Tensor(dtype, data, shape);

// ONNX Runtime has no eager mode, so 'op' workloads are one-op models, with its input and output copies included.
function modelRunner(ort, session, inputs, outputs) {
  const feeds = Object.fromEntries(inputs.map((x) => [x.name, toTensor(ort, x)]));
  async function step() {
    const results = await session.run(feeds);
    return outputs.map((name) => {
      const { data } = results[name];
      results[name].dispose();
      return data;
    });
  }
  return { step, read: step };
}

function generator(ort, session, work, [text, empty]) {
  async function next(tokens, past) {
    const ids = new ort.Tensor("int32", tokens, [1, tokens.length]);
    const { logits, present } = await session.run({ ids, past });
    past.dispose();
    return [logits.data, present];
  }
  return { step: async () => (await generate(work, text.data, toTensor(ort, empty), next)).best };
}

export const ortPeer = (ort, options) => async (work, inputs, _weights, calls) => {
  const session = await ort.InferenceSession.create(work.onnx ?? `models/${work.name}/model.onnx`, {
    graphOptimizationLevel: "all",
    ...options,
  });
  const close = () => session.release();
  if (work.kind === "generate") return { ...generator(ort, session, work, inputs), close };
  if (work.kind !== "sizes") return { ...modelRunner(ort, session, inputs, ["y"]), close };
  const outputs = calls[0].outputs.map(({ name }) => name);
  return { on: (feeds) => modelRunner(ort, session, feeds, outputs), close };
};
