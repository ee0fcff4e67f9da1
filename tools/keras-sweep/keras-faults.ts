/** The only differences that are excused: those where Keras is plainly wrong. */

export interface KerasFault {
  /** Matches "TITLE DIRECTION: DETAIL", as the report prints a difference. */
  readonly pattern: RegExp;
  readonly reason: string;
}

export const KERAS_FAULTS: readonly KerasFault[] = [
  {
    pattern:
      /^\w+\/keras2\/(\w+ call training=|training ).* writing: Keras 3: (inference|training call): (output|has become random|is no longer random)/,
    reason:
      "Keras 3 replaces the `training` that a call in a model gives by the model's own, so it cannot " +
      "keep a layer in one mode as Keras 2 does. tfn writes the argument, and keeps to it itself.",
  },
  {
    pattern:
      /keras3\/RandomCrop .* reading: run: output 0 of call 0: is float\d+ \[[\d, ]+\], not \w+ \[3, (6, 5, 3|3, 6, 5)\]/,
    reason:
      "At inference Keras 3's RandomCrop passes images on whole, against its documentation and " +
      "the output shape that it declares.",
  },
  {
    pattern:
      /keras3\/AutoContrast data_format="channels_first" reading: run: output 0 of call 0: has/,
    reason: "AutoContrast ignores its data_format, and takes the columns for channels.",
  },
];
