/** Models on the local disk. */
import { type FileHandle, readdir, realpath, stat } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { type ErrorCode, TfnError } from "@tfn/core";
import type {
  ByteRange,
  Folder,
  LoadOptions,
  Location,
  Resolve,
  Transfer,
} from "@tfn/models/internal";
import { LAYOUTS } from "./layouts.ts";
import { ifMissing } from "./missing.ts";
import { type OpenFile, openFile, Snapshot } from "./snapshot.ts";
import { commitsIn, LINKED_STAGE } from "./stages.ts";

const CHUNK_BYTES = 4 * 2 ** 20;
/** A cached file is read at the speed of one core's page faults. libuv has four threads. */
const READS_AT_ONCE = 3;
/** A load starts again if a save has replaced files that it read by their paths. */
const MOST_LOADS = 10;

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

async function readParts(
  file: FileHandle,
  ranges: readonly ByteRange[],
  { signal, report }: Transfer,
): Promise<Uint8Array[]> {
  const { size: fileSize } = await file.stat();
  const sizes = ranges.map(({ offset, size }) => Math.max(Math.min(size, fileSize - offset), 0));
  const total = sizes.reduce((sum, size) => sum + size, 0);
  const parts = sizes.map((size) => new Uint8Array(size));
  let loaded = 0;

  function* chunks(): Generator<{ index: number; start: number; end: number }> {
    for (const [index, size] of sizes.entries()) {
      for (let start = 0; start < size; start += CHUNK_BYTES)
        yield { index, start, end: Math.min(start + CHUNK_BYTES, size) };
    }
  }
  // The readers share it, and one that fails closes it for all.
  const unread = chunks();
  async function readChunks(): Promise<void> {
    for (const { index, start, end } of unread) {
      for (let at = start; at < Math.min(end, sizes[index]); ) {
        signal.throwIfAborted();
        const { bytesRead } = await file.read(
          parts[index],
          at,
          end - at,
          ranges[index].offset + at,
        );
        // The file has shrunk.
        if (bytesRead === 0) sizes[index] = Math.min(sizes[index], at);
        at += bytesRead;
        loaded += bytesRead;
        report(loaded, total);
      }
    }
  }
  await Promise.all(Array.from({ length: READS_AT_ONCE }, readChunks));
  return parts.map((part, index) => part.subarray(0, sizes[index]));
}

class DiskFolder implements Folder {
  private readonly path: string;
  private readonly followsAnyLink: boolean;
  /**
   * Where a link may lead: into the folder, or to where the model's main file really is, which is
   * how caches of downloaded models lay them out.
   */
  private roots: Promise<string[]> | undefined;
  /** The subfolder whose save is being read, and once that is known, where the save is whole. */
  private save: { prefix: string; taking: Promise<Snapshot>; directory?: string } | undefined;
  /** Whether libtensorflow has been given a path, and so has read what no snapshot holds. */
  isLent = false;

  constructor(path: string, followsAnyLink: boolean) {
    this.path = path;
    this.followsAnyLink = followsAnyLink;
  }

  locate(name: string): string {
    return join(this.path, name.replace(/\/$/, ""));
  }

  directoryOf(prefix: string): string {
    this.isLent = true;
    return this.pathOf(prefix);
  }

  async list(prefix: string): Promise<string[]> {
    const present = (await readdir(this.locate(prefix)).catch(ifMissing)) ?? [];
    // A model's main file is away while a commit is installed.
    const committed = LAYOUTS.filter((layout) => commitsIn(present, layout).length > 0);
    const names = new Set([...present, ...committed.map(({ main }) => main)]);
    const mark = async (name: string): Promise<string> =>
      (await stat(this.locate(prefix + name)).catch(() => undefined))?.isDirectory()
        ? `${name}/`
        : name;
    return Promise.all(Array.from(names, mark));
  }

  async read(name: string, transfer: Transfer): Promise<Uint8Array | undefined> {
    const whole = { offset: 0, size: Number.POSITIVE_INFINITY };
    return (await this.readRanges(name, [whole], transfer))?.[0];
  }

  async readRanges(
    name: string,
    ranges: readonly ByteRange[],
    transfer: Transfer,
  ): Promise<Uint8Array[] | undefined> {
    const held = await this.heldFile(name);
    const file = held ?? (await openFile(this.pathOf(name)));
    if (!file) return undefined;
    try {
      await this.checkLink(name, file.path);
      return await readParts(file.handle, ranges, transfer);
    } finally {
      if (!held) await file.handle.close();
    }
  }

  /** Whether another save has replaced the one that was read. */
  async isStale(): Promise<boolean> {
    return (await (await this.save?.taking)?.isLatest()) === false;
  }

  async close(): Promise<void> {
    await (await this.save?.taking)?.close();
  }

  /** Leads into a commit, if one is being read, so that we check the files that libtensorflow opens. */
  private pathOf(name: string): string {
    const { prefix = "", directory } = this.save ?? {};
    if (!directory || !name.startsWith(prefix)) return this.locate(name);
    return join(directory, name.slice(prefix.length));
  }

  /** The first file of a save that is asked for decides which save this load reads. */
  private async heldFile(name: string): Promise<OpenFile | undefined> {
    for (const layout of LAYOUTS) {
      const file = layout.files.find((each) => `/${name}`.endsWith(`/${each}`));
      if (!file) continue;
      const prefix = name.slice(0, -file.length);
      this.save ??= { prefix, taking: Snapshot.take(this.locate(prefix), layout) };
      const { directory, files } = await this.save.taking;
      this.save.directory = directory;
      return this.save.prefix === prefix ? files.get(file) : undefined;
    }
    return undefined;
  }

  private async checkLink(name: string, path: string): Promise<void> {
    if (this.followsAnyLink) return;
    // While a commit holds the file, its own subfolder may not exist yet.
    this.roots ??= realpath(dirname(this.locate(name))).then(
      (root) => [root, dirname(path)],
      () => [dirname(path)],
    );
    if ((await this.roots).some((root) => isWithin(root, path))) return;
    const way = relative(await realpath(this.path), path).split(sep);
    if (way[0] !== ".." && way.some((part) => part.startsWith(LINKED_STAGE))) return;
    const message = `this is a link to ${path}, outside the model's folder. To follow it, load the model with \`trust: true\`.`;
    throw new TfnError("PERMISSION_DENIED", message, { file: this.locate(name) });
  }
}

function codeFor({ code, errno }: NodeJS.ErrnoException): ErrorCode {
  // That is Node's permission model.
  if (code === "ERR_ACCESS_DENIED") return "PERMISSION_DENIED";
  return errno === undefined ? "INVALID_ARGUMENT" : "IO";
}

async function resolveInNode(
  where: string | URL,
  { trust }: LoadOptions,
): Promise<(Location & { folder: DiskFolder }) | URL> {
  const text = String(where);
  let path = text;
  try {
    // "file://./model" is how TF.js spells a relative path.
    if (/^file:\/\/(?!\/|localhost\/)/.test(text) && typeof where === "string")
      path = text.slice("file://".length);
    else if (/^file:/i.test(text)) path = fileURLToPath(text);
    else if (/^(https?:\/\/|data:|blob:)/i.test(text)) return new URL(text);
    else if (/^[a-z][a-z\d+.-]+:\/\//i.test(text))
      throw new Error("only file:, http: and https: URLs can be read");
    const isFolder = (await stat(path).catch(ifMissing))?.isDirectory();
    return {
      folder: new DiskFolder(isFolder ? path : dirname(path), trust === true),
      name: isFolder ? "" : basename(path) || '""',
    };
  } catch (cause) {
    throw new TfnError(codeFor(cause as Error), `cannot be opened (${(cause as Error).message}).`, {
      file: text,
      cause,
    });
  }
}

/** Lets `load` read the disk, and see each folder as one save left it. */
export async function readingDisk<Loaded>(
  load: (resolve: Resolve) => Promise<Loaded>,
  dispose?: (loaded: Loaded) => void,
): Promise<Loaded> {
  for (let attempt = 1; ; attempt++) {
    let folder: DiskFolder | undefined;
    const resolve: Resolve = async (where, options) => {
      const found = await resolveInNode(where, options);
      if (!(found instanceof URL)) folder = found.folder;
      return found;
    };
    try {
      const loaded = await load(resolve);
      if (!(folder?.isLent && (await folder.isStale()))) return loaded;
      dispose?.(loaded);
      const message =
        'it is saved anew faster than libtensorflow loads it. Use `loader: "importer"`.';
      throw new TfnError("FAILED_PRECONDITION", message, { file: folder.locate("") });
    } catch (error) {
      if (attempt === MOST_LOADS || !(await folder?.isStale())) throw error;
    } finally {
      await folder?.close();
    }
  }
}
