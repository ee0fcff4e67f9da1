/** The keras.ops functions that can be nodes of a model, by their class names. */
import { COMPOSITE_OPERATIONS } from "./composite.ts";
import { CREATION_OPERATIONS } from "./creation.ts";
import { IMAGE_OPERATIONS } from "./images.ts";
import { LINALG_OPERATIONS } from "./linalg.ts";
import { NETWORK_OPERATIONS } from "./network.ts";
import { NUMPY_OPERATIONS } from "./numpy.ts";
import type { Table } from "./operands.ts";
import { rearrange } from "./rearrange.ts";
import { SAMPLING_OPERATIONS } from "./sampling.ts";
import { SEARCHING_OPERATIONS } from "./searching.ts";
import { SIGNAL_OPERATIONS } from "./signal.ts";
import { STATISTICS_OPERATIONS } from "./statistics.ts";

export const OPERATIONS: Readonly<Table> = {
  ...NUMPY_OPERATIONS,
  ...COMPOSITE_OPERATIONS,
  ...CREATION_OPERATIONS,
  ...SEARCHING_OPERATIONS,
  ...STATISTICS_OPERATIONS,
  ...LINALG_OPERATIONS,
  ...NETWORK_OPERATIONS,
  ...SIGNAL_OPERATIONS,
  ...IMAGE_OPERATIONS,
  ...SAMPLING_OPERATIONS,
  Rearrange: rearrange,
};
