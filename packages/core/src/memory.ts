/** What is alive. Counts that keep growing show a leak. */
export interface MemoryInfo {
  /** Tensors and variables that have not been disposed, those inside models included. */
  tensors: number;
  /** The bytes that they and models' packed weights hold. Shared bytes count once. */
  bytes: number;
  /** Models that have not been disposed. */
  models: number;
}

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
