/** Ways of putting layers together, and things that are done to whole models. */
import type { Case, Keras, Version } from "../case.ts";

/** Its layers have weights of one shape, so that a reader that permutes them notices nothing. */
const BASE = `
inner = keras.Input((5,))
hidden = layers.BatchNormalization()(layers.Dense(5, activation="tanh")(inner))
base = keras.Model(inner, layers.Dense(5)(layers.Dense(5, activation="tanh")(hidden)))`;

const ON_BASE = "outputs = layers.Dense(2)(base(floats(5)))";
const WORDS = "layers.Embedding(5, 4, mask_zero=True)";

const finished = (layer: string, input: string): string => `
x = ${input}
model = keras.Model(x, ${layer}(x))
randomize(model)`;

const WITH_KERNELS = {
  Dense: finished("layers.Dense(6)", "floats(4)"),
  EinsumDense: finished('layers.EinsumDense("ab,bcd->acd", (2, 6), bias_axes="d")', "floats(4)"),
  Embedding: finished("layers.Embedding(5, 6)", "integers(4)"),
  ReversibleEmbedding: finished(
    "layers.ReversibleEmbedding(5, 6, tie_weights=False)",
    "integers(4)",
  ),
};

type Structures = Record<string, Record<string, string>>;

const IN_BOTH: Structures = {
  sequential: {
    "with an input":
      'model = keras.Sequential([floats(5), layers.Dense(4, "tanh"), layers.Dense(2)])',
    "with input_shape": "floats(5)\nmodel = keras.Sequential([layers.Dense(2, input_shape=(5,))])",
    "built later": "floats(5)\nmodel = keras.Sequential([layers.Dense(2)])\nmodel.build((None, 5))",
    "built by a call":
      "floats(5)\nmodel = keras.Sequential([layers.Dense(2)])\nmodel(tf.ones((3, 5)))",
    masked: `model = keras.Sequential([integers(4), ${WORDS}, layers.GRU(2, return_sequences=True)])`,
    nested: `
inner = keras.Sequential([layers.Dense(5), layers.BatchNormalization()])
model = keras.Sequential([floats(5), inner, keras.Sequential([layers.Dense(2)])])`,
    "round a functional model": `${BASE}\nmodel = keras.Sequential([floats(5), base, layers.Dense(2)])`,
  },
  nesting: {
    once: `${BASE}\n${ON_BASE}`,
    twice: `${BASE}
middle = keras.Input((5,))
base = keras.Model(middle, layers.Dense(5)(base(middle)))
${ON_BASE}`,
    "several inputs and outputs": `
a, b = keras.Input((5,)), keras.Input((4,))
inner = keras.Model([a, b], [layers.Dense(2)(b), layers.Dense(2)(a)])
outputs = layers.Subtract()(inner([features(5), features(4)]))`,
    "a mask going in": `
a = keras.Input((4, 5))
outputs = keras.Model(a, layers.GRU(2)(a))(masked_features(4, 5))`,
    "a mask coming out": `
a = keras.Input((4,), dtype="int32")
outputs = layers.GRU(2)(keras.Model(a, ${WORDS}(a))(integers(4)))`,
    "a mask through a sequential model":
      "outputs = probed(keras.Sequential([layers.Dense(2)])(masked_features(4, 5)))",
    "sizes that vary": `
a = keras.Input((None, None, 2))
inner = keras.Model(a, layers.UpSampling2D()(layers.MaxPooling2D()(layers.Conv2D(2, 2)(a))))
outputs = layers.GlobalAveragePooling2D()(inner(floats(6, 5, 2, shape=(None, None, 2))))`,
  },
  sharing: {
    "a layer": "dense = layers.Dense(5)\noutputs = [dense(dense(floats(5))), dense(floats(5))]",
    "a model": `${BASE}\noutputs = layers.Subtract()([base(floats(5)), base(floats(5))])`,
    "a layer with a nested model": `${BASE}\noutputs = base.layers[1](base(floats(5)))`,
    "a layer with an activity regulariser": `
dense = layers.Dense(5, kernel_regularizer="l2", activity_regularizer=regularizers.L2(0.1))
outputs = dense(dense(floats(5)))`,
    "an output twice": "y = features(5)\noutputs = [y, layers.Dense(2)(y), y]",
    "an input as an output": "x = floats(5)\noutputs = [layers.Dense(2)(x), x]",
  },
  freezing: {
    "a base": `${BASE}\nbase.trainable = False\n${ON_BASE}`,
    "a base but for its last layer": `${BASE}
base.trainable = False
base.layers[-1].trainable = True
${ON_BASE}`,
    "the first layers of a base": `${BASE}
for layer in base.layers[:3]:
    layer.trainable = False
${ON_BASE}`,
    "the middle of a base": `${BASE}\nbase.layers[3].trainable = False\n${ON_BASE}`,
    "a layer with a regulariser and a constraint": `
frozen = layers.Dense(2, kernel_regularizer="l2", kernel_constraint="non_neg", trainable=False)
outputs = frozen(features(5))`,
    "one direction": `
both = layers.Bidirectional(layers.GRU(2))
outputs = both(features(4, 5))
both.forward_layer.trainable = False`,
  },
  dictionaries: {
    "of inputs": `
inputs = {"b": floats(5, name="b"), "a": floats(5, name="a")}
outputs = layers.Subtract()([learned(inputs["a"]), inputs["b"]])`,
    "of inputs with other names": `
inputs = {"b": floats(5), "a": floats(5)}
outputs = layers.Subtract()([learned(inputs["a"]), inputs["b"]])`,
    "of outputs": 'x = floats(5)\noutputs = {"b": learned(x), "a": learned(x)}',
    "of one output": 'outputs = {"a": features(5)}',
    "into and out of a nested model": `
a, b = keras.Input((5,)), keras.Input((5,))
inner = keras.Model({"q": a, "p": b}, {"z": layers.Dense(2)(a), "y": layers.Dense(2)(b)})
results = inner({"q": floats(5), "p": floats(5)})
outputs = layers.Subtract()([results["z"], results["y"]])`,
    "nested lists of outputs": "x = floats(5)\noutputs = [[learned(x), learned(x)], learned(x)]",
  },
  training: {
    "off for a base": `${BASE}\noutputs = learned(base(floats(5), training=False))`,
    "on for a base": `${BASE}\noutputs = learned(base(floats(5), training=True))`,
    "on inside a base that is off": `
a = keras.Input((5,))
inner = keras.Model(a, layers.Dropout(0.4)(a, training=True))
outputs = inner(features(5), training=False)`,
    "off inside a base": `
a = keras.Input((5,))
outputs = keras.Model(a, layers.Dropout(0.4)(a, training=False))(features(5))`,
  },
  names: {
    "with dots and dashes": 'outputs = layers.Dense(2, name="a.b-c")(features(5))',
    "of recurrent and wrapped layers": `
wrapped = layers.TimeDistributed(layers.Dense(2, name="inner"), name="outer")
outputs = layers.Bidirectional(layers.GRU(2, name="gru"), name="both")(wrapped(features(4, 5)))`,
    "repeated in a nested model": `
inner = keras.Sequential([layers.Dense(5, name="same")])
outputs = layers.Dense(5, name="same")(inner(floats(5)))`,
  },
  policies: Object.fromEntries(
    ["mixed_float16", "mixed_bfloat16", "float64"].map((policy) => [
      policy,
      `keras.mixed_precision.set_global_policy("${policy}")${BASE}
outputs = layers.Activation("sigmoid", dtype="float32")(base(floats(5)))`,
    ]),
  ),
  blocks: {
    transformer: `
x = ${WORDS}(integers(6))
x = layers.LayerNormalization()(layers.Add()([x, layers.MultiHeadAttention(2, 3)(x, x)]))
outputs = layers.GlobalAveragePooling1D()(x)`,
    "encoder and decoder": `
_, *state = layers.LSTM(2, return_state=True)(${WORDS}(integers(6)))
outputs = layers.LSTM(2, return_sequences=True)(${WORDS}(integers(4)), initial_state=state)`,
    "text classifier": `
vectorize = layers.TextVectorization(vocabulary=["a", "b", "c"], output_sequence_length=4)
x = ${WORDS}(vectorize(given([["a b"], ["c d a b c"], ["b"]])))
outputs = layers.GlobalAveragePooling1D()(x)`,
  },
};

const forKernels = (variation: string, code: string): Record<string, string> =>
  Object.fromEntries(
    Object.entries(WITH_KERNELS).map(([name, model]) => [
      `${variation} ${name}`,
      `${model}\n${code}`,
    ]),
  );

const IN_ONE: Record<Version, Structures> = {
  2: {
    add_loss: {
      "of a tensor":
        "x = floats(5)\ny = learned(x)\nmodel = keras.Model(x, y)\nmodel.add_loss(tf.reduce_mean(y * y))",
    },
    add_metric: {
      "of a tensor":
        'x = floats(5)\ny = learned(x)\nmodel = keras.Model(x, y)\nmodel.add_metric(y, name="level")',
    },
  },
  3: {
    names: {
      "that are not ASCII": 'outputs = layers.Dense(2, name="größe")(floats(5, name="入力"))',
    },
    lora: forKernels("enabled later on", "model.layers[1].enable_lora(2)\nrandomize(model)"),
    quantize: {
      ...forKernels("int8", 'model.quantize("int8")'),
      ...forKernels("int4", 'model.quantize("int4")'),
      ...forKernels("float8", 'model.quantize("float8")'),
    },
  },
};

export function* cases({ version }: Keras): Iterable<Case> {
  for (const [subject, models] of [IN_BOTH, IN_ONE[version]].flatMap(
    Object.entries<Record<string, string>>,
  )) {
    for (const [variation, code] of Object.entries(models)) {
      // A refusal must name a layer of the model, or a mode of quantisation.
      const names = [...code.matchAll(/(?:layers\.|quantize\(")(\w+)/g)].map(([, name]) => name);
      yield { subject, variation, code: code.trim(), names };
    }
  }
}
