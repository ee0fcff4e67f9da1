/** Every activation, initialiser, regulariser and constraint, with each parameter off its default. */
import type { Case, Keras } from "../case.ts";
import { quoted } from "../tables/row.ts";

const BASE_CLASSES = ["Initializer", "Regularizer", "Constraint"];
const NOT_ACTIVATIONS = ["get", "serialize", "deserialize"];

const VALUES: Record<string, readonly string[]> = {
  seed: ["7"],
  value: ["0.3", "np.ones((4, 4))"],
  gain: ["0.3"],
  mean: ["0.3"],
  stddev: ["0.3"],
  minval: ["-0.3"],
  maxval: ["0.3"],
  scale: ["0.3"],
  mode: quoted("fan_out fan_avg"),
  distribution: quoted("uniform untruncated_normal"),
  input_axes: ["[0], output_axes=[1]"],
  output_axes: ["[0], input_axes=[1]"],
  side: quoted("imag"),
  window: quoted("hamming"),
  scaling: ['"spectrum"', "None"],
  periodic: ["True"],
  l1: ["0.3"],
  l2: ["0.3"],
  factor: ["0.3"],
  "OrthogonalRegularizer.mode": quoted("columns"),
  max_value: ["0.3"],
  min_value: ["0.9"],
  rate: ["0.3, max_value=0.2"],
  axis: ["1", "[0, 1]"],
};

/** The layers whose kernels have the only shapes that these take. */
const HOLDERS: Record<string, (option: string) => string> = {
  STFT: (option) => `layers.Conv1D(3, 4, ${option})(features(6, 1))`,
  RadialConstraint: (option) => `layers.Conv2D(2, 3, ${option})(features(4, 5, 2))`,
};

async function* weightSettings(keras: Keras, role: string): AsyncIterable<Case> {
  for (const [exported, signature] of Object.entries(await keras.signatures(`keras.${role}s`))) {
    const subject = signature.name;
    if (!signature.isClass || BASE_CLASSES.includes(subject)) continue;
    const holder = HOLDERS[subject] ?? ((option) => `layers.Dense(4, ${option})(features(4))`);
    const caseOf = (variation: string, setting: string, names: string[] = []): Case => ({
      subject,
      variation,
      code: `outputs = ${holder(`kernel_${role}=${setting}`)}`,
      names,
    });
    if (exported !== subject) {
      yield caseOf(`as "${exported}"`, `"${exported}"`);
      continue;
    }
    yield caseOf("as it is", `${role}s.${subject}()`);
    for (const { name } of signature.parameters) {
      const values = VALUES[`${subject}.${name}`] ?? VALUES[name];
      if (!values) keras.overlooked(`${subject}'s ${name}`);
      for (const value of values ?? [])
        yield caseOf(`${name}=${value}`, `${role}s.${subject}(${name}=${value})`, [name]);
    }
  }
}

export async function* cases(keras: Keras): AsyncIterable<Case> {
  for (const role of ["initializer", "regularizer", "constraint"])
    yield* weightSettings(keras, role);
  for (const [subject, { parameters }] of Object.entries(
    await keras.signatures("keras.activations"),
  )) {
    if (NOT_ACTIVATIONS.includes(subject)) continue;
    if (parameters.slice(1).some((parameter) => parameter.default === null)) {
      keras.leftOut(subject, "it needs arguments, which a layer's config cannot hold");
      continue;
    }
    const code = `outputs = layers.Activation("${subject}")(learned(floats(4, 6, low=-6, high=6)))`;
    yield { subject, variation: "as an activation", code };
  }
  for (const layer of ["LeakyReLU(0.1)", "PReLU()", "Softmax(axis=1)"]) {
    // Keras 3 makes an activation's weights at its first call.
    const code = `dense = layers.Dense(2, activation=layers.${layer})
dense(tf.ones((3, 4, 5)))
outputs = dense(features(4, 5))`;
    yield { subject: "Dense", variation: `activation=${layer}`, code, names: ["activation"] };
  }
}
