/** The folders that every host has: one on a server, and one in memory. */
import { TfnError } from "@tfn/core";
import { FETCH_ABROAD, type LoadOptions } from "../model/model.ts";
import { type ByteRange, type Folder, isHtml, isLfsPointer, type Transfer } from "./source.ts";

/** Bounds what a server's word alone can make us allocate. */
const MOST_BYTES_AHEAD = 2 ** 31;
const MOST_BYTES_GUESSED = 2 ** 28;
/** Room for an expected size is made only once this share of it has arrived. */
const EARNEST = 1 / 256;

/** Collects the bytes of one range as a stream goes by. */
class Collector {
  private readonly range: ByteRange;
  private readonly expected: number;
  private buffer: Uint8Array | undefined;
  /** What came before there was a buffer, or past its end: a response need not say its size. */
  private readonly loose: Uint8Array[] = [];
  private buffered = 0;
  private filled = 0;

  constructor(range: ByteRange, expected: number = range.size) {
    this.range = range;
    this.expected = Math.min(expected, MOST_BYTES_AHEAD);
  }

  get bytes(): Uint8Array {
    const first = this.buffer?.subarray(0, this.buffered) ?? new Uint8Array(0);
    if (this.loose.length === 0) return first;
    const joined = new Uint8Array(this.filled);
    let offset = 0;
    for (const part of [first, ...this.loose]) {
      joined.set(part, offset);
      offset += part.length;
    }
    return joined;
  }

  /** Where the next byte that it wants is. Infinity once it is full. */
  get next(): number {
    const { offset, size } = this.range;
    return this.filled < size ? offset + this.filled : Number.POSITIVE_INFINITY;
  }

  take(chunk: Uint8Array, position: number): void {
    const part = chunk.subarray(this.next - position).subarray(0, this.range.size - this.filled);
    this.filled += part.length;
    if (this.filled > this.expected || this.filled < this.expected * EARNEST) {
      // A Buffer's `slice` would not copy.
      this.loose.push(new Uint8Array(part));
      return;
    }
    this.buffer ??= new Uint8Array(this.expected);
    for (const each of [...this.loose.splice(0), part]) {
      this.buffer.set(each, this.buffered);
      this.buffered += each.length;
    }
  }
}

interface Chunks {
  /** A chunk is good only until the next is read. */
  next(): Promise<Uint8Array | undefined>;
  cancel(): Promise<void>;
}

function chunksOf(stream: ReadableStream<Uint8Array>): Chunks {
  const reader = stream.getReader();
  return { next: async () => (await reader.read()).value, cancel: () => reader.cancel() };
}

const CHUNK_BYTES = 1 << 20;

/** Reads into one buffer. Otherwise a download leaves as much garbage as it has bytes. */
function reusedChunksOf(stream: ReadableStream<Uint8Array>): Chunks {
  let reader: ReadableStreamBYOBReader;
  try {
    reader = stream.getReader({ mode: "byob" });
  } catch {
    // Not every host's responses are streams of bytes.
    return chunksOf(stream);
  }
  let buffer = new ArrayBuffer(CHUNK_BYTES);
  return {
    async next() {
      const { value, done } = await reader.read(new Uint8Array(buffer));
      if (done) return undefined;
      buffer = value.buffer;
      return value;
    },
    cancel: () => reader.cancel(),
  };
}

/** Keeps some ranges of a stream, or else all of it, and stops reading once it has them. */
async function collect(
  chunks: Chunks,
  size: number,
  ranges: readonly ByteRange[] | undefined,
  { signal, report, likelyBytes = 0 }: Transfer,
): Promise<Uint8Array[]> {
  const expected = Math.max(size, Math.min(likelyBytes || 0, MOST_BYTES_GUESSED));
  const whole = new Collector({ offset: 0, size: Number.POSITIVE_INFINITY }, expected);
  const collectors = ranges?.map((range) => new Collector(range)) ?? [whole];
  const end = ranges?.reduce((most, range) => Math.max(most, range.offset + range.size), 0);
  // The one that starts first is last.
  const pending = collectors
    .filter(({ next }) => Number.isFinite(next))
    .sort((a, b) => b.next - a.next);
  const cancel = (): void => void chunks.cancel().catch(() => {});
  signal.addEventListener("abort", cancel);
  try {
    for (let position = 0; pending.length > 0 && !signal.aborted; ) {
      const total = Math.min(size, end ?? size);
      report(Math.min(position, end ?? position), total);
      const chunk = await chunks.next();
      if (!chunk) break;
      const unfinished: Collector[] = [];
      while ((pending.at(-1)?.next ?? Number.POSITIVE_INFINITY) < position + chunk.length) {
        const collector = pending.pop() as Collector;
        collector.take(chunk, position);
        if (Number.isFinite(collector.next)) unfinished.push(collector);
      }
      pending.push(...unfinished);
      position += chunk.length;
      if (pending.length === 0) report(end as number, total);
    }
  } finally {
    signal.removeEventListener("abort", cancel);
    cancel();
  }
  return collectors.map(({ bytes }) => bytes);
}

type Fetch = NonNullable<LoadOptions["fetch"]>;

const encodePath = (name: string): string => name.split("/").map(encodeURIComponent).join("/");

/** Where to ask for a file, and who asks. */
interface Address {
  readonly href: string;
  readonly fetch: Fetch;
}

/** `label` names the file in messages. */
async function download(
  { href, fetch }: Address,
  label: string,
  ranges: readonly ByteRange[] | undefined,
  transfer: Transfer,
): Promise<{ parts: Uint8Array[]; movedTo: URL | undefined } | undefined> {
  const response = await fetch(href, { signal: transfer.signal });
  const { ok, status, statusText, body, headers, type, redirected, url } = response;
  if (ok) {
    // A stream that a program made may never answer a reader that brings its own buffer.
    const read = type === "basic" || type === "cors" ? reusedChunksOf : chunksOf;
    const chunks = body ? read(body) : chunksOf(new Blob([]).stream());
    const size = Number(headers.get("content-length")) || 0;
    const parts = await collect(chunks, size, ranges, transfer);
    return { parts, movedTo: redirected ? new URL(url) : undefined };
  }
  await body?.cancel();
  if (status === 404 || status === 410) return undefined;
  throw new TfnError("IO", `the server answered ${`${status} ${statusText}`.trim()}.`, {
    file: label,
  });
}

/**
 * The folder that holds `url`. Its query, which may be a token, goes with every request to its
 * origin. If the model's main file is redirected, the others may lie in either place.
 */
export function httpFolder(url: URL, options: LoadOptions): Folder {
  const { fetch = globalThis.fetch } = options;
  const hasFolder = url.pathname.startsWith("/");
  const urlOf = (name: string): URL => (hasFolder ? new URL(`./${encodePath(name)}`, url) : url);
  const isNamed = (name: string): boolean => !hasFolder || name === fileNameOf(url);
  const locate = (name: string): string => (hasFolder ? urlOf(name).href : `a ${url.protocol} URL`);
  /** The first file that was found: the folder that it was asked for in, and where it was. */
  let main: { prefix: string; movedTo: URL | undefined } | undefined;

  function addressesOf(name: string): Address[] {
    const asked = { href: isNamed(name) ? url.href : urlOf(name).href + url.search, fetch };
    if (!main?.movedTo) return [asked];
    const { prefix, movedTo } = main;
    // The caller's query and fetch may hold credentials, which are not for another origin.
    const isSameOrigin = movedTo.origin === url.origin;
    const query = movedTo.search || (isSameOrigin ? url.search : "");
    const moved = {
      href: new URL(`./${encodePath(name.slice(prefix.length))}${query}`, movedTo).href,
      fetch: isSameOrigin ? fetch : (options[FETCH_ABROAD] ?? globalThis.fetch),
    };
    // A new query is most likely a signature for one file, as a hub's download links have.
    const isSigned = movedTo.search !== "" && movedTo.search !== url.search;
    return isSigned ? [asked, moved] : [moved, asked];
  }

  async function readRanges(
    name: string,
    ranges: readonly ByteRange[] | undefined,
    transfer: Transfer,
  ): Promise<Uint8Array[] | undefined> {
    let failure: unknown;
    let standIn: Uint8Array[] | undefined;
    for (const [attempt, address] of addressesOf(name).entries()) {
      const file = await download(address, locate(name), ranges, transfer).catch((error) => {
        // The likelier place has the better reason.
        if (attempt === 0) failure = error;
      });
      if (file && !isHtml(file.parts[0]) && !isLfsPointer(file.parts[0])) {
        main ??= { prefix: name.replace(/[^/]*$/, ""), movedTo: file.movedTo };
        return file.parts;
      }
      standIn ??= file?.parts;
    }
    if (!standIn && failure) throw failure;
    return standIn;
  }

  return {
    locate,
    readRanges,
    read: async (name, transfer) => (await readRanges(name, undefined, transfer))?.[0],
  };
}

/** "" for the URL of a folder. */
export function fileNameOf({ pathname }: URL): string {
  if (!pathname.startsWith("/")) return "model";
  const name = pathname.slice(pathname.lastIndexOf("/") + 1);
  return name.replace(/(%[\da-f]{2})+/gi, decodeURIComponent);
}

/** `label` goes before the names in messages. The bytes are handed over as they are. */
export function memoryFolder(files: ReadonlyMap<string, Uint8Array | Blob>, label = ""): Folder {
  const baseName = (name: string): string => name.slice(name.lastIndexOf("/") + 1);
  // Files that were picked one by one have lost their folders.
  const find = (name: string): Uint8Array | Blob | undefined =>
    files.get(name) ?? files.get(baseName(name));
  return {
    locate: (name) => label + name || "the given files",
    async read(name, transfer) {
      const file = find(name);
      if (!(file instanceof Blob)) return file;
      return (await collect(chunksOf(file.stream()), file.size, undefined, transfer))[0];
    },
    async list(prefix) {
      const inside = [...files.keys()].filter((name) => name.startsWith(prefix));
      return [...new Set(inside.map((name) => name.slice(prefix.length).replace(/\/.*/s, "/")))];
    },
  };
}
