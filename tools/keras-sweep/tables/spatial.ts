/** Convolutions and pools. */
import { each, quoted, type Rank, type Row, type Rows, ranked, SPATIAL, tuple } from "./row.ts";

const FROM_BASE_CLASS = { none: "the class takes it only to hand it to its base class" };

/** The kernel's size is even, so that "same" pads one side more than the other. */
export const windowOptions = (rank: Rank) => ({
  filters: [],
  kernel_size: [tuple(rank, 3, 1, 2)],
  strides: ["2", tuple(rank, 3, 1, 2), { value: "2", with: { padding: '"same"' } }],
  dilation_rate: ["2", { value: tuple(rank, 2, 1, 3), with: { padding: '"same"' } }],
  padding: [
    '"same"',
    ...(rank === 1 ? ['"causal"', { value: '"causal"', with: { dilation_rate: "2" } }] : []),
  ],
});

const convolution = (rank: Rank): Row => ({
  inputs: SPATIAL[rank],
  with: { filters: "2", kernel_size: "2" },
  options: {
    ...windowOptions(rank),
    groups: ["2"],
    depth_multiplier: ["2"],
    output_padding: [
      ...each(["0", "1"], { with: { strides: "2" } }),
      ...each(["0", "1"], { with: { strides: "2", kernel_size: "3", padding: '"same"' } }),
    ],
  },
});

const separable = (rank: Rank): Row => ({
  ...convolution(rank),
  options: {
    ...convolution(rank).options,
    kernel_initializer: FROM_BASE_CLASS,
    kernel_regularizer: FROM_BASE_CLASS,
    kernel_constraint: FROM_BASE_CLASS,
  },
});

const pooling = (rank: Rank): Row => ({
  inputs: SPATIAL[rank],
  with: { pool_size: "2" },
  options: {
    pool_size: [tuple(rank, 3, 1, 2)],
    strides: ["1", tuple(rank, 3, 1, 2)],
    padding: ['"same"', { value: '"same"', with: { pool_size: "3", strides: "1" } }],
  },
});

const adaptivePooling = (rank: Rank): Row => ({
  inputs: SPATIAL[rank],
  with: { output_size: "2" },
  options: { output_size: ["1", tuple(rank, 3, 4, 2)] },
});

const globalPooling = (rank: Rank): Row => ({
  inputs: SPATIAL[rank],
  call: { mask: ["mask(7)", { value: "mask(4)", with: { data_format: '"channels_first"' } }] },
});

export const SPATIAL_LAYERS: Rows = {
  ...ranked("Conv#D", convolution),
  ...ranked("Conv#DTranspose", convolution),
  ...ranked("SeparableConv#D", separable),
  ...ranked("DepthwiseConv#D", (rank) => ({ ...separable(rank), with: { kernel_size: "2" } })),
  ...ranked("LocallyConnected#D", (rank) => ({
    ...convolution(rank),
    options: {
      ...windowOptions(rank),
      padding: each(quoted("same"), { with: { implementation: "2" } }),
      data_format: [
        '"channels_first"',
        { value: '"channels_first"', with: { implementation: "3" } },
      ],
      implementation: ["2", "3"],
    },
  })),
  ...ranked("MaxPooling#D", pooling),
  ...ranked("AveragePooling#D", pooling),
  ...ranked("AdaptiveMaxPooling#D", adaptivePooling),
  ...ranked("AdaptiveAveragePooling#D", adaptivePooling),
  ...ranked("GlobalMaxPooling#D", globalPooling),
  ...ranked("GlobalAveragePooling#D", globalPooling),
};
