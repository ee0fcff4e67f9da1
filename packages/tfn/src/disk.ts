/** Models on the local disk. */
import { type FileHandle, open, readdir, realpath, stat } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import {
  type ByteRange,
  type Folder,
  type LoadOptions,
  type Location,
  TfnError,
  type Transfer,
} from "@tfn/core/internal";

const CHUNK_BYTES = 4 * 2 ** 20;
/** A cached file is read at the speed of one core's page faults. libuv has four threads. */
const READS_AT_ONCE = 3;

function ifMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code === "ENOENT" || error.code === "ENOTDIR") return undefined;
  throw error;
}

function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

async function readParts(
  file: FileHandle,
  fileSize: number,
  ranges: readonly ByteRange[],
  { signal, report }: Transfer,
): Promise<Uint8Array[]> {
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
  readonly isOnDisk = true;
  private readonly path: string;
  private readonly followsAnyLink: boolean;
  /**
   * Where a link may lead: into the folder, or to where the model's main file really is, which is
   * how caches of downloaded models lay them out.
   */
  private roots: Promise<string[]> | undefined;

  constructor(path: string, followsAnyLink: boolean) {
    this.path = path;
    this.followsAnyLink = followsAnyLink;
  }

  locate(name: string): string {
    return join(this.path, name.replace(/\/$/, ""));
  }

  async list(prefix: string): Promise<string[]> {
    const names = (await readdir(this.locate(prefix)).catch(ifMissing)) ?? [];
    const mark = async (name: string): Promise<string> =>
      (await stat(this.locate(prefix + name)).catch(() => undefined))?.isDirectory()
        ? `${name}/`
        : name;
    return Promise.all(names.map(mark));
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
    const path = await realpath(this.locate(name)).catch(ifMissing);
    if (path === undefined) return undefined;
    this.roots ??= Promise.all(
      [dirname(this.locate(name)), dirname(path)].map((root) => realpath(root)),
    );
    if (!this.followsAnyLink && !(await this.roots).some((root) => isWithin(root, path))) {
      const message = `this is a link to ${path}, outside the model's folder. To follow it, load the model with \`trust: true\`.`;
      throw new TfnError("PERMISSION_DENIED", message, { file: this.locate(name) });
    }
    // Opening a pipe could wait for ever.
    const stats = await stat(path);
    if (!stats.isFile()) return undefined;
    const file = await open(path);
    try {
      return await readParts(file, stats.size, ranges, transfer);
    } finally {
      await file.close();
    }
  }
}

export async function resolveInNode(
  where: string | URL,
  { trust }: LoadOptions,
): Promise<Location | URL> {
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
    const code = (cause as NodeJS.ErrnoException).errno === undefined ? "INVALID_ARGUMENT" : "IO";
    throw new TfnError(code, `cannot be opened (${(cause as Error).message}).`, {
      file: text,
      cause,
    });
  }
}
