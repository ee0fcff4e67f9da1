"""Keras models whose inputs have free sizes. Each takes `x` and gives `y`."""
import keras
import tensorflow as tf
from keras import layers as L


def finish(inputs, y):
    return keras.Model(inputs, L.Identity(name='y')(y))


def gru():
    x = keras.Input([None, 40], name='x')
    return finish(x, L.Dense(1)(L.GRU(64, return_sequences=True)(x)))


def cnn():
    """Gives two scores for each pixel."""
    x = keras.Input([None, None, 3], name='x')
    h = L.Conv2D(16, 3, strides=2, padding='same', activation='relu')(x)
    for _ in range(6):
        h = L.Add()([h, L.Conv2D(16, 1, activation='relu')(L.DepthwiseConv2D(3, padding='same')(h))])
    return finish(x, L.Conv2DTranspose(2, 2, strides=2)(h))


def encoder_block(h, heads):
    width = h.shape[-1]
    h = L.LayerNormalization()(L.Add()([h, L.MultiHeadAttention(heads, width // heads)(h, h)]))
    return L.LayerNormalization()(L.Add()([h, L.Dense(width)(L.Dense(4 * width, 'gelu')(h))]))


def encoder():
    x = keras.Input([None], dtype='int32', name='x')
    h = L.Embedding(1000, 96, mask_zero=True)(x)
    for _ in range(2):
        h = encoder_block(h, heads=4)
    return finish(x, L.Dense(5)(L.GlobalAveragePooling1D()(h)))


def audio():
    """Classifies a waveform."""
    x = keras.Input([None, 1], name='x')
    h = L.MaxPooling1D(2)(L.ReLU()(L.BatchNormalization()(L.Conv1D(32, 64, strides=16)(x))))
    for rate in (1, 2, 4, 8):
        gate, value = (L.Conv1D(32, 3, padding='causal', dilation_rate=rate, activation=f)(h) for f in ('sigmoid', 'tanh'))
        h = L.Add()([h, L.Multiply()([gate, value])])
    h = L.Conv1D(64, 5, strides=2, padding='same', activation='relu')(h)
    return finish(x, L.Dense(12)(L.Concatenate()([L.GlobalAveragePooling1D()(h), L.GlobalMaxPooling1D()(h)])))


def tagger():
    """Labels each word of padded sentences."""
    x = keras.Input([None], dtype='int32', name='x')
    h = L.Bidirectional(L.LSTM(64, return_sequences=True))(L.Embedding(1000, 48, mask_zero=True)(x))
    return finish(x, L.Dense(9, 'softmax')(h))


def reader():
    """Reads a line of text, of any width, from its picture."""
    x = h = keras.Input([32, None, 1], name='x')
    for filters in (16, 32):
        h = L.MaxPooling2D(2)(L.ReLU()(L.BatchNormalization()(L.Conv2D(filters, 3, padding='same')(h))))
    h = L.Reshape([-1, 8 * 32])(L.Permute([2, 1, 3])(h))
    h = L.GRU(48, return_sequences=True)(L.Bidirectional(L.GRU(48, return_sequences=True))(h))
    return finish(x, L.Dense(40, 'softmax')(h))


def unet():
    """Its images' sides are multiples of four."""
    x = h = keras.Input([None, None, 3], name='x')
    block = lambda h, filters: L.Activation('swish')(L.GroupNormalization(4)(L.Conv2D(filters, 3, padding='same')(h)))
    skips = []
    for filters in (8, 16):
        skips.append(block(h, filters))
        h = L.AveragePooling2D(2)(skips[-1])
    h = block(h, 32)
    for skip in reversed(skips):
        h = block(L.Concatenate()([L.UpSampling2D()(h), skip]), skip.shape[-1])
    return finish(x, L.Conv2D(1, 1, activation='sigmoid')(h))


def gpt(words, places, width=64, heads=4):
    """It also takes each token's position."""
    inputs = [keras.Input([None], dtype='int32', name=name) for name in ('x', 'places')]
    # A regulariser makes Keras sum a repeated token's gradients before Adam squares them, as tfn does.
    tables = [L.Embedding(count, width, embeddings_regularizer=keras.regularizers.L2(1e-6)) for count in (words, places)]
    h = L.Add()([table(ids) for table, ids in zip(tables, inputs)])
    for _ in range(2):
        n = L.LayerNormalization()(h)
        h = L.Add()([h, L.MultiHeadAttention(heads, width // heads)(n, n, use_causal_mask=True)])
        h = L.Add()([h, L.Dense(width)(L.Dense(4 * width, 'gelu')(L.LayerNormalization()(h)))])
    return finish(inputs, L.Dense(words)(L.LayerNormalization()(h)))


def bert_mini(words=30522, length=128, width=256):
    """Its sizes are fixed, as a converted file's are."""
    x = keras.Input([length], batch_size=1, dtype='int32', name='x')
    h = L.LayerNormalization()(L.Embedding(words, width)(x))
    for _ in range(4):
        h = encoder_block(h, heads=4)
    return finish(x, h)


def unsettle(model, rng):
    """Fresh biases are 0 and scales 1, which an engine could leave out and still be right."""
    for weight in model.weights:
        if weight.name in ('bias', 'beta', 'gamma', 'moving_mean'):
            weight.assign_add(rng.normal(0, 0.05, weight.shape).astype('f4'))
    return model


def export(model, shape, path):
    archive = keras.export.ExportArchive()
    archive.track(model)
    archive.add_endpoint('serving_default', lambda x: {'y': model(x)}, [tf.TensorSpec(shape, model.input.dtype, 'x')])
    archive.write_out(path, verbose=False)
