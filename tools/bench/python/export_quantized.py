"""export_quantized.py OUT: three models as dynamic-range and as int8 .tflite files, with their float32 answers."""
import os, re, sys, tempfile
import keras
import numpy as np
import tensorflow as tf
import networks
from files import dump_call, mismatch, write_works

OUT = sys.argv[1]
rng = np.random.default_rng(1)
keras.utils.set_random_seed(1)
CALIBRATIONS = 4
# Runtimes round in different ways, so each may be this many times as far from float32 as TFLite's own is.
LEEWAY = 2
BRANCH_ENDS = re.compile(r'_3_bn|block_(2|4|5|7|8|9|11|12|14|15)_project_BN')


def picture(count=1):
    return tf.image.resize(rng.uniform(-1, 1, (count, 14, 14, 3)), (224, 224)).numpy()


def vision(make):
    """A random network would amplify rounding until no result could be checked. Weak branches and open ReLUs do not."""
    model = make(weights=None, classifier_activation=None)
    for layer in model.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0.0
            strength = 0.2 if BRANCH_ENDS.search(layer.name) else 1
            layer.gamma.assign(strength * rng.uniform(0.4, 0.8, layer.gamma.shape))
            layer.beta.assign(strength * rng.uniform(0.4, 1, layer.beta.shape))
    model(picture(2), training=True)
    return model, picture


MODELS = {
    'mobilenetv2': lambda: vision(keras.applications.MobileNetV2),
    'resnet50': lambda: vision(keras.applications.ResNet50),
    'bert_mini': lambda: (networks.unsettle(networks.bert_mini(), rng), lambda: rng.integers(0, 30522, (1, 128), 'i4')),
}


def works_of(name, saved_model):
    model, sample = MODELS[name]()
    x = sample()
    y = model(x).numpy()
    networks.export(model, x.shape, saved_model)
    call = dump_call(f'{OUT}/{name}.', {'x': x}, {'y': y})
    for mode in ('dynamic', 'int8'):
        converter = tf.lite.TFLiteConverter.from_saved_model(saved_model)
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        if mode == 'int8':
            converter.representative_dataset = lambda: ([sample()] for _ in range(CALIBRATIONS))
        path = f'{OUT}/{name}_{mode}.tflite'
        with open(path, 'wb') as f:
            f.write(converter.convert())
        error = mismatch(tf.lite.Interpreter(path).get_signature_runner()(x=x)['y'], y)
        print('exported', path, 'off by', error, flush=True)
        yield {**call, 'name': f'{name}_{mode}', 'kind': 'tflite', 'model': path, 'signature': 'serving_default', 'tolerance': LEEWAY * error}


os.makedirs(OUT, exist_ok=True)
with tempfile.TemporaryDirectory() as scratch:
    write_works(OUT, [work for name in MODELS for work in works_of(name, f'{scratch}/{name}')])
