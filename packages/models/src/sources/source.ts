/** A model's files, wherever they are. */

import { TfnError } from "@tfn/core";
import { decodeText, inSlices, throwIfAborted, type Work } from "@tfn/core/internal";
import pLimit, { type LimitFunction } from "p-limit";
import type { LoadOptions } from "../model/model.ts";

export interface Transfer {
  readonly signal: AbortSignal;
  /** A guess at the file's size, for when a server does not give it. */
  readonly likelyBytes?: number | undefined;
  /** Tells how much of the file has arrived, and its size if that is known. */
  report(loadedBytes: number, totalBytes?: number): void;
}

export interface ByteRange {
  readonly offset: number;
  readonly size: number;
}

/** Files by name. Names are relative, use "/", and have been checked not to climb out. */
export interface Folder {
  /** The path or URL, for messages. */
  locate(name: string): string;
  /** Gives undefined if there is no such file. */
  read(name: string, transfer: Transfer): Promise<Uint8Array | undefined>;
  /** For a folder that can read parts of a file. A part that passes the end comes back short. */
  readRanges?(
    name: string,
    ranges: readonly ByteRange[],
    transfer: Transfer,
  ): Promise<Uint8Array[] | undefined>;
  /** The names in a subfolder ("" or "a/b/"), those of folders ending in "/". A server has no list. */
  list?(prefix: string): Promise<string[]>;
  /** For a folder on disk: the path at which libtensorflow is to open a subfolder. */
  directoryOf?(prefix: string): string;
}

/** The file by which a model was recognised. */
export interface ModelFile {
  /** The folder that holds it. */
  readonly source: Source;
  readonly name: string;
  readonly bytes: Uint8Array;
}

export const invalidFile = (file: string, message: string, cause?: unknown): TfnError =>
  new TfnError("INVALID_FILE", message, { file, cause });

/** Enough of a file to tell what it is. */
const HEAD_BYTES = 256;

export const startsWith = (bytes: Uint8Array, pattern: RegExp): boolean =>
  pattern.test(decodeText(bytes.subarray(0, HEAD_BYTES)));

export const isHtml = (bytes: Uint8Array): boolean =>
  startsWith(bytes, /^\uFEFF?\s*<(!doctype html|html|head|body|\?xml|!--)/i);

export const isLfsPointer = (bytes: Uint8Array): boolean =>
  startsWith(bytes, /^version https:\/\/git-lfs/);

/** A vocabulary may start with the token "<html>", but it does not go on as markup does. */
const hasMarkup = (bytes: Uint8Array): boolean =>
  startsWith(bytes, /<\w+ [^>\n]*=|>.*<|<!doctype html>\s+<html/i);

/** Refuses what servers and Git give in place of a file. */
function checkIsReal(file: string, bytes: Uint8Array): void {
  if (isLfsPointer(bytes)) {
    throw invalidFile(file, "this is a Git LFS pointer, not the file. Run `git lfs pull`.");
  }
  if (isHtml(bytes)) {
    throw invalidFile(
      file,
      "this is an HTML page, not a model's file. The server sent an error, a login or an app's index page: check that the URL is the raw file's.",
    );
  }
}

const MOST_TRANSFERS = 16;

/** These name the other files, so until they are read nothing is known of the whole. */
const INDEX = /\.(json|index)$|(saved_model|keras_metadata)\.pb(txt)?$/;
/** An index that is larger holds the weights itself. */
const MOST_INDEX_BYTES = 2 ** 25;

/** What the sources of one load share. */
export class Loading {
  private readonly files = new Map<string, { loaded: number; total: number }>();
  private loadedBytes = 0;
  private totalBytes = 0;
  private shownShare = 0;
  readonly options: LoadOptions;
  readonly signal: AbortSignal;
  /** Runs a transfer once fewer than the most allowed are under way. */
  readonly inTurn: LimitFunction = pLimit(MOST_TRANSFERS);

  private constructor(options: LoadOptions, stop: AbortSignal) {
    this.options = options;
    this.signal = options.signal ? AbortSignal.any([options.signal, stop]) : stop;
  }

  /** Only a failure ends the transfers, since a caller's `fetch` may still be keeping a copy of one. */
  static async of<T>(options: LoadOptions, load: (loading: Loading) => Promise<T>): Promise<T> {
    const stopper = new AbortController();
    const loading = new Loading(options, stopper.signal);
    try {
      const loaded = await load(loading);
      const { loadedBytes } = loading;
      if (loadedBytes > 0) options.onProgress?.({ loadedBytes, totalBytes: loadedBytes });
      return loaded;
    } catch (error) {
      stopper.abort();
      throw error;
    }
  }

  /** A total of 0 is not known. The user hears only what takes the share forward, and not yet to the end. */
  report(file: string, loaded: number, total = 0): void {
    const before = this.files.get(file) ?? { loaded: 0, total: 0 };
    const most = Math.max(loaded, before.loaded);
    const now = { loaded: most, total: Math.max(most, total || before.total) };
    this.files.set(file, now);
    this.loadedBytes += now.loaded - before.loaded;
    this.totalBytes += now.total - before.total;
    const { loadedBytes, totalBytes } = this;
    const share = loadedBytes / totalBytes;
    const isIndex = INDEX.test(file) && now.total < MOST_INDEX_BYTES;
    if (this.signal.aborted || isIndex || loaded === 0 || share < this.shownShare || share === 1)
      return;
    this.shownShare = share;
    this.options.onProgress?.({ loadedBytes, totalBytes });
  }
}

/** Reads a model's files, and nothing outside its folder. */
export class Source {
  private readonly folder: Folder;
  private readonly prefix: string;
  readonly loading: Loading;

  constructor(folder: Folder, loading: Loading, prefix = "") {
    this.folder = folder;
    this.loading = loading;
    this.prefix = prefix;
  }

  /** The folder's path, if it is on disk. */
  get directory(): string | undefined {
    return this.folder.directoryOf?.(this.prefix);
  }

  /** The path or URL of a file or of the folder, for messages. */
  locate(name = ""): string {
    return this.folder.locate(this.prefix + name);
  }

  /** `name` ends in "/". */
  subfolder(name: string): Source {
    return new Source(this.folder, this.loading, `${this.prefix}${this.confined(name)}/`);
  }

  /** Undefined where the folder cannot be listed. */
  async list(): Promise<string[] | undefined> {
    return this.folder.list?.(this.prefix);
  }

  /** The bytes as they are, which must not be written; or undefined if there is no such file. */
  readIfAny(name: string, likelyBytes?: number): Promise<Uint8Array | undefined> {
    return this.transfer(
      name,
      (path, transfer) => this.folder.read(path, { ...transfer, likelyBytes }),
      likelyBytes,
    );
  }

  /** Like `readIfAny`, but refuses a missing file, and an HTML page or LFS pointer in its place. */
  async read(name: string, likelyBytes?: number): Promise<Uint8Array> {
    return this.check(name, await this.readIfAny(name, likelyBytes));
  }

  /** Like `read`, for a file whose text is the model's own data. */
  async readAsset(name: string): Promise<Uint8Array> {
    const bytes = await this.readIfAny(name);
    return bytes && isHtml(bytes) && !hasMarkup(bytes) ? bytes : this.check(name, bytes);
  }

  async open(name: string): Promise<ModelFile> {
    return { source: this, name, bytes: await this.read(name) };
  }

  async openIfAny(name: string): Promise<ModelFile | undefined> {
    const bytes = await this.readIfAny(name);
    return bytes && { source: this, name, bytes: this.check(name, bytes) };
  }

  /** Reads parts of a file, and where it can, no more than those. */
  async readRanges(name: string, ranges: readonly ByteRange[]): Promise<Uint8Array[]> {
    const { folder } = this;
    let parts: Uint8Array[];
    if (folder.readRanges) {
      const read = folder.readRanges.bind(folder);
      const withHead = [{ offset: 0, size: HEAD_BYTES }, ...ranges];
      const all = await this.transfer(name, (path, transfer) => read(path, withHead, transfer));
      this.check(name, all?.[0]);
      parts = (all as Uint8Array[]).slice(1);
    } else {
      const bytes = await this.read(name);
      parts = ranges.map(({ offset, size }) => bytes.subarray(offset, offset + size));
    }
    const short = ranges.find(({ size }, index) => parts[index].length < size);
    if (!short) return parts;
    throw invalidFile(
      this.locate(name),
      `the file is truncated: it should have at least ${short.offset + short.size} bytes. Copy or download it again.`,
    );
  }

  check(name: string, bytes: Uint8Array | undefined): Uint8Array {
    const file = this.locate(name);
    if (!bytes) {
      const message = "the model needs this file, but it is missing. Copy the whole folder.";
      throw new TfnError("NOT_FOUND", message, { file });
    }
    checkIsReal(file, bytes);
    return bytes;
  }

  private async transfer<T>(
    name: string,
    read: (path: string, transfer: Transfer) => Promise<T>,
    likelyBytes?: number,
  ): Promise<T> {
    const { loading } = this;
    const { signal } = loading;
    const path = this.prefix + this.confined(name);
    const file = this.folder.locate(path);
    // A file that waits for its turn counts already.
    if (likelyBytes) loading.report(file, 0, likelyBytes);
    try {
      const result = await loading.inTurn(() => {
        throwIfAborted(signal);
        return read(path, { signal, report: loading.report.bind(loading, file) });
      });
      throwIfAborted(signal);
      return result;
    } catch (cause) {
      throwIfAborted(signal);
      if (cause instanceof TfnError) throw cause;
      const code = cause instanceof RangeError ? "RESOURCE_EXHAUSTED" : "IO";
      const reason = ((cause as Error)?.cause as Error)?.message ?? (cause as Error)?.message;
      throw new TfnError(code, `could not be read (${reason ?? cause}).`, { file, cause });
    }
  }

  /** Tidies a name that came from a file, and refuses one that leads out of the folder. */
  confined(name: string): string {
    const parts = name.split(/[/\\]/);
    if (/^([/\\]|[a-z][a-z\d+.-]*:([/\\]|$))|\0/i.test(name) || parts.includes("..")) {
      const message = `the model names ${JSON.stringify(name)}, which is outside its folder. Move the file inside, and name it by a relative path.`;
      throw new TfnError("PERMISSION_DENIED", message, { file: this.locate() });
    }
    return parts.filter((part) => part !== "" && part !== ".").join("/");
  }
}

/** Runs a parser. Whatever else it throws on a malformed file becomes an error that names the file. */
export function parsing<T>(file: string, what: string, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    throw blameFile(file, what, error);
  }
}

/** `parsing`, for a parser that takes long. It lets the event loop turn. */
export const parsingInSlices = <T>(file: string, what: string, work: Work<T>): Promise<T> =>
  inSlices(work).catch((error) => Promise.reject(blameFile(file, what, error)));

/** The decoder drops the byte order mark that an editor on Windows adds. */
export const parsingJson = (
  { source, name, bytes }: ModelFile,
  parse: (text: string) => unknown = JSON.parse,
): unknown =>
  parsing(source.locate(name), "JSON file", () => parse(new TextDecoder().decode(bytes)));

export function blameFile(file: string, what: string, error: unknown): TfnError {
  if (!(error instanceof TfnError)) {
    const message = `this is not a valid ${what} (${(error as Error)?.message}). It may be truncated or corrupt.`;
    return invalidFile(file, message, error);
  }
  if (error.file || error.code === "CANCELLED") return error;
  const code = error.code === "INVALID_ARGUMENT" ? "INVALID_FILE" : error.code;
  return new TfnError(code, error.message, { file, op: error.op, cause: error.cause });
}
