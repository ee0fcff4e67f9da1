/** InputLayer, which is never called, with each parameter off its default in turn. */
import type { Case, Keras } from "../case.ts";

const DTYPES = "float64 float16 bfloat16 int32 int64 uint8 bool".split(" ");

/** Each gives the input. `keras.Input` hands its options to InputLayer, some under other names. */
const INPUTS: Record<string, readonly string[]> = {
  shape: ["floats(4, 5, shape=(None, 5))"],
  input_shape: ["floats(4, 5, shape=(None, 5))"],
  batch_size: ["floats(4, 5, batch_size=3)"],
  batch_shape: ["floats(4, 5, shape=None, batch_shape=(3, None, 5))"],
  dtype: DTYPES.map((dtype) => `given(tf.cast(rng.uniform(0, 3, (3, 4, 5)), "${dtype}"))`),
  sparse: ["learned(floats(5, sparse=True))"],
  ragged: ["floats(4, 5, ragged=True)"],
  optional: ["floats(4, 5, optional=True)"],
  name: ['floats(4, 5, name="a.b-c")'],
  input_tensor: ["floats(4, 5, tensor=keras.Input((4, 5)))"],
  type_spec: ["floats(4, 5, tensor=keras.Input(type_spec=tf.TensorSpec((None, 4, 5))))"],
};

/** The base class's, which InputLayer does not hand on. */
const UNUSED = ["activity_regularizer", "trainable", "autocast", "dynamic"];

export async function* cases(keras: Keras): AsyncIterable<Case> {
  const subject = "InputLayer";
  for (const { name } of (await keras.signatures("keras.layers"))[subject].parameters) {
    if (UNUSED.includes(name)) continue;
    if (!INPUTS[name]) keras.overlooked(`${subject}'s ${name}`);
    for (const input of INPUTS[name] ?? []) {
      const code = `outputs = learned(layers.Rescaling(0.5)(${input}))`;
      yield { subject, variation: `${name}: ${input}`, code, names: [name] };
    }
  }
}
