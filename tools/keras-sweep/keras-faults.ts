/** The only differences that are excused: those where Keras is plainly wrong. */

export interface KerasFault {
  /** Matches ".FORMAT TITLE DIRECTION: DETAIL". */
  readonly pattern: RegExp;
  readonly reason: string;
}

export const KERAS_FAULTS: readonly KerasFault[] = [
  {
    pattern:
      / \w+\/keras2\/(\w+ call training=|training ).* writing: Keras 3: (inference|training call): (output|has become random|is no longer random)/,
    reason:
      "Keras 3 replaces the `training` that a call in a model gives by the model's own, so it cannot " +
      "keep a layer in one mode as Keras 2 does. tfn writes the argument, and keeps to it itself.",
  },
  {
    pattern:
      /(keras3\/RandomCrop .* reading: run|\/RandomCrop .* writing: Keras 3: inference): output 0[^:]*: is .*\[3, 6, 5, 3\]/,
    reason:
      "At inference Keras 3's RandomCrop passes images on whole, against its documentation and " +
      "the output shape that it declares.",
  },
  {
    pattern:
      /keras3\/AutoContrast data_format="channels_first" reading: run: output 0 of call 0: has/,
    reason: "AutoContrast ignores its data_format, and takes the columns for channels.",
  },
  {
    pattern: /keras3\/Solarization \w+_factor=\(.* reading: training call: output 0: its /,
    reason: "Solarization scales the upper end of a factor's range by 255, but not the lower.",
  },
  {
    pattern:
      /(keras3\/(MixUp|Equalization|Random\w+) bytes reading: run|keras2\/Random\w+ bytes writing: Keras 3: inference): output 0[^:]*: is \w+ \[3, 6, 5, 3\], not \w+ \[3, 6, 5, 3\]/,
    reason:
      "At inference some of Keras 3's augmentations skip the cast to their dtype, so that the dtype " +
      "of their output changes with the mode.",
  },
  {
    pattern: /keras2\/ConvLSTM\dD (recurrent_)?dropout=.* training call: /,
    reason:
      "Run eagerly, Keras 2's ConvLSTM keeps the dropout masks of its first call for ever, so after " +
      "inference it drops nothing.",
  },
  {
    pattern:
      /(keras3\/(\w+Attention|ConvLSTM\dD) trainable=False reading: fit: the|\/(\w+Attention|ConvLSTM\dD) trainable=False writing: Keras 3: \d+ values are trainable)/,
    reason: "Keras 3 trains the layers inside these even when they are made with trainable=False.",
  },
  {
    pattern:
      /\/SpectralNormalization layer=layers.Embedding.*: is (float32 .* not int32|int32 .* not float32)/,
    reason: "Keras 3's SpectralNormalization casts an embedding's vectors to the dtype of its ids.",
  },
  {
    pattern:
      /\.h5 structures\/keras\d\/sharing a layer with a nested model reading: fit: the update/,
    reason:
      "From an .h5 file Keras makes two layers of one that a model shares with a nested model.",
  },
];
