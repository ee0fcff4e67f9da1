/** Keeps what Python has worked out, under a digest of all that it depends on. */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { BENCH_FOLDER } from "../bootstrap/python.js";

const ROOT = join(BENCH_FOLDER, "keras-sweep");

export function digestOf(...parts: readonly (string | Uint8Array)[]): string {
  const hash = createHash("sha256");
  for (const part of parts) hash.update(`${part.length}:`).update(part);
  return hash.digest("hex").slice(0, 24);
}

/** A result, and the folder of files that were made with it. */
export class Entry<Result> {
  readonly folder: string;
  private readonly make: (folder: string) => Promise<Result>;

  constructor(kind: string, digest: string, make: (folder: string) => Promise<Result>) {
    this.folder = join(ROOT, kind, digest);
    this.make = make;
  }

  get isMade(): boolean {
    return existsSync(this.folder);
  }

  async read(): Promise<Result> {
    if (!this.isMade) await this.fill();
    return JSON.parse(await readFile(join(this.folder, "result.json"), "utf8"));
  }

  /** The folder appears whole or not at all, so several sweeps may run at once. */
  private async fill(): Promise<void> {
    await mkdir(join(this.folder, ".."), { recursive: true });
    const draft = await mkdtemp(`${this.folder}.draft-`);
    try {
      await writeFile(join(draft, "result.json"), JSON.stringify(await this.make(draft)));
      await rename(draft, this.folder);
    } catch (error) {
      if (!this.isMade) throw error;
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
  }
}
