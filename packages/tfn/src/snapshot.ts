/** The files of one save, held open so that a later save cannot mix its own with them. */
import { type FileHandle, open, readdir, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import type { Layout } from "./layouts.ts";
import { ifMissing } from "./missing.ts";
import { commitsIn } from "./stages.ts";

/** Opening takes far less time than saving, so only a file system whose inodes change gets here. */
const MOST_OPENINGS = 100;

export interface OpenFile {
  /** With no links in it. */
  readonly path: string;
  readonly handle: FileHandle;
}

/** Undefined unless the path leads to a plain file. */
export async function openFile(given: string): Promise<OpenFile | undefined> {
  try {
    const path = await realpath(given);
    // Opening a pipe could wait for ever.
    return (await stat(path)).isFile() ? { path, handle: await open(path) } : undefined;
  } catch (error) {
    return ifMissing(error as Error);
  }
}

const namesIn = (folder: string): Promise<string[]> => readdir(folder).catch(() => []);

/** Where the latest save is whole: in a commit, if there is one. */
const latestIn = (folder: string, names: readonly string[], layout: Layout): string =>
  join(folder, commitsIn(names, layout).at(-1) ?? "");

export class Snapshot {
  private readonly folder: string;
  private readonly layout: Layout;
  /** The folder itself, or a commit in it. */
  readonly directory: string;
  readonly files = new Map<string, OpenFile>();

  private constructor(folder: string, layout: Layout, directory: string) {
    this.folder = folder;
    this.layout = layout;
    this.directory = directory;
  }

  static async take(folder: string, layout: Layout): Promise<Snapshot> {
    for (let opening = 1; ; opening++) {
      const snapshot = new Snapshot(
        folder,
        layout,
        latestIn(folder, await namesIn(folder), layout),
      );
      await Promise.all(layout.files.map((name) => snapshot.hold(name)));
      if (opening === MOST_OPENINGS || (await snapshot.isLatest())) return snapshot;
      await snapshot.close();
    }
  }

  /**
   * A file that has been replaced never comes back. So if these are in place after the folder has
   * been listed, they were in place when it was, and the listing says that they were one save then.
   */
  async isLatest(): Promise<boolean> {
    const { folder, layout } = this;
    const names = await namesIn(folder);
    if (latestIn(folder, names, layout) !== this.directory) return false;
    // The main file is away while a commit is installed, and may have been at both of our looks.
    if (names.includes(layout.main) && !this.files.has(layout.main)) return false;
    return (await Promise.all(layout.files.map((name) => this.isInPlace(name)))).every(Boolean);
  }

  async close(): Promise<void> {
    await Promise.all(Array.from(this.files.values(), ({ handle }) => handle.close()));
  }

  private async hold(name: string): Promise<void> {
    // Whoever needs a file that cannot be opened tries again, and reports why.
    const file = await openFile(join(this.directory, name)).catch(() => undefined);
    if (file) this.files.set(name, file);
  }

  private async isInPlace(name: string): Promise<boolean> {
    const now = await stat(join(this.directory, name), { bigint: true }).catch(() => undefined);
    const held = await this.files.get(name)?.handle.stat({ bigint: true });
    return held ? held.ino === now?.ino : !now?.isFile();
  }
}

/** The contents of a folder's save, by the files' paths. */
export async function readSave(folder: string, layout: Layout): Promise<Map<string, Buffer>> {
  const snapshot = await Snapshot.take(folder, layout);
  try {
    const contents = new Map<string, Buffer>();
    for (const [name, { handle }] of snapshot.files)
      contents.set(join(folder, name), await handle.readFile());
    return contents;
  } finally {
    await snapshot.close();
  }
}
