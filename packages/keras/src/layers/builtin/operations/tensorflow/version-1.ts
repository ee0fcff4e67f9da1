/** Most of TensorFlow 2's functions pass Keras tensors on to their `compat.v1` forms, which files then name. */
import type { Signature } from "../signature.ts";

const SAME_NAME = `boolean_mask convert_to_tensor expand_dims gather gather_nd norm ones_like pad shape size
  squeeze transpose zeros_like image.crop_and_resize math.argmax math.argmin math.count_nonzero
  math.in_top_k math.reduce_all math.reduce_any math.reduce_logsumexp math.reduce_max math.reduce_mean
  math.reduce_min math.reduce_prod math.reduce_sum math.scalar_mul nn.avg_pool nn.conv1d nn.conv2d
  nn.conv2d_transpose nn.conv3d nn.conv3d_transpose nn.convolution nn.crelu nn.depth_to_space
  nn.depthwise_conv2d nn.embedding_lookup nn.log_softmax nn.max_pool nn.moments nn.pool
  nn.separable_conv2d nn.sigmoid_cross_entropy_with_logits nn.softmax nn.space_to_depth
  nn.sparse_softmax_cross_entropy_with_logits
  nn.weighted_cross_entropy_with_logits nn.weighted_moments strings.length strings.reduce_join
  strings.substr strings.to_hash_bucket strings.to_number`;

/** The functions that differ from one of TensorFlow 2's only in their parameters' names, order and defaults. */
export const SUCCESSORS: ReadonlyMap<string, string> = new Map([
  ...SAME_NAME.split(/\s+/).map((name) => [`compat.v1.${name}`, name] as const),
  ["compat.v1.image.extract_image_patches", "image.extract_patches"],
  ["compat.v1.nn.depthwise_conv2d_native", "nn.depthwise_conv2d"],
  ["compat.v1.nn.softmax_cross_entropy_with_logits_v2", "nn.softmax_cross_entropy_with_logits"],
  ["compat.v1.substr", "strings.substr"],
]);

const SYNONYMS = [
  ["input", "input_tensor", "string_tensor", "tensor", "value"],
  ["axis", "dim", "dimension", "reduction_indices", "squeeze_dims"],
  ["keepdims", "keep_dims"],
  ["filters", "filter"],
  ["dilations", "dilation_rate", "rate"],
  ["box_indices", "box_ind"],
  ["sizes", "ksizes"],
  ["labels", "targets"],
  ["dtype_hint", "preferred_dtype"],
];

/** The arguments under the names that `successor` has for them. None stands for one that is not given. */
export function renamedFor(successor: Signature, args: Signature): Signature {
  const isTaken = (name: string): boolean => Object.hasOwn(successor, name);
  const renamed: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(args)) {
    const synonym = SYNONYMS.find((names) => names.includes(name))?.find(isTaken);
    const key = synonym ?? name;
    // Where both names have a value, the new one's is only its default.
    if (value !== null && (key !== name || !(key in renamed))) renamed[key] = value;
  }
  return renamed;
}
