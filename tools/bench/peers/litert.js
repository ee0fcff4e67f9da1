import { loadAndCompile, loadLiteRt, Tensor } from "@litertjs/core";

function free(tensors) {
  for (const tensor of tensors) tensor.delete();
}

/** A file whose inputs and outputs go by their own names. */
function fileRunner(model, { signature, outputs }, inputs) {
  return {
    async step() {
      const xs = Object.fromEntries(inputs.map((x) => [x.name, new Tensor(x.data, x.shape)]));
      const ys = await (signature ? model.run(signature, xs) : model.run(xs));
      const arrays = outputs.map(({ name }) => ys[name].toTypedArray());
      free([...Object.values(xs), ...Object.values(ys)]);
      return arrays;
    },
    close: () => model.delete(),
  };
}

function standardRunner(model, work, inputs) {
  // The converter reorders inputs, so they are matched by name.
  const ordered = model
    .getInputDetails()
    .map(({ name }) => inputs.find((x) => name.includes(x.name)));
  const upload = () => ordered.map((x) => new Tensor(x.data, x.shape));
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
}

export async function open({ threads }) {
  await loadLiteRt("/node_modules/@litertjs/core/wasm/", { threads: threads > 1 });
  return {
    async prepare(work, inputs) {
      const model = await loadAndCompile(`/${work.model ?? `models/${work.name}/model.tflite`}`, {
        accelerator: "wasm",
        cpuOptions: { numThreads: threads },
      });
      return (work.kind === "tflite" ? fileRunner : standardRunner)(model, work, inputs);
    },
  };
}
