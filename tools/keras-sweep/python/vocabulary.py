"""The names that a case's code may use. Each input comes with the batch that it will be fed."""
import numpy as np
import tensorflow as tf

from observe import KERAS, float_weights

BATCH = 3


class Vocabulary:
    def __init__(self, version):
        self.keras = KERAS[version]
        self.rng = np.random.default_rng(0)
        self.fed = []
        self.has_masks = self.has_weights = self.is_randomized = False

    def names(self):
        modules = ("layers", "activations", "initializers", "regularizers", "constraints", "ops")
        words = (
            "given floats integers pixels mask learned features masked_features"
            " expect_masks probed randomize"
        ).split()
        return {
            "np": np,
            "tf": tf,
            "keras": self.keras,
            "rng": self.rng,
            **{name: getattr(self.keras, name, None) for name in modules},
            **{name: getattr(self, name) for name in words},
        }

    def given(self, batch, dtype=None, **options):
        """An input that is fed `batch`. The options are those of `keras.Input`."""
        value = tf.constant(batch, dtype)
        defaults = {"shape": tuple(value.shape[1:]), "name": f"x{len(self.fed)}"}
        symbol = self.keras.Input(dtype=value.dtype.name, **{**defaults, **options})
        self.fed.append((symbol, value))
        return symbol

    def floats(self, *sizes, low=-2, high=2, dtype="float32", **options):
        return self.given(self.rng.uniform(low, high, (BATCH, *sizes)), dtype, **options)

    def integers(self, *sizes, low=0, high=5, dtype="int32", **options):
        return self.given(self.rng.integers(low, high, (BATCH, *sizes)).astype(dtype), **options)

    def pixels(self, *sizes, **options):
        return self.floats(*sizes, low=0, high=255, **options)

    def holes(self, sizes):
        """Padding at the end, in the middle and at the start. Every row keeps something."""
        kept = self.rng.random((BATCH, *sizes)) > 0.25
        if not sizes:
            return np.arange(BATCH) != 1
        for row, (hole, whole) in enumerate([(-1, 0), (sizes[-1] // 2, 0), (0, -1)]):
            kept[row, ..., hole] = False
            kept[row, ..., whole] = True
        return kept

    def expect_masks(self):
        self.has_masks = True

    def mask(self, *sizes, dtype="bool", **options):
        self.expect_masks()
        return self.given(self.holes(sizes).astype(dtype), **options)

    def learned(self, x):
        """Puts weights in front, whose updates show the gradient of whatever follows."""
        self.has_weights = True
        return self.keras.layers.Dense(x.shape[-1])(x)

    def features(self, *sizes, **options):
        return self.learned(self.floats(*sizes, **options))

    def masked_features(self, *sizes, **options):
        self.expect_masks()
        batch = self.rng.uniform(-2, 2, (BATCH, *sizes)) * self.holes(sizes[:-1])[..., None]
        return self.learned(self.keras.layers.Masking()(self.given(batch, "float32", **options)))

    def probed(self, outputs):
        """Adds outputs that show whether masks got through, and that give training some weights."""
        layers = self.keras.layers
        outputs = [y for y in tf.nest.flatten(outputs) if y is not None]
        numeric = [y for y in outputs if y.dtype != "string" and len(y.shape) > 1]
        if self.has_masks:
            outputs += [layers.GlobalAveragePooling1D()(y) for y in numeric if len(y.shape) == 3]
        if not self.has_weights:
            outputs += [layers.Dense(2)(y) for y in numeric[:1] if y.shape[-1]]
        return outputs[0] if len(outputs) == 1 else outputs

    def randomize(self, model):
        """Gives every weight values of its own. It is done for a case that does not ask earlier."""
        self.is_randomized = True
        # These keep a copy of their statistics, which assigning would not reach.
        adapted = (self.keras.layers.Normalization, self.keras.layers.StringLookup.__base__)
        kept = [layer for layer in model._flatten_layers() if isinstance(layer, adapted)]
        for weight in float_weights(model):
            if any(weight is own for layer in kept for own in layer.weights):
                continue
            is_positive = "variance" in weight.name or "stddev" in weight.name
            low, high = (0.5, 1.5) if is_positive else (-0.7, 0.7)
            values = self.rng.uniform(low, high, tuple(weight.shape))
            weight.assign(tf.constant(values, weight.dtype))
