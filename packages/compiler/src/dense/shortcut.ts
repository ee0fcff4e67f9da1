/** Which products are large enough for a shortcut that saves multiplications. */
import { sizeOf } from "@tfn/core/internal";
import { isConstant, producerOf, type Target, type Value } from "../ir.ts";
import type { Detached, Filtering, Linear, Product } from "./linear.ts";

/** A smaller filter is better applied to lines of the image where they lie. */
const LEAST_PATCH_WEIGHTS = 16 * 1024;

/** The widest vectors pair terms; the others use Strassen's method. */
export const usesPairs = ({ lanes }: Target): boolean => lanes === 16;

const isRectified = (x: Value): boolean => producerOf<Detached>(x, "Linear")?.geometry.low === 0;

function repays(k: number, n: number, target: Target): boolean {
  if (usesPairs(target)) return k >= 32 && n >= 64;
  // The halves are whole vectors deep, and whole panels of two or four vectors wide.
  return k >= 256 && n >= 256 && k % (2 * target.lanes) === 0 && n % (8 * target.lanes) === 0;
}

/** Fixed weights are balanced whatever the number of rows, so that all plans share one copy. */
export function balancesProduct(
  { operation, x, weights }: Linear<Product>,
  target: Target,
): boolean {
  const { m, n, k, batch } = operation;
  // Narrow vectors do better by skipping zeros, and an image's few rows would wait for memory.
  if (!usesPairs(target) && (isRectified(x) || (x.shape.length > 3 && m.size < 512))) return false;
  // Weights that change are balanced at every run, which only many rows repay.
  const hasRows = m.size >= (usesPairs(target) ? 128 : 512) && k.a === 1;
  const isShared = batch.every(({ b }) => b === 0);
  return (isConstant(weights) || hasRows) && isShared && repays(k.size, n.size, target);
}

/** Strassen's method would not repay summing patches, or the few lines of a bottleneck. */
export function balancesFilter({ window, filters, groups }: Filtering, target: Target): boolean {
  const taps = sizeOf(window.size);
  const k = taps * window.channels;
  const isLarge = taps === 1 || k * filters > LEAST_PATCH_WEIGHTS;
  return usesPairs(target) && groups === 1 && isLarge && repays(k, filters, target);
}
