"""The twins of examples/from-files, in Keras with tf.data. It prints the seconds of each epoch.
Given a file that tfn has saved and a batch that it predicted, it instead prints how far Keras is from that."""
import json
import sys
import time

import keras
import numpy as np
import tensorflow as tf
from keras import layers, ops

AUTO = tf.data.AUTOTUNE


def split(rows):
    return rows.enumerate().filter(lambda at, _: at % 5 != 0).map(lambda _, row: row)


def table(file):
    numbers, categories = ['bill_length_mm', 'bill_depth_mm', 'flipper_length_mm', 'body_mass_g'], ['island', 'sex']
    names = ['species', 'island', *numbers, 'sex']
    species = layers.StringLookup(vocabulary=['Adelie', 'Chinstrap', 'Gentoo'], num_oov_indices=0)
    lines = split(tf.data.TextLineDataset(file).skip(1))

    def parse(batch):
        row = dict(zip(names, tf.io.decode_csv(batch, ['', '', *[float('nan')] * 4, ''])))
        return {name: row[name][:, None] for name in names[1:]}, species(row['species'])

    inputs, features = {}, []
    for name in numbers + categories:
        column = lines.batch(1024).map(lambda batch: parse(batch)[0][name])
        if name in numbers:
            encoder, column = layers.Normalization(), column.map(lambda x: x[~tf.math.is_nan(x)][:, None])
        else:
            encoder = layers.StringLookup(output_mode='one_hot')
        encoder.adapt(column)
        inputs[name] = keras.Input([1], name=name, dtype='float32' if name in numbers else 'string')
        encoded = ops.cast(encoder(inputs[name]), 'float32')
        features.append(ops.where(ops.isnan(encoded), 0.0, encoded))
    model = keras.Model(inputs, layers.Dense(3, 'softmax')(layers.Dense(64, 'relu')(ops.concatenate(features, 1))))
    model.compile('adam', 'sparse_categorical_crossentropy', metrics=['accuracy'])
    return model, lines.shuffle(10_000).batch(32).map(parse, AUTO).prefetch(AUTO)


def pictures(folder, **options):
    return keras.utils.image_dataset_from_directory(folder, validation_split=0.2, subset='training', seed=0, verbose=False, **options)


def transfer(folder, base):
    features = keras.saving.load_model(base)
    features.trainable = False
    photos = pictures(folder, image_size=features.input_shape[1:3])
    model = keras.Sequential([
        keras.Input(features.input_shape[1:]), layers.RandomFlip('horizontal'), layers.Rescaling(1 / 127.5, -1), features,
        layers.GlobalAveragePooling2D(), layers.Dropout(0.2), layers.Dense(len(photos.class_names), 'softmax')])
    model.compile('adam', 'sparse_categorical_crossentropy', metrics=['accuracy'])
    return model, photos


class Sampling(layers.Layer):
    def call(self, mean, log_variance):
        self.add_loss(0.5 * ops.mean(ops.sum(ops.square(mean) + ops.exp(log_variance) - log_variance - 1, 1)))
        return mean + ops.exp(log_variance / 2) * tf.random.normal(tf.shape(mean))


def vae(folder):
    window = dict(kernel_size=3, strides=2, padding='same', activation='relu')
    picture = keras.Input([28, 28, 1])
    encoded = keras.Sequential([
        layers.Conv2D(32, **window), layers.Conv2D(64, **window), layers.Flatten(), layers.Dense(16, 'relu'), layers.Dense(4)])(picture)
    decoder = keras.Sequential([
        keras.Input([2]), layers.Dense(7 * 7 * 64, 'relu'), layers.Reshape([7, 7, 64]), layers.Conv2DTranspose(64, **window),
        layers.Conv2DTranspose(32, **window), layers.Conv2D(1, 3, padding='same', activation='sigmoid')])
    model = keras.Model(picture, decoder(Sampling()(*ops.split(encoded, 2, 1))))
    model.compile('adam', 'binary_crossentropy', loss_weights=[28 * 28])
    batches = pictures(folder, image_size=(28, 28), color_mode='grayscale', batch_size=128)
    return model, batches.map(lambda x, _: (x / 255, x / 255), AUTO).prefetch(AUTO)


def gpt(file):
    def encode(line):
        ids = tf.cast(tf.io.decode_raw('\n' + line + '\n', tf.uint8), tf.int32)[:129]
        return ids[:-1], ids[1:]

    lines = split(tf.data.TextLineDataset(file).filter(lambda line: tf.strings.strip(line) != ''))
    tokens = keras.Input([None], dtype='int32')
    x = layers.Embedding(256, 128)(tokens) + layers.Embedding(128, 128)(ops.cumsum(ops.ones_like(tokens), 1) - 1)
    for _ in range(2):
        normal = layers.LayerNormalization()(x)
        x += layers.MultiHeadAttention(4, 32)(normal, normal, use_causal_mask=True)
        x += layers.Dense(128)(layers.Dense(512, 'gelu')(layers.LayerNormalization()(x)))
    model = keras.Model(tokens, layers.Dense(256)(layers.LayerNormalization()(x)))
    model.compile('adam', keras.losses.SparseCategoricalCrossentropy(from_logits=True, ignore_class=0))
    return model, lines.map(encode, AUTO).shuffle(10_000).padded_batch(32).prefetch(AUTO)


def distance(path, batch):
    model, batch = keras.saving.load_model(path), json.loads(open(batch).read())
    x = {name: tf.constant(np.array(part['values'], object if part['dtype'] == 'string' else 'float32')) for name, part in batch['x'].items()}
    found = model(x if len(x) > 1 else next(iter(x.values())), training=False)
    return float(np.abs(found - np.float32(batch['y'])).max())


if sys.argv[1].endswith('.keras'):
    print(distance(*sys.argv[1:]))
else:
    model, batches = globals()[sys.argv[1]](*sys.argv[2:])
    seconds, losses = [], []
    for _ in range(2):
        start = time.perf_counter()
        losses.append(model.fit(batches, verbose=0, shuffle=False).history['loss'][0])
        seconds.append(time.perf_counter() - start)
    print(json.dumps({'seconds': seconds, 'losses': losses}))
