"""Writes the files that the examples in examples/from-files train on, from installed data sets."""
import csv
import gzip
import json
import sys
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

out = Path(sys.argv[1])
out.mkdir(exist_ok=True)

# The Palmer penguins, by Gorman, Williams and Fraser, 200 times over.
names = 'species island bill_length_mm bill_depth_mm flipper_length_mm body_mass_g sex'.split()
penguins = json.loads(Path('node_modules/vega-datasets/data/penguins.json').read_text())
with open(out / 'penguins.csv', 'w', newline='') as file:
    csv.writer(file).writerows([names] + [list(row.values()) for row in penguins] * 200)

# Zalando's Fashion-MNIST: as it is, and enlarged with grain to the size and weight of photos.
read = lambda name, start: np.frombuffer(gzip.open(f'/usr/share/datasets/fashion-mnist/t10k-{name}-ubyte.gz').read()[start:], 'uint8')
images, labels = read('images-idx3', 16).reshape(-1, 28, 28, 1), read('labels-idx1', 8)
tf.random.set_seed(0)
for at, (image, label) in enumerate(zip(images, labels)):
    tf.io.write_file(f'{out}/small/{label}/{at}.png', tf.io.encode_png(image))
    if at < 1000:
        large = tf.image.resize(image, [375, 500], 'bicubic') + tf.random.normal([375, 500, 3], stddev=6)
        tf.io.write_file(f'{out}/photos/{label}/{at}.jpg', tf.io.encode_jpeg(tf.saturate_cast(large, tf.uint8), quality=90))

licences = sorted(path for path in Path('/usr/share/common-licenses').iterdir() if not path.is_symlink())
(out / 'lines.txt').write_text(''.join(path.read_text() for path in licences))

# No trained weights can be installed, and these take as long.
keras.applications.MobileNetV2((160, 160, 3), include_top=False, weights=None).save(out / 'base.keras')
