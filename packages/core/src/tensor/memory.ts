/** What is alive. Counts that keep growing show a leak. */
export interface MemoryInfo {
  /** Tensors and variables that have not been disposed, those inside models included. */
  tensors: number;
  /** The bytes that they hold. Shared bytes count once. */
  bytes: number;
  /** Models that have not been disposed. */
  models: number;
}

/** The constants of compiled graphs, such as packed weights, which are no tensor's. */
export const liveConstants: { bytes: number } = { bytes: 0 };

export const live: MemoryInfo = { tensors: 0, bytes: 0, models: 0 };

/**
 * Counts what is alive now.
 *
 * @example
 * const before = tfn.memory().tensors;
 * tfn.tensor([1, 2]).dispose();
 * tfn.memory().tensors === before; // true
 */
export const memory = (): MemoryInfo => ({ ...live });
