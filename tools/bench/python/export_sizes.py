"""export_sizes.py OUT: the models whose inputs change size, their works, and Python TF's answers."""
import os, sys
import keras
import numpy as np
import decoder, networks, train
from files import dump, dump_call, write_works

OUT = sys.argv[1]
rng = np.random.default_rng(1)
keras.utils.set_random_seed(1)
NEAR = range(-15, 16)
TOKENS, PROMPT = 320, 4

# The shapes that are checked, the largest last; and those that are timed, with the middling one in the middle.
NETWORKS = {
    'gru': ([(2, 7, 40), (1, 33, 40), (1, 401, 40)], [(1, 360 + d, 40) for d in NEAR]),
    'cnn': ([(2, 20, 31, 3), (1, 45, 38, 3), (1, 150, 161, 3)], [(1, 128 + d, 128 + d // 2, 3) for d in NEAR]),
    'encoder': ([(1, 9), (2, 17), (5, 50)], [(2 + (d + 1) % 3, 144 // (2 + (d + 1) % 3) + d // 3) for d in NEAR]),
    'audio': ([(2, 1000, 1), (1, 4321, 1), (1, 20000, 1)], [(1, 16000 + 101 * d, 1) for d in NEAR]),
    'tagger': ([(1, 5), (3, 11), (5, 90)], [(4, 60 + d) for d in NEAR]),
    'reader': ([(2, 32, 20, 1), (1, 32, 77, 1), (1, 32, 400, 1)], [(1, 32, 256 + 3 * d, 1) for d in NEAR]),
    'unet': ([(2, 8, 12, 3), (1, 36, 20, 3), (1, 128, 128, 3)], [(1, 96 + 4 * (d // 6), 96 + 4 * ((d + 3) % 6 - 3), 3) for d in NEAR]),
}


def made_up(shape, dtype):
    if dtype == 'float32':
        return rng.standard_normal(shape, 'f4')
    ids = rng.integers(1, 1000, shape, 'i4')
    ids[1:, -3:] = 0
    return ids


def folder_for(name):
    os.makedirs(f'{OUT}/{name}', exist_ok=True)
    return f'{OUT}/{name}'


def sizes_work(folder, run, inputs, shapes):
    """The middling shapes come first, and the others in no order."""
    middle = shapes.pop(len(shapes) // 2)
    calls = [dump_call(f'{folder}/{k}.', feeds, run(feeds)) for k, feeds in enumerate(inputs)]
    return {'kind': 'sizes', 'calls': calls, 'shapes': [middle, *(shapes[k] for k in rng.permutation(len(shapes)))]}


def network_works(name, checked, timed):
    folder, model = folder_for(name), networks.unsettle(getattr(networks, name)(), rng)
    model.save(f'{folder}/model.keras')
    networks.export(model, model.input.shape, f'{folder}/saved_model')
    work = sizes_work(folder, lambda feeds: {'y': model(feeds['x'])},
                      [{'x': made_up(shape, model.input.dtype)} for shape in checked], [[shape] for shape in timed])
    yield {**work, 'name': f'{name}/saved_model', 'model': f'{folder}/saved_model', 'call': 'run', 'adapters': ['tfn', 'tensorflow']}
    for call in ('run', 'predict', 'jit'):
        label = 'keras' if call == 'run' else call
        yield {**work, 'name': f'{name}/{label}', 'model': f'{folder}/model.keras', 'call': call, 'adapters': ['tfn']}


def decoder_works():
    folder, weights = folder_for('decoder'), decoder.make_weights(rng)
    files = {'model': f'{folder}/saved_model', 'onnx': f'{folder}/model.onnx'}
    step = decoder.write_saved_model(weights, files['model'])
    decoder.write_onnx(weights, files['onnx'])
    inputs = [{'ids': made_up((1, new), 'int32'), 'past': made_up(decoder.cache_shape(old), 'float32')}
              for new, old in [(4, 0), (1, 4), (3, 9), (1, 150)]]
    work = sizes_work(folder, lambda feeds: step(**feeds), inputs, [[(1, 1), decoder.cache_shape(64 + d)] for d in NEAR])
    yield {**work, **files, 'name': 'decoder/saved_model', 'call': 'run'}
    text = rng.integers(0, decoder.WORDS, PROMPT + TOKENS - 1, 'i4')
    call = dump_call(f'{folder}/text.', {'ids': text, 'past': np.zeros(decoder.cache_shape(0), 'f4')},
                     {'best': decoder.generate(step, text, PROMPT)})
    yield {**call, **files, 'name': f'decoder_{TOKENS}_tokens', 'kind': 'generate'}


def gpt_work(words=256, batch=32, lengths=range(21, 65)):
    folder, model = folder_for('gpt'), networks.gpt(words, max(lengths))
    model.save(f'{folder}/model.keras')
    batches = []
    for length in rng.permutation(lengths):
        # Counting on by one of a few strides, so that the loss has somewhere to fall.
        text = (rng.integers(0, words, (batch, 1)) + rng.integers(1, 4, (batch, 1)) * np.arange(length + 1)) % words
        arrays = {'x': text[:, :-1], 'places': np.tile(np.arange(length), (batch, 1)), 'labels': text[:, 1:]}
        batches.append({name: array.astype('i4') for name, array in arrays.items()})
    losses = [loss for _, loss in train.fit_lengths(model, batches)]
    return {'name': f'gpt_{len(lengths)}_lengths', 'kind': 'lengths', 'model': f'{folder}/model.keras',
            'calls': [dump_call(f'{folder}/{k}.', arrays, {}) for k, arrays in enumerate(batches)],
            'outputs': [dump(f'{folder}/', 'losses', np.array(losses, 'f4'))]}


# For the serving suite, which trains and saves it.
keras.applications.ResNet50(weights=None).save(f'{folder_for("")}/resnet50.keras')
write_works(OUT, [*decoder_works(), *(work for name, shapes in NETWORKS.items() for work in network_works(name, *shapes)), gpt_work()])
