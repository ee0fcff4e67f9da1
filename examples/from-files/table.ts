/** A table with raw numbers, categories and gaps. The saved model takes the columns as they are in the file. */
import * as tfn from "tfn";

const { layers } = tfn;
const NUMBERS = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"];
const CATEGORIES = ["island", "sex"];
const SPECIES = ["Adelie", "Chinstrap", "Gentoo"];

/** `file` is the Palmer penguins' CSV. */
export async function table(file: string) {
  const rows = tfn.data
    .csv(file, { columns: [...NUMBERS, ...CATEGORIES], label: "species" })
    .map(({ x, y }) => ({ x: x as tfn.data.Row, y: SPECIES.indexOf(y as string) }));
  const [training, validation] = rows.split(0.8);

  const inputs: Record<string, tfn.SymbolicTensor> = {};
  const features: tfn.SymbolicTensor[] = [];
  for (const name of [...NUMBERS, ...CATEGORIES]) {
    const isNumber = NUMBERS.includes(name);
    const encoder = isNumber
      ? layers.normalization()
      : layers.stringLookup({ outputMode: "one_hot" });
    await encoder.adapt(training.map(({ x }) => [x[name]]).batch(1024));
    inputs[name] = tfn.input({ shape: [1], name, dtype: isNumber ? "float32" : "string" });
    const encoded = tfn.cast(encoder.apply(inputs[name]), "float32");
    // A gap becomes the mean.
    features.push(tfn.where(tfn.isNaN(encoded), 0, encoded));
  }
  const hidden = layers.dense({ units: 64, activation: "relu" }).apply(tfn.concat(features, 1));
  const model = tfn.model({
    inputs,
    outputs: layers.dense({ units: 3, activation: "softmax" }).apply(hidden),
  });
  model.compile({
    optimizer: "adam",
    loss: "sparseCategoricalCrossentropy",
    metrics: ["accuracy"],
  });
  return {
    model,
    training: training.shuffle().batch(32),
    validation: validation.batch(32),
    saved: model,
  };
}
