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

const CHUNK_BYTES = 16 * 2 ** 20;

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
  const parts: Uint8Array[] = [];
  let loaded = 0;
  for (const [index, { offset }] of ranges.entries()) {
    const part = new Uint8Array(sizes[index]);
    let filled = 0;
    while (filled < part.length) {
      signal.throwIfAborted();
      const length = Math.min(part.length - filled, CHUNK_BYTES);
      const { bytesRead } = await file.read(part, filled, length, offset + filled);
      if (bytesRead === 0) break;
      filled += bytesRead;
      report(loaded + filled, total);
    }
    loaded += filled;
    parts.push(part.subarray(0, filled));
  }
  return parts;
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
