"""Runs a case's code, saves its model in both formats, and records what each file means to Keras."""
import os
import random

import keras
import tensorflow as tf
import tf_keras

from observe import KERAS, attempt, calls, encode_all, load, outputs_of, reason, training_steps
from vocabulary import Vocabulary


def build(version, code):
    """The code sets `model`, or `outputs` and perhaps `inputs`."""
    random.seed(0)
    keras.src.utils.naming.reset_uids()
    tf_keras.backend.reset_uids()
    vocabulary = Vocabulary(version)
    names = vocabulary.names()
    try:
        exec(code, names)
    finally:
        KERAS[version].mixed_precision.set_global_policy("float32")
    symbols = [symbol for symbol, _ in vocabulary.fed]
    inputs = names.get("inputs", symbols[0] if len(symbols) == 1 else symbols)
    model = names["model"] if "model" in names else KERAS[version].Model(inputs, names["outputs"])
    if not vocabulary.is_randomized:
        vocabulary.randomize(model)
    batches = {id(symbol): batch for symbol, batch in vocabulary.fed}
    return model, encode_all(tf.nest.map_structure(lambda symbol: batches[id(symbol)], inputs))


def observe(version, model, inputs):
    seen = outputs_of(model, inputs)
    training = seen["training"]
    if "failure" in training:
        return {**seen, "steps": training}
    return {**seen, "steps": attempt(lambda: training_steps(version, model, inputs, training))}


def generate(version, code, folder):
    try:
        model, inputs = build(version, code)
    except Exception as error:
        return {"failure": f"cannot build it: {reason(error)}"}
    paths = {format: os.path.join(folder, f"model.{format}") for format in ("keras", "h5")}
    saves = {format: attempt(lambda: model.save(path)) for format, path in paths.items()}
    original = attempt(lambda: calls(model, inputs, False, 1, draws=1))
    if "failure" in original:
        return {"failure": f"cannot run it: {original['failure']}"}
    observed = {}

    def meaning(format):
        if saves[format]:
            return {"failure": f"cannot save it: {saves[format]['failure']}"}
        try:
            loaded = load(version, paths[format])
            # Both formats mostly give the same model, which need not be trained twice.
            identity = repr((loaded.get_config(), [str(weight) for weight in loaded.get_weights()]))
            if identity not in observed:
                observed[identity] = observe(version, loaded, inputs)
            return observed[identity]
        except Exception as error:
            return {"failure": f"cannot reload it: {reason(error)}"}

    return {
        "inputs": inputs,
        "original": original,
        "computeDtypes": sorted({str(layer.compute_dtype) for layer in model._flatten_layers()}),
        "files": {format: meaning(format) for format in paths},
    }
