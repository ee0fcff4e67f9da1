"""Opens models in Python and makes a case's runs. Reads a request from each line, and answers on one."""
import base64
import json
import os
import sys

import keras
import numpy as np
import tensorflow as tf


def read(folder, stored):
    if stored["dtype"] == "string":
        return tf.constant(stored["values"], tf.string, stored["shape"])
    dtype = tf.as_dtype(stored["dtype"]).as_numpy_dtype
    with open(os.path.join(folder, stored["file"]), "rb") as file:
        data = file.read()[slice(*stored.get("range", [None]))]
    return tf.constant(np.frombuffer(data, dtype).reshape(stored["shape"]))


def result(tensor):
    array = np.asarray(tensor)
    if array.dtype.kind in "OS":
        return {"shape": array.shape, "strings": [text.decode(errors="replace") for text in array.flat]}
    doubles = array.astype("<c16" if array.dtype.kind == "c" else "<f8")
    return {"shape": array.shape, "doubles": base64.b64encode(doubles.tobytes()).decode()}


def zeros(spec):
    return tf.zeros([size or 1 for size in spec.shape] if spec.shape.rank else [], spec.dtype)


def saved_model(path, _):
    model = tf.saved_model.load(path)

    def call(inputs, signature):
        names = list(model.signatures)
        function = model.signatures[names[0] if len(names) == 1 else signature or "serving_default"]
        # A run leaves out the inputs that its outputs do not need, but Python wants them all.
        specs = function.structured_input_signature[1]
        return function(**{name: inputs[name] if name in inputs else zeros(specs[name]) for name in specs})

    return call


def keras_file(path, signature):
    model = keras.saving.load_model(path, compile=False)

    def call(inputs, _):
        given = [inputs[name] for name in signature["inputs"]]
        outputs = model(given[0] if len(given) == 1 else inputs if isinstance(model.input, dict) else given)
        if isinstance(outputs, dict):
            return outputs
        return dict(zip(signature["outputs"], keras.tree.flatten(outputs)))

    return call


def answer(path, folder, runs, signature):
    call = (keras_file if path.endswith(".keras") else saved_model)(path, signature)
    results = []
    for run in runs:
        inputs = {name: read(folder, stored) for name, stored in run["inputs"].items()}
        outputs = call(inputs, run.get("signature"))
        results.append({name: result(outputs[name]) for name in run["outputs"]})
    return {"results": results}


# Models may print.
answers, sys.stdout = sys.stdout, sys.stderr
for line in sys.stdin:
    try:
        reply = answer(**json.loads(line))
    except Exception as error:
        reply = {"failure": f"{type(error).__name__}: {error}"}
    print(json.dumps(reply), file=answers, flush=True)
