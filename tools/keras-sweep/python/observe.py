"""Records what a model does in Keras. observation.ts has the types of the results."""
import math
import random
import re

import keras
import numpy as np
import tensorflow as tf
import tf_keras
from tensorflow.python.framework import op_callbacks

KERAS = {2: tf_keras, 3: keras}
DRAWS = 16
TRAINING_STEPS = 2

tf.config.threading.set_inter_op_parallelism_threads(1)
tf.config.threading.set_intra_op_parallelism_threads(1)
tf.config.run_functions_eagerly(True)
keras.config.disable_traceback_filtering()
tf.debugging.disable_traceback_filtering()


def reason(error):
    text = " ".join(re.sub(r"\x1b\[\d+m", "", str(error)).split())
    # Keras says at the start what it was doing, and at the end what went wrong.
    return f"{type(error).__name__}: {text if len(text) < 400 else f'{text[:120]} ... {text[-280:]}'}"


def encode(value):
    """Text gets a character for each byte. Integers and NaN become text, for JSON's sake."""
    if isinstance(value, tf.SparseTensor):
        value = tf.sparse.to_dense(tf.sparse.reorder(value))
    if isinstance(value, tf.RaggedTensor):
        value = value.to_tensor()
    tensor = tf.convert_to_tensor(value)
    flat = np.array(tensor.numpy(), object if tensor.dtype == tf.string else None).reshape(-1)
    if tensor.dtype == tf.string:
        values = [text.decode("latin1") for text in flat]
    elif tensor.dtype.is_integer or tensor.dtype.is_bool:
        values = [str(int(number)) for number in flat]
    else:
        parts = flat.astype("complex128").view("float64") if tensor.dtype.is_complex else flat
        spelling = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}
        values = [spelling.get(str(number), number) for number in parts.astype("float64").tolist()]
    return {"dtype": tensor.dtype.name, "shape": list(tensor.shape), "values": values}


def decode(stored):
    dtype, values = tf.as_dtype(stored["dtype"]), stored["values"]
    if dtype == tf.string:
        flat = tf.constant([text.encode("latin1") for text in values], dtype)
    elif dtype.is_integer or dtype.is_bool:
        flat = np.array([int(number) for number in values], dtype.as_numpy_dtype)
    else:
        parts = np.array([float(number) for number in values])
        flat = (parts.view("complex128") if dtype.is_complex else parts).astype(dtype.as_numpy_dtype)
    return tf.reshape(flat, stored["shape"])


def encode_all(values):
    """A dictionary of tensors keeps its keys. Any other structure becomes a list."""
    if isinstance(values, dict) and not any(map(tf.nest.is_nested, values.values())):
        return {key: encode(value) for key, value in values.items()}
    return [encode(value) for value in tf.nest.flatten(values) if value is not None]


def decode_all(stored):
    if isinstance(stored, dict):
        return {key: decode(value) for key, value in stored.items()}
    values = [decode(value) for value in stored]
    return values[0] if len(values) == 1 else values


def calls(model, inputs, training, count, draws=DRAWS):
    """The outputs of `count` calls in a row, or of `draws` if a random op runs."""
    ops = set()

    def note(op, *_, **__):
        ops.add(tf.compat.as_str(op))

    def call():
        # Keras hangs masks on the tensors that it is given, so each call gets its own.
        return encode_all(model(decode_all(inputs), training=training))

    op_callbacks.add_op_callback(note)
    try:
        outputs = [call()]
    finally:
        op_callbacks.remove_op_callback(note)
    is_random = any(re.search("Random|Multinomial|TruncatedNormal", op) for op in ops)
    if is_random:
        count = draws
    if is_random and draws > 1:
        # Seeding empties TensorFlow's caches, so it is done only where it matters.
        tf.random.set_seed(0)
        outputs = []
    outputs += [call() for _ in range(count - len(outputs))]
    return {"isRandom": is_random, "outputs": outputs}


def is_float(stored):
    return tf.as_dtype(stored["dtype"]).is_floating


def float_weights(model):
    """Keras 2 lists lookup tables among the weights."""
    variables = [weight for weight in model.weights if hasattr(weight, "assign")]
    return [weight for weight in variables if tf.as_dtype(weight.dtype).is_floating]


def training_steps(version, model, inputs, training):
    """Plain SGD on the squared error of each floating-point output."""
    outputs = training["outputs"][0]
    listed = list(outputs.values()) if isinstance(outputs, dict) else outputs
    trained = [stored for stored in listed if is_float(stored)]
    if not trained or not model.trainable_weights:
        return None
    rng = np.random.default_rng(0)

    def each(function):
        if isinstance(outputs, dict):
            return {key: function(stored) for key, stored in outputs.items()}
        return [function(stored) for stored in outputs]

    targets = each(lambda stored: encode(rng.normal(size=stored["shape"]).astype("float32")))
    losses = each(lambda stored: "mse" if is_float(stored) else None)
    # Large outputs have large gradients, and the second step must not diverge.
    squares = [float(value) ** 2 for stored in trained for value in stored["values"]]
    learning_rate = 0.05 / max([1] + [square / 4 for square in squares if math.isfinite(square)])
    optimizer = KERAS[version].optimizers.SGD(learning_rate)
    model.compile(optimizer, losses[0] if losses == ["mse"] else losses, run_eagerly=True)
    weights = float_weights(model)
    before = [encode(weight.numpy()) for weight in weights]
    history = []
    for _ in range(1 if training["isRandom"] else TRAINING_STEPS):
        model.reset_metrics()
        history.append(model.train_step((decode_all(inputs), decode_all(targets)))["loss"])
    return {
        "learningRate": learning_rate,
        "targets": targets,
        "losses": encode(np.array([np.mean(loss) for loss in history], "float64")),
        "weights": [
            {"name": getattr(new, "path", new.name), "before": old, "after": encode(new.numpy())}
            for old, new in zip(before, weights)
        ],
    }


def attempt(action):
    try:
        return action()
    except Exception as error:
        return {"failure": reason(error)}


def load(version, path):
    # Layers without a seed take one from here.
    random.seed(0)
    return KERAS[version].models.load_model(path, compile=False, safe_mode=False)


def outputs_of(model, inputs, training_draws=DRAWS):
    # The second call shows what a stateful model kept from the first.
    is_stateful = any(getattr(layer, "stateful", False) for layer in model._flatten_layers())
    return {
        "inference": calls(model, inputs, False, 2 if is_stateful else 1),
        "penalty": encode(np.float64(sum(np.sum(loss) for loss in model.losses))),
        "trainableSize": sum(math.prod(weight.shape) for weight in model.trainable_weights),
        "training": attempt(lambda: calls(model, inputs, True, 1, training_draws)),
    }


def reopen(path, inputs):
    """What Keras 3 makes of a file that tfn wrote."""
    return attempt(lambda: outputs_of(load(3, path), inputs, training_draws=1))
