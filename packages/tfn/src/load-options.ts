/** The options of `loadModel` that every host has. */

import type { OptionNames } from "@tfn/core/internal";
import type { LoadOptions } from "@tfn/models/internal";
import type { QueueOptions } from "./gate.ts";

export const LOAD_OPTIONS: OptionNames<LoadOptions & QueueOptions> = {
  tags: true,
  loader: true,
  signatures: true,
  outputs: true,
  precision: true,
  trust: true,
  signal: true,
  onProgress: true,
  fetch: true,
  maxQueue: true,
};
