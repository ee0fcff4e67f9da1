"""The training workloads. The adapters in peers/ hold the same networks."""
import time
import keras
import tensorflow as tf


def build(name):
    L = keras.layers
    if name == 'train_mlp':
        return keras.Sequential([L.Input([784]), L.Dense(256, 'relu'), L.Dense(128, 'relu'), L.Dense(10)])
    return keras.Sequential([L.Input([28, 28, 1]), L.Conv2D(8, 3, activation='relu'), L.MaxPool2D(),
                             L.Conv2D(16, 3, activation='relu'), L.MaxPool2D(), L.Flatten(), L.Dense(10)])


def stepper(model):
    adam = keras.optimizers.Adam(1e-3, epsilon=1e-8)
    adam.build(model.trainable_variables)

    @tf.function
    def step(x, labels):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits(labels, model(x)))
        adam.apply(tape.gradient(loss, model.trainable_variables), model.trainable_variables)
        return loss
    return step


def fit_lengths(model, batches, epochs=4):
    """Trains a GPT on batches of many lengths. Gives each epoch's seconds and loss."""
    ids = tf.TensorSpec([None, None], tf.int32)
    examples = lambda: (((batch['x'], batch['places']), batch['labels']) for batch in batches)
    data = tf.data.Dataset.from_generator(examples, output_signature=((ids, ids), ids))
    data = data.apply(tf.data.experimental.assert_cardinality(len(batches))).cache()
    model.compile('adam', keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    ends = [time.perf_counter()]
    clock = keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: ends.append(time.perf_counter()))
    losses = model.fit(data, epochs=epochs, shuffle=False, verbose=0, callbacks=[clock]).history['loss']
    return [(end - start, loss) for start, end, loss in zip(ends, ends[1:], losses)]
