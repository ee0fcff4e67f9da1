/** Merges concurrent runs of a model into one, along the first axis. */
import { concat, dispose, slice, type Tensor, TfnError, tidy } from "@tfn/core";
import { cancelled } from "@tfn/core/internal";
import {
  type ModelCall,
  type ModelOutputs,
  nameOutputs,
  type RunOptions,
  type RunResults,
  type Signatures,
} from "@tfn/models/internal";
import { now } from "./run-stats.ts";

/** When concurrent runs are merged into one. */
export interface BatchingOptions {
  /** The most rows in one merged run. A batch that has this many starts at once. */
  readonly maxBatchSize: number;
  /** The longest that a run waits for others to join it. */
  readonly maxDelayMs: number;
}

type Run = (
  inputs: ModelOutputs,
  options: RunOptions,
  arrivals: readonly number[],
) => Promise<RunResults>;

interface Arrived {
  readonly call: ModelCall;
  readonly signal: AbortSignal | undefined;
  readonly arrival: number;
}

interface Request extends Arrived {
  readonly rows: number;
  /** Both do nothing but clean up if the request has been cancelled. */
  resolve(outputs: RunResults): void;
  reject(error: unknown): void;
}

interface Batch {
  readonly requests: Set<Request>;
  readonly timer: NodeJS.Timeout;
  /** Aborts once nobody wants the result. */
  readonly unwanted: AbortController;
}

const rowsIn = (requests: Iterable<Request>): number =>
  [...requests].reduce((total, { rows }) => total + rows, 0);

/** Undefined unless the signature leaves the first axis free, and the inputs agree on it. */
function rowsOf({ signature, inputs, outputs }: ModelCall, all: Signatures): number | undefined {
  const infos = [
    ...[...inputs.keys()].map((name) => all[signature].inputs[name]),
    ...outputs.map((name) => all[signature].outputs[name]),
  ];
  const sizes = new Set([...inputs.values()].map(({ shape }) => shape[0]));
  const isFree = infos.every(({ shape }) => shape === null || shape[0] === -1);
  return isFree && sizes.size === 1 ? [...sizes][0] : undefined;
}

/** Calls with the same key can share a run. */
const keyOf = ({ signature, inputs, outputs }: ModelCall): string =>
  JSON.stringify([signature, outputs, [...inputs].map(([name, x]) => [name, x.shape.slice(1)])]);

const mapValues = (
  tensors: ModelOutputs,
  change: (x: Tensor, name: string) => Tensor,
): RunResults =>
  nameOutputs(
    Object.keys(tensors),
    Object.entries(tensors).map(([name, x]) => change(x, name)),
  );

export class Batcher {
  private readonly signatures: Signatures;
  private readonly options: BatchingOptions;
  private readonly run: Run;
  private readonly open = new Map<string, Batch>();

  constructor(signatures: Signatures, options: BatchingOptions, run: Run) {
    this.signatures = signatures;
    this.options = options;
    this.run = run;
  }

  /** Takes over `call`. */
  async add(call: ModelCall, signal: AbortSignal | undefined): Promise<RunResults> {
    using _held = call;
    const rows = rowsOf(call, this.signatures);
    const { maxBatchSize } = this.options;
    const arrived: Arrived = { call, signal, arrival: now() };
    if (!rows || rows >= maxBatchSize) return await this.runAlone(arrived);

    const key = keyOf(call);
    if (rowsIn(this.open.get(key)?.requests ?? []) + rows > maxBatchSize) this.start(key);
    const { requests, unwanted } = this.open.get(key) ?? this.openBatch(key);
    let cancel = (): void => {};
    try {
      return await new Promise((resolve, reject) => {
        const request: Request = {
          ...arrived,
          rows,
          resolve: (outputs) => (requests.delete(request) ? resolve(outputs) : dispose(outputs)),
          reject,
        };
        cancel = () => {
          requests.delete(request);
          reject(cancelled(signal));
          if (requests.size > 0) return;
          unwanted.abort();
          if (this.open.get(key)?.requests === requests) this.start(key);
        };
        signal?.addEventListener("abort", cancel);
        if (rowsIn(requests.add(request)) === maxBatchSize) this.start(key);
      });
    } finally {
      signal?.removeEventListener("abort", cancel);
    }
  }

  private openBatch(key: string): Batch {
    const timer = setTimeout(() => this.start(key), this.options.maxDelayMs);
    const batch = { requests: new Set<Request>(), timer, unwanted: new AbortController() };
    this.open.set(key, batch);
    return batch;
  }

  private start(key: string): void {
    const { requests, timer, unwanted } = this.open.get(key) as Batch;
    this.open.delete(key);
    clearTimeout(timer);
    const runEach = (): void => {
      for (const request of [...requests])
        this.runAlone(request).then(request.resolve, request.reject);
    };
    // One bad request must not fail its neighbours, so after a failure each runs by itself.
    if (requests.size > 1) this.runMerged([...requests], unwanted.signal).catch(runEach);
    else runEach();
  }

  private async runAlone({ call, signal, arrival }: Arrived): Promise<RunResults> {
    const { signature, inputs, outputs } = call;
    return this.run(Object.fromEntries(inputs), { signature, outputs, signal }, [arrival]);
  }

  private async runMerged(requests: readonly Request[], signal: AbortSignal): Promise<void> {
    const [{ call: first }] = requests;
    const [running] = tidy(() => {
      const inputs = mapValues(Object.fromEntries(first.inputs), (_, name) =>
        concat(requests.map(({ call }) => call.inputs.get(name) as Tensor)),
      );
      const options = { signature: first.signature, outputs: first.outputs, signal };
      const arrivals = requests.map(({ arrival }) => arrival);
      return [this.run(inputs, options, arrivals)];
    });
    const merged = await running;
    try {
      if (Object.values(merged).some(({ shape }) => shape[0] !== rowsIn(requests)))
        throw new TfnError("UNSUPPORTED", "An output does not have a row for each input row.");
      let start = 0;
      for (const { rows, resolve } of requests) {
        const own = (): RunResults => mapValues(merged, (all) => slice(all, [start], [rows]));
        resolve(tidy(own));
        start += rows;
      }
    } finally {
      dispose(merged);
    }
  }
}
