"""export.py OUT [NAME...]: each workload's inputs, Python TF's answer, and the model in every format."""
import json, os, sys
import keras
import numpy as np
import tensorflow as tf
import files, graphs, train

rng = None
normal = lambda *shape, scale=1.0: (rng.standard_normal(shape) * scale).astype('f4')


def vision(make):
    # With untouched batch-norm statistics the activations vanish or blow up, and comparing outputs
    # proves nothing. So the statistics are taken from one random batch, and the output is logits.
    model = make(weights=None, classifier_activation=None)
    for layer in model.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0.0
            layer.gamma.assign(rng.uniform(0.4, 0.8, layer.gamma.shape))
            layer.beta.assign(rng.uniform(0.0, 0.5, layer.beta.shape))
    model(normal(2, 224, 224, 3), training=True)
    return lambda x: model(x, training=False), [normal(1, 224, 224, 3)], [v.value for v in model.variables]


def dense128():
    w = normal(768, 768)
    return lambda x: tf.matmul(x, w), [normal(128, 768)], []


def bert_mini(layers=4, width=256, heads=4, seq=128, vocab=30522):
    state = []

    def var(value):
        state.append(tf.Variable(value))
        return state[-1]

    def dense(n, m):
        w, b = var(normal(n, m, scale=n ** -0.5)), var(normal(m, scale=0.02))
        return lambda x: tf.nn.bias_add(tf.matmul(x, w), b)

    def norm():
        gamma, beta = var(1 + normal(width, scale=0.1)), var(normal(width, scale=0.1))

        def apply(x):
            d = x - tf.reduce_mean(x, -1, keepdims=True)
            return d / tf.sqrt(tf.reduce_mean(tf.square(d), -1, keepdims=True) + 1e-12) * gamma + beta
        return apply

    words, places, first = var(normal(vocab, width)), var(normal(seq, width)), norm()
    blocks = [[dense(width, width) for _ in range(4)] + [norm(), dense(width, 4 * width), dense(4 * width, width), norm()] for _ in range(layers)]
    split = lambda x, order: tf.transpose(tf.reshape(x, [seq, heads, width // heads]), order)

    def fn(ids):
        x = first(tf.gather(tf.convert_to_tensor(words), ids) + places)
        for q, k, v, out, norm1, up, down, norm2 in blocks:
            scores = tf.matmul(split(q(x), [1, 0, 2]), split(k(x), [1, 2, 0])) * (width // heads) ** -0.5
            mixed = tf.matmul(tf.nn.softmax(scores), split(v(x), [1, 0, 2]))
            x = norm1(x + out(tf.reshape(tf.transpose(mixed, [1, 0, 2]), [seq, width])))
            h = up(x)
            x = norm2(x + down(h * 0.5 * (tf.math.erf(h / 2 ** 0.5) + 1.0)))
        return x
    return fn, [rng.integers(0, vocab, seq).astype('i4')], state


def lstm(steps=64, features=128, units=256):
    weights = [normal(features, 4 * units, scale=0.09), normal(units, 4 * units, scale=0.06), normal(4 * units, scale=0.1)]
    w, u, b = state = [tf.Variable(a) for a in weights]

    def fn(x):
        h = c = None
        for z in tf.split(tf.nn.bias_add(tf.matmul(x, w), b), steps):
            i, f, g, o = tf.split(z if h is None else z + tf.matmul(h, u), 4, 1)
            fresh = tf.sigmoid(i) * tf.tanh(g)
            c = fresh if c is None else tf.sigmoid(f) * c + fresh
            h = tf.sigmoid(o) * tf.tanh(c)
        return h
    return fn, [normal(steps, features)], state


# 'op': inputs stay in the engine, the result is computed and freed. 'model': host array in, host array out.
WORK = {
    'add4': ('op', lambda: (tf.add, [normal(4), normal(4)], [])),
    'matmul1024': ('op', lambda: (tf.matmul, [normal(1024, 1024), normal(1024, 1024)], [])),
    'matmul128': ('op', lambda: (tf.matmul, [normal(128, 768), normal(768, 768)], [])),
    'matmul128_const': ('model', dense128),
    'gelu1m': ('op', lambda: (lambda x: x * 0.5 * (tf.tanh((x + x * x * x * 0.044715) * 0.7978845608) + 1.0), [normal(1024, 1024)], [])),
    'softmax1024': ('op', lambda: (tf.nn.softmax, [normal(1024, 1024)], [])),
    'mobilenetv2': ('model', lambda: vision(keras.applications.MobileNetV2)),
    'resnet50': ('model', lambda: vision(keras.applications.ResNet50)),
    'bert_mini': ('model', bert_mini),
    'lstm': ('model', lstm),
    'train_mlp': ('train', None),
    'train_cnn': ('train', None),
}


def export(name, folder):
    kind, make = WORK[name]
    meta = {'name': name, 'kind': kind, 'order': list(WORK).index(name)}
    dump = lambda label, array: files.dump(f'{folder}/', label, array)

    if kind == 'train':
        model = train.build(name)
        inputs = [rng.random((64, *model.input_shape[1:]), 'f4'), np.eye(10, dtype='f4')[rng.integers(0, 10, 64)]]
        meta['weights'] = [dump(f'w{k}', w) for k, w in enumerate(model.get_weights())]
        step = train.stepper(model)
        expected = np.array([step(*inputs).numpy() for _ in range(4)])
    else:
        fn, inputs, state = make()
        expected = fn(*map(tf.constant, inputs)).numpy()
        module = tf.Module()
        module.state = list(state)
        module.serve = tf.function(lambda *xs: {'y': fn(*xs)}, autograph=False,
                                   input_signature=[tf.TensorSpec(x.shape, x.dtype, f'x{k}') for k, x in enumerate(inputs)])
        concrete = module.serve.get_concrete_function()
        tf.saved_model.save(module, f'{folder}/saved_model', signatures=concrete)
        with open(f'{folder}/model.tflite', 'wb') as f:
            f.write(tf.lite.TFLiteConverter.from_saved_model(f'{folder}/saved_model').convert())
        flat = graphs.Flat(concrete)
        meta['output'] = flat.output
        graphs.write_tfjs(flat, f'{folder}/tfjs')
        graphs.write_onnx(flat, f'{folder}/basic.onnx', basic=True)
        if name == 'lstm':
            graphs.write_onnx_lstm(f'{folder}/model.onnx', len(inputs[0]), *[v.numpy() for v in state])
        else:
            graphs.write_onnx(flat, f'{folder}/model.onnx')
    assert np.isfinite(expected).all() and expected.std() > 1e-3, 'the reference output is too flat to check against'
    meta['inputs'] = [dump(f'x{k}', x) for k, x in enumerate(inputs)]
    meta['expected'] = dump('expected', expected)
    with open(f'{folder}/meta.json', 'w') as f:
        json.dump(meta, f)
    print('exported', name, expected.shape, 'std', expected.std(), flush=True)


for name in sys.argv[2:] or WORK:
    folder = os.path.join(sys.argv[1], name)
    if not os.path.exists(f'{folder}/meta.json'):
        os.makedirs(folder, exist_ok=True)
        rng = np.random.default_rng(1)
        keras.utils.set_random_seed(1)
        export(name, folder)
