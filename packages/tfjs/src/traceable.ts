/** Tells whether a trace of a tf.layers model would do on every step what its JavaScript does. */
import * as tf from "@tensorflow/tfjs";

const { classNameMap } = tf.serialization.SerializationMap.getMap();

/** TF.js's own classes, less those that draw random numbers in JavaScript or read their inputs. */
const TRACEABLE = new Map<string, unknown>(
  `Adadelta Adagrad Adam Adamax Momentum RMSProp SGD
  L1L2 MaxNorm MinMaxNorm NonNeg UnitNorm
  elu gelu gelu_new hardSigmoid linear logSoftmax mish relu relu6 selu sigmoid softmax softplus
  softsign swish tanh
  Model Functional Sequential InputLayer TimeDistributed Bidirectional
  Activation ELU LeakyReLU PReLU ReLU Softmax ThresholdedReLU
  Dense Dropout SpatialDropout1D Embedding Flatten Masking Permute RepeatVector Rescaling Reshape
  Conv1D Conv2D Conv2DTranspose Conv3D Conv3DTranspose DepthwiseConv2D SeparableConv2D
  Cropping2D UpSampling2D ZeroPadding2D BatchNormalization LayerNormalization
  AveragePooling1D AveragePooling2D AveragePooling3D MaxPooling1D MaxPooling2D MaxPooling3D
  GlobalAveragePooling1D GlobalAveragePooling2D GlobalMaxPooling1D GlobalMaxPooling2D
  Add Average Concatenate Dot Maximum Minimum Multiply
  RNN SimpleRNN SimpleRNNCell GRU GRUCell LSTM LSTMCell StackedRNNCells`
    .split(/\s+/)
    .map((name) => [name, classNameMap[name]?.[0]]),
);
const BUILT_IN_FUNCTIONS = new Set<unknown>([tf.losses, tf.metrics].flatMap(Object.values));

const isBuiltIn = (part: tf.serialization.Serializable): boolean =>
  TRACEABLE.get(part.getClassName()) === part.constructor;

/** Looks through a layer's cells, activations, regularizers and constraints too. */
function isTraceable(part: unknown, seen: Set<unknown>): boolean {
  if (Array.isArray(part)) return part.every((item) => isTraceable(item, seen));
  if (!(part instanceof tf.serialization.Serializable) || seen.has(part)) return true;
  seen.add(part);
  const { stateful, dropout, recurrentDropout } = part as unknown as Record<string, unknown>;
  const hasOwnCode = ["call", "apply", "applyGradients", "_callHook"].some(
    (name) => Object.hasOwn(part, name) && Reflect.get(part, name),
  );
  return (
    isBuiltIn(part) &&
    !(stateful && !("layers" in part)) &&
    !(dropout || recurrentDropout || hasOwnCode) &&
    Object.entries(part).every(
      ([name, field]) => /Initializer$/.test(name) || isTraceable(field, seen),
    )
  );
}

function namesBuiltIns(choice: unknown): boolean {
  if (typeof choice === "function") return BUILT_IN_FUNCTIONS.has(choice);
  return typeof choice !== "object" || Object.values(choice ?? {}).every(namesBuiltIns);
}

export const canTrace = (parts: unknown[], functions: unknown[]): boolean =>
  isTraceable(parts, new Set()) && namesBuiltIns(functions);
