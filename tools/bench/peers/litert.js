import { loadAndCompile, loadLiteRt, Tensor } from "@litertjs/core";

export async function open({ threads }) {
  await loadLiteRt("/node_modules/@litertjs/core/wasm/", { threads: threads > 1 });
  return {
    async prepare(work, inputs) {
      const model = await loadAndCompile(`/models/${work.name}/model.tflite`, {
        accelerator: "wasm",
        cpuOptions: { numThreads: threads },
      });
      // The converter reorders inputs, so they are matched by name.
      const ordered = model
        .getInputDetails()
        .map(({ name }) => inputs.find((x) => name.includes(x.name)));
      const upload = () => ordered.map((x) => new Tensor(x.data, x.shape));
      const free = (tensors) => {
        for (const tensor of tensors) tensor.delete();
      };
      const read = async () => {
        const xs = upload(),
          ys = await model.run(xs),
          data = ys[0].toTypedArray();
        free([...xs, ...ys]);
        return data;
      };
      const resident = upload();
      return {
        read,
        step: work.kind === "op" ? async () => free(await model.run(resident)) : read,
        close: () => free([...resident, model]),
      };
    },
  };
}
