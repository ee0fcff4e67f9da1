import type * as tfn from "tfn";
import { gpt } from "./gpt.ts";
import { table } from "./table.ts";
import { transfer } from "./transfer.ts";
import { vae } from "./vae.ts";

export interface Example {
  readonly model: tfn.LayersModel;
  readonly training: tfn.data.Dataset<tfn.Batch>;
  readonly validation: tfn.data.Dataset<tfn.Batch>;
  /** The model, or the part of it that is worth keeping. */
  readonly saved: tfn.LayersModel;
}

export const EXAMPLES: Readonly<Record<string, (...files: string[]) => Promise<Example>>> = {
  table,
  transfer,
  vae,
  gpt,
};
