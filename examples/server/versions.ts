/** Serves the newest version in a folder of numbered ones, and swaps with no request lost. */
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { Classifier } from "./server.ts";

interface Version {
  readonly name: string;
  readonly classifier: Classifier;
  /** The requests that are using it, and one more while it is the current version. */
  holders: number;
}

function release(version: Version): void {
  if (--version.holders === 0) version.classifier.dispose();
}

export class Versions {
  private readonly folder: string;
  private readonly load: (path: string) => Promise<Classifier>;
  private current: Version | undefined;
  private refreshes: Promise<unknown> = Promise.resolve();

  constructor(folder: string, load: (path: string) => Promise<Classifier>) {
    this.folder = folder;
    this.load = load;
  }

  get name(): string | undefined {
    return this.current?.name;
  }

  get stats(): object | undefined {
    return this.current?.classifier.stats?.();
  }

  /** Loads the highest version, if it is not the current one. If that fails, the current one stays. */
  refresh(): Promise<void> {
    const done = this.refreshes.then(() => this.swapInNewest());
    this.refreshes = done.catch(() => {});
    return done;
  }

  /** A request finishes on the version that it began with. */
  async classify(bytes: Uint8Array, signal: AbortSignal): Promise<[string, Float32Array]> {
    const version = this.current as Version;
    version.holders++;
    try {
      return [version.name, await version.classifier.classify(bytes, signal)];
    } finally {
      release(version);
    }
  }

  dispose(): void {
    if (this.current) release(this.current);
    this.current = undefined;
  }

  private async swapInNewest(): Promise<void> {
    const entries = await readdir(this.folder).catch(() => []);
    const numbers = entries.filter((entry) => /^\d+$/.test(entry));
    // With no numbered folders, the path is the model itself.
    const name = numbers.sort((a, b) => Number(a) - Number(b)).at(-1) ?? "";
    if (name === this.name) return;
    const classifier = await this.load(join(this.folder, name));
    this.dispose();
    this.current = { name, classifier, holders: 1 };
  }
}
