/** What a model's own methods need of the place that they run in. `init` says it, once for all models. */
import type { LoadOptions, ModelSource } from "@tfn/models/internal";
import type { Callback, Model, Resumable } from "./types.ts";

/** How `loadWeights` reads a file, and what it does when the file is not this very model's. */
export interface LoadWeightsOptions
  extends Pick<LoadOptions, "signal" | "onProgress" | "fetch" | "trust"> {
  /** Loads the layers that a legacy .h5 file has under the same names, and leaves the others. */
  readonly byName?: boolean | undefined;
  /** Leaves the weights that the file lacks or has in another shape, where it would throw. */
  readonly skipMismatch?: boolean | undefined;
}

/** What `loadWeights` did. */
export interface LoadedWeights {
  /** The names of the model's weights that `byName` or `skipMismatch` left as they were. */
  readonly skipped: readonly string[];
}

/** What callbacks do with the local disk. */
export interface Disk {
  saveModel(model: Model, path: string): Promise<void>;
  saveCheckpoint(
    state: Readonly<Record<string, Model | Resumable>>,
    path: string,
    options: { metadata: unknown },
  ): Promise<void>;
  loadCheckpoint(
    state: Readonly<Record<string, Model | Resumable>>,
    path: string,
  ): Promise<unknown>;
  exists(path: string): Promise<boolean>;
  remove(path: string): Promise<void>;
  /** Undefined if there is no such file. */
  readText(path: string): Promise<string | undefined>;
  writeText(path: string, text: string, appends: boolean): Promise<void>;
}

export interface Host {
  disk?(): Promise<Disk>;
  loadWeights(model: Model, from: ModelSource, options: LoadWeightsOptions): Promise<LoadedWeights>;
  /** For a host that has a terminal. `verbose` is undefined where the caller left it to the host. */
  showProgress?(verbose: true | undefined): Promise<Callback | undefined>;
}

let host: Host | undefined;

export const hostIfAny = (): Host | undefined => host;

export function setHost(given: Host): void {
  host = given;
}
