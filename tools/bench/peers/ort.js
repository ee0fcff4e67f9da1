// ONNX Runtime has no eager mode, so 'op' workloads are one-op models, with its input and output copies included.
export const ortPeer = (ort, options) => async (work, inputs) => {
  const session = await ort.InferenceSession.create(`models/${work.name}/model.onnx`, {
    graphOptimizationLevel: "all",
    ...options,
  });
  const feeds = Object.fromEntries(
    inputs.map((x) => [x.name, new ort.Tensor(x.dtype, x.data, x.shape)]),
  );
  return {
    async step() {
      const { y } = await session.run(feeds),
        { data } = y;
      y.dispose();
      return data;
    },
    close: () => session.release(),
  };
};
