/** Layers that resize, adjust or augment images. */
import { alike, each, only, quoted, type Row, type Rows, type Values } from "./row.ts";

const IMAGE = "pixels(6, 5, 3)";
/** No precision rounds these into another bin of a histogram. */
const HALVES = 'given(rng.integers(0, 255, (3, 6, 5, 3)) + 0.5, "float32")';
const CHANNELS_FIRST = { value: '"channels_first"', inputs: "pixels(3, 6, 5)" };
const RESIZING_METHODS = [
  ...quoted("nearest bicubic lanczos3 lanczos5"),
  ...only(2, ...quoted("area gaussian mitchellcubic")),
];

const IMAGE_OPTIONS: Values = {
  data_format: [CHANNELS_FIRST],
  value_range: [{ value: "(0, 1)", inputs: "floats(6, 5, 3, low=0, high=1)" }],
  interpolation: quoted("nearest"),
  fill_mode: quoted("constant wrap nearest"),
  fill_value: each(["200.0"], { with: { fill_mode: '"constant"' } }),
  bounding_box_format: quoted("xyxy"),
  factor: { none: "the class takes it only to hand it to its base class" },
};

/** `options` replace those that images share. */
const image = (given: Row["with"] = {}, options: Values = {}): Row => ({
  inputs: IMAGE,
  with: given,
  options: { ...IMAGE_OPTIONS, ...options },
  uses: { bytes: { inputs: 'integers(6, 5, 3, high=256, dtype="uint8")' } },
});

/** A range of one value leaves nothing to chance, so those cases are as sharp as any other. */
const FACTORS = ["(0.2, 0.6)", "(0.3, 0.3)"];
const factored = (options: Values = {}): Row =>
  image({ factor: "0.4" }, { factor: FACTORS, ...options });

const SIZE = { height: "4", width: "3" };
const SIZES = { height: ["8"], width: ["7"] };
const TWO_FACTORS = { height_factor: FACTORS, width_factor: FACTORS };

export const IMAGE_LAYERS: Rows = {
  Resizing: {
    ...image(SIZE, {
      ...SIZES,
      interpolation: RESIZING_METHODS,
      crop_to_aspect_ratio: each(["True"], { with: { width: "2" } }),
      pad_to_aspect_ratio: [
        { value: "True", with: { width: "2" } },
        { value: "True", with: { width: "7" } },
      ],
      fill_mode: each(quoted("reflect"), { with: { pad_to_aspect_ratio: "True" } }),
      fill_value: each(["200.0"], { with: { width: "7", pad_to_aspect_ratio: "True" } }),
      antialias: ["True"],
    }),
    inputs: "features(6, 5, 3)",
  },
  CenterCrop: { ...image(SIZE, SIZES), inputs: "features(6, 5, 3)" },
  AutoContrast: image(),
  // On its own it cannot be part of a model: it gives its input as its symbolic output.
  Equalization: {
    ...image(
      {},
      { bins: ["16"], dtype: each(quoted("float64 mixed_float16"), { inputs: HALVES }) },
    ),
    callee: "layers.Pipeline([layer])",
  },
  ContrastLimitedAdaptiveHistogramEqualization: image(
    { tile_grid_size: "(2, 2)" },
    { clip_limit: ["40.0"], tile_grid_size: ["(3, 1)"] },
  ),
  MaxNumBoundingBoxes: image({ max_number: "2" }, { max_number: [], fill_value: ["0"] }),
  Solarization: image(
    { addition_factor: "0.2", threshold_factor: "0.7" },
    { addition_factor: FACTORS, threshold_factor: FACTORS },
  ),

  RandomCrop: image(SIZE, SIZES),
  RandomFlip: image({}, { mode: quoted("horizontal vertical") }),
  RandomRotation: factored(),
  RandomTranslation: image({ height_factor: "0.3", width_factor: "0.4" }, TWO_FACTORS),
  RandomZoom: image({ height_factor: "0.4" }, TWO_FACTORS),
  // Keras cannot reload what it saves of a lone factor.
  RandomShear: image({ x_factor: "(0.1, 0.4)" }, { x_factor: FACTORS, y_factor: FACTORS }),
  ...alike("RandomHeight RandomWidth", factored({ interpolation: RESIZING_METHODS })),
  RandomPerspective: factored({ scale: ["0.3"], fill_value: ["200.0"] }),
  RandomElasticTransform: factored({ scale: ["0.3"] }),
  RandomErasing: factored({ scale: FACTORS, fill_value: ["200.0", "(10.0, 100.0, 200.0)"] }),

  ...alike(
    "RandomBrightness RandomContrast RandomHue RandomSaturation RandomSharpness " +
      "RandomColorDegeneration RandomInvert",
    factored(),
  ),
  RandomGrayscale: factored({ factor: ["1.0"] }),
  RandomPosterization: image({ factor: "3" }, { factor: ["(2, 6)"] }),
  RandomGaussianBlur: factored({ kernel_size: ["5", "(1, 3)"], sigma: FACTORS }),
  RandomColorJitter: image(
    {},
    {
      brightness_factor: FACTORS,
      contrast_factor: FACTORS,
      saturation_factor: FACTORS,
      hue_factor: FACTORS,
    },
  ),

  MixUp: image({}, { alpha: ["2.0"] }),
  CutMix: factored(),
  RandAugment: factored({ num_ops: ["1"] }),
  AugMix: image(
    { num_chains: "1", chain_depth: "1" },
    { factor: ["0.8"], num_chains: ["2"], chain_depth: ["2"], alpha: ["0.3"], all_ops: ["False"] },
  ),
};
