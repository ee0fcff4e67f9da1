/** Values for the parameters that mean the same in every layer that has them. */
import { quoted, type Values } from "./row.ts";

const SET_BY_CLASS = { none: "the class sets it for its base class" };
const NOT_SAVED = { none: "it picks the generator of random numbers, and no file holds it" };

/** By the end of a parameter's name, as in kernel_initializer. */
export const WEIGHT_OPTIONS: Values = {
  initializer: ["initializers.RandomNormal(0.1, 0.2)"],
  regularizer: ["regularizers.L1L2(0.03, 0.05)"],
  constraint: ["constraints.MaxNorm(0.3)"],
};

export const OPTIONS: Values = {
  // Every layer has these.
  name: { none: "every case names its layers, and generators/structures.ts tries odd names" },
  trainable: ["False", "True"],
  dtype: quoted("float64 mixed_float16"),
  autocast: { none: "only a layer that has no get_config saves it: see Identity" },
  dynamic: { none: "it picks eager execution, and no file holds it" },

  activation: quoted("softsign"),
  recurrent_activation: quoted("hard_sigmoid sigmoid"),
  use_bias: ["False"],
  data_format: quoted("channels_first"),
  padding: quoted("same"),
  keepdims: ["True"],
  epsilon: ["0.3"],
  center: ["False"],
  seed: ["7"],
  dropout: ["0.4"],
  lora_rank: ["2"],
  lora_alpha: [{ value: "5", with: { lora_rank: "2" } }],
  quantization_config: { none: "`quantize` sets it, which generators/structures.ts calls" },

  rank: SET_BY_CLASS,
  conv_op: SET_BY_CLASS,
  cell: SET_BY_CLASS,
  pool_dimensions: SET_BY_CLASS,
  pool_function: SET_BY_CLASS,
  pool_mode: SET_BY_CLASS,
  force_generator: NOT_SAVED,
  rng_type: NOT_SAVED,
};

export const CALL_ARGUMENTS: Values = {
  training: ["True", "False"],
  return_attention_scores: ["True"],
  use_causal_mask: ["True"],
};
