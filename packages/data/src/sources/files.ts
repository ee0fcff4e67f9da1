/** Files as streams of bytes or text, wherever they are. */
import { TfnError } from "@tfn/core";
import { invalid } from "@tfn/core/internal";
import { nodeFiles } from "./disk.ts";

type OneFile = string | URL | Blob | Uint8Array;

/** A path or URL, a Blob or File, or a file's bytes; or several, which are read in turn. Gzip is unpacked. */
export type FileSource = OneFile | readonly OneFile[];

export interface DataFile {
  /** For messages. */
  readonly name: string;
  bytes(): AsyncGenerator<Uint8Array, void>;
}

const isOnDisk = (where: string | URL): boolean =>
  nodeFiles() !== undefined && !/^(https?|data|blob):/i.test(`${where}`);

export const onDisk = (where: string | URL): string | URL =>
  /^file:/.test(`${where}`) ? new URL(where) : where;

async function* piecesOf(stream: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array, void> {
  const reader = stream.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    await reader.cancel().catch(() => {});
  }
}

async function* storedBytes(file: OneFile): AsyncGenerator<Uint8Array, void> {
  if (file instanceof Uint8Array) yield file;
  else if (file instanceof Blob) yield* piecesOf(file.stream());
  else if (isOnDisk(file)) yield* nodeFiles().createReadStream(onDisk(file));
  else {
    const { ok, status, body } = await fetch(file);
    if (!ok)
      throw Object.assign(new Error(`the server answered ${status}`), {
        code: status === 404 ? "ENOENT" : undefined,
      });
    if (body) yield* piecesOf(body);
  }
}

const GZIP_START = [0x1f, 0x8b, 0x08];
/** Small enough that handling one piece holds the thread for only a moment. */
const PIECE_BYTES = 1 << 16;

async function* unpackedBytes(file: OneFile): AsyncGenerator<Uint8Array, void> {
  const stored = storedBytes(file);
  try {
    const { value: first } = await stored.next();
    if (!first) return;
    if (!GZIP_START.every((byte, at) => first[at] === byte)) {
      yield first;
      yield* stored;
      return;
    }
    const packed = new ReadableStream({
      start: (controller) => controller.enqueue(first),
      async pull(controller) {
        const { value } = await stored.next();
        if (value) controller.enqueue(value);
        else controller.close();
      },
    });
    yield* piecesOf(packed.pipeThrough(new DecompressionStream("gzip")));
  } finally {
    await stored.return();
  }
}

export function unreadable(file: string, cause: unknown): TfnError {
  const { code, message } = cause as NodeJS.ErrnoException;
  return code === "ENOENT"
    ? new TfnError("NOT_FOUND", "there is no such file or folder.", { file, cause })
    : new TfnError("IO", `could not be read (${message || code}).`, { file, cause });
}

export function filesOf(source: FileSource): DataFile[] {
  const files: readonly OneFile[] = Array.isArray(source) ? source : [source as OneFile];
  if (files.length === 0) invalid("The list of files is empty.");
  return files.map((file) => {
    const isNamed = typeof file === "string" || file instanceof URL;
    if (!isNamed && !(file instanceof Blob || file instanceof Uint8Array))
      invalid("A file is a path, a URL, a Blob or a Uint8Array.");
    // A URL's query may hold a token.
    const name = isNamed
      ? `${file}`.replace(/^(https?:[^?]*)\?.*/s, "$1")
      : ((file as File).name ?? "the given bytes");
    async function* bytes(): AsyncGenerator<Uint8Array, void> {
      try {
        for await (const piece of unpackedBytes(file))
          for (let start = 0; start < piece.length; start += PIECE_BYTES)
            yield piece.subarray(start, start + PIECE_BYTES);
      } catch (cause) {
        throw unreadable(name, cause);
      }
    }
    return { name, bytes };
  });
}

/** What a decoder puts in place of bytes that are not in its encoding. */
export const UNDECODED = "\uFFFD";
export const NOT_UTF8 =
  'this is not UTF-8 text. Save it as UTF-8, or give its `encoding`, such as "windows-1252" or "utf-16le"';

export function checkEncoding(encoding: string | undefined): void {
  try {
    new TextDecoder(encoding);
  } catch {
    invalid(`There is no encoding "${encoding}".`);
  }
}

/** Every line ends in "\n", the last too, and there is no byte order mark. */
export async function* textOf(
  file: DataFile,
  encoding: string | undefined,
): AsyncGenerator<string, void> {
  const decoder = new TextDecoder(encoding);
  let last = "\n";
  const plain = (text: string): string => {
    const rest = last === "\r" && text.startsWith("\n") ? text.slice(1) : text;
    last = text.at(-1) ?? last;
    return rest.replace(/\r\n?/g, "\n");
  };
  for await (const piece of file.bytes()) yield plain(decoder.decode(piece, { stream: true }));
  yield plain(decoder.decode()) + (/[\r\n]/.test(last) ? "" : "\n");
}

export const badFile = ({ name }: DataFile, where: string, message: string): TfnError =>
  new TfnError("INVALID_FILE", `${where}: ${message}.`, { file: name });

/** A line or a record may be this long. A longer one means that the file is of another kind, or that a quote is not closed. */
export const MOST_RECORD_BYTES = 2 ** 26;
