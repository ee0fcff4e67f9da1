import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

/** The conda environment that the bootstrap installs. */
export const TOOLCHAIN = join(import.meta.dirname, "../.toolchain/env");

export const sanitizedBuild = (march: string): string => join(TOOLCHAIN, "../sanitized", march);

/** The headers of the libtensorflow that TFN_LIBTENSORFLOW names, or else of the toolchain's. */
export function tensorflowHeaders(): string {
  const named = process.env.TFN_LIBTENSORFLOW;
  const candidates = [
    ...(named ? [resolve(dirname(named), "../include")] : []),
    join(TOOLCHAIN, "include"),
  ];
  const found = candidates.find((folder) => existsSync(join(folder, "tensorflow/c/eager/c_api.h")));
  if (found) return found;
  throw new Error(`tensorflow/c/eager/c_api.h is not in ${candidates.join(" or ")}.`);
}
