import type { Implementation, Implementations } from "../dispatch/implementation.ts";

/** The kernels that load on demand, and have come. */
export const supplied: Record<string, Implementation | undefined> = {};

export function supply(kernels: Implementations): void {
  Object.assign(supplied, kernels);
}
