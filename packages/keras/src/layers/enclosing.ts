/** What a layer's call hands down to the layers inside it. */
import type { CallOptions } from "./kind.ts";

export type Inherited = Pick<CallOptions, "training" | "losses" | "metrics">;

let current: Inherited = {};

export const enclosing = (): Inherited => current;

export function handingDown<T>({ training, losses, metrics }: Inherited, body: () => T): T {
  const outer = current;
  current = {
    training: training ?? outer.training,
    losses: losses ?? outer.losses,
    metrics: metrics ?? outer.metrics,
  };
  try {
    return body();
  } finally {
    current = outer;
  }
}
