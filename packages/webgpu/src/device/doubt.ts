import type { TfnError } from "@tfn/core";

/**
 * A check on the GPU whose outcome the host has yet to hear. It passes from a tensor to all that is
 * computed from it, so that reading any of them reports the fault.
 */
export class Doubt {
  readonly verdict: Promise<TfnError | undefined>;
  private isCleared = false;

  constructor(verdict: Promise<TfnError | undefined>) {
    this.verdict = verdict;
    void verdict.then((error) => {
      this.isCleared = error === undefined;
    });
  }

  /** The earlier one's fault comes first. */
  static join(earlier: Doubt | undefined, later: Doubt | undefined): Doubt | undefined {
    if (!earlier || earlier.isCleared) return later?.isCleared ? undefined : later;
    if (!later || later.isCleared || later === earlier) return earlier;
    return new Doubt(earlier.verdict.then((error) => error ?? later.verdict));
  }
}
