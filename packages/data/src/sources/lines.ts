/** Files of one element to a line. */
import { checkOptions } from "@tfn/core/internal";
import { Dataset, READ_AHEAD } from "../pipeline/dataset.ts";
import {
  badFile,
  checkEncoding,
  type DataFile,
  type FileSource,
  filesOf,
  MOST_RECORD_BYTES,
  NOT_UTF8,
  textOf,
  UNDECODED,
} from "./files.ts";

/** How a text file is read. */
export interface TextOptions {
  /** As `TextDecoder` names it. Without it, a file that is not UTF-8 is refused. */
  readonly encoding?: string | undefined;
}

type Read = (line: string, refuse: (message: string) => never) => unknown;

async function* linesOf(
  file: DataFile,
  encoding: string | undefined,
  read: Read,
): AsyncGenerator<unknown[], void> {
  let [rest, number] = ["", 0];
  const refuse = (message: string): never => {
    throw badFile(file, `line ${number}`, message);
  };
  for await (const text of textOf(file, encoding)) {
    const lines = text.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() as string;
    if (rest.length > MOST_RECORD_BYTES)
      throw badFile(file, `line ${number + 1}`, "it is over 64 MiB long");
    const elements: unknown[] = [];
    for (const line of lines) {
      number++;
      if (encoding === undefined && line.includes(UNDECODED)) refuse(NOT_UTF8);
      if (line.trim() !== "") elements.push(read(line, refuse));
    }
    yield elements;
  }
}

function fromLines<Element>(
  owner: string,
  source: FileSource,
  options: TextOptions,
  read: Read,
): Dataset<Element> {
  const { encoding } = checkOptions(owner, options, { encoding: true });
  checkEncoding(encoding);
  const files = filesOf(source);
  return new Dataset(async function* () {
    for (const file of files) yield* linesOf(file, encoding, read);
  }, READ_AHEAD);
}

/** Each line that is not blank, without its ending. */
export const textLines = (source: FileSource, options: TextOptions = {}): Dataset<string> =>
  fromLines("textLines", source, options, (line) => line);

/** Python writes a gap as a bare NaN, which JSON does not allow. It is read as null is. */
const STRING_OR_NAN = /"[^"\\]*(?:\\.[^"\\]*)*"|NaN/g;

/** The JSON value on each line that is not blank. In a batch, null is a gap: NaN, or "" among strings. */
export const jsonLines = <Element = Record<string, unknown>>(
  source: FileSource,
  options: TextOptions = {},
): Dataset<Element> =>
  fromLines("jsonLines", source, options, (line, refuse) => {
    try {
      const text = line.includes("NaN")
        ? line.replace(STRING_OR_NAN, (token) => (token === "NaN" ? "null" : token))
        : line;
      // `trim` also takes the byte order mark of a file that was joined on.
      return JSON.parse(text.trim());
    } catch (error) {
      return refuse(`it is not one whole JSON value (${(error as Error).message})`);
    }
  });
