import type { GpuKernel } from "../shader/shader.ts";
import { INDEXING_KERNELS } from "./indexing.ts";
import { MOVEMENT_KERNELS } from "./movement.ts";
import { POOL_KERNELS } from "./pool.ts";
import { RANDOM_KERNELS } from "./random.ts";
import { RESIZE_KERNELS } from "./resize.ts";
import { SEARCHING_KERNELS } from "./searching.ts";

/** The kernels for the commands that the CPU's lowerings emit, by name. */
export const STAND_INS: ReadonlyMap<string, GpuKernel> = new Map(
  [
    ...MOVEMENT_KERNELS,
    ...INDEXING_KERNELS,
    ...POOL_KERNELS,
    ...RESIZE_KERNELS,
    ...RANDOM_KERNELS,
    ...SEARCHING_KERNELS,
  ].map((kernel) => [kernel.name, kernel]),
);
