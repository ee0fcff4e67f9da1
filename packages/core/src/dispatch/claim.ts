/**
 * Keeps an asynchronous run's assignments from overwriting those made while it is under way. The
 * run claims its variables when it is called. Later runs wait for it, and `assign` throws.
 */
import { untracked } from "../tensor/lifetime.ts";
import type { Storage } from "../tensor/storage.ts";
import { fromHost, type Tensor } from "../tensor/tensor.ts";
import type { Variable } from "./variable.ts";

/** More draws than any run makes. */
const DRAWS_OF_A_RUN = 1n << 32n;

/** The end of a run that is going to assign one of `variables`, if there is such a run. */
export const claimOn = (variables: readonly Variable[]): Promise<void> | undefined =>
  variables.find(({ claim }) => claim)?.claim;

export class Claim implements Disposable {
  private readonly variables: readonly Variable[];
  private readonly ended: Promise<void>;
  private end!: () => void;
  private readonly diverted = new Map<Variable, { before: Tensor; aside: Storage }>();

  constructor(variables: readonly Variable[]) {
    this.variables = variables;
    this.ended = new Promise((resolve) => {
      this.end = resolve;
    });
    for (const variable of variables) variable.claim = this.ended;
  }

  /**
   * For a random stream that the run has just read. Others may go on drawing from it, so it moves
   * past the run's numbers. It comes back only if nobody has drawn from it or seeded it meanwhile.
   */
  divert(stream: Variable): void {
    if (this.diverted.has(stream)) return;
    const before = untracked(() => stream.read());
    const data = before.host<BigInt64Array>().slice();
    data[1] += DRAWS_OF_A_RUN;
    using aside = fromHost({ dtype: "int64", shape: [2], data });
    stream.store(aside);
    this.diverted.set(stream, { before, aside: aside.storage });
  }

  assign(variable: Variable, value: Tensor): void {
    const diversion = this.diverted.get(variable);
    if (!diversion || diversion.aside === variable.held) variable.store(value);
  }

  [Symbol.dispose](): void {
    for (const [stream, { before }] of this.diverted) {
      // A run that failed has drawn nothing.
      this.assign(stream, before);
      before.dispose();
    }
    for (const variable of this.variables)
      if (variable.claim === this.ended) variable.claim = undefined;
    this.end();
  }
}
