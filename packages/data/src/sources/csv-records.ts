/** From a file's text to its rows of cells, each with its line. */
import Papa from "papaparse";
import type { CsvOptions } from "./csv-options.ts";
import { badFile, type DataFile, MOST_RECORD_BYTES, NOT_UTF8, textOf, UNDECODED } from "./files.ts";

export interface CsvRecord {
  readonly line: number;
  /** Trimmed. */
  readonly cells: readonly string[];
}

interface Piece {
  readonly records: CsvRecord[];
  readonly delimiter: string;
}

/** The first rows, from which all that the options leave open is found. */
const SAMPLE_LENGTH = 1 << 18;
/** A comma comes last, since it may be a decimal mark. */
const DELIMITERS = ["\t", ";", "|", ","];

/** A row that the text does not end is left for the next call. */
const parse = (text: string, delimiter: string, preview = 0): Papa.ParseResult<string[]> =>
  new Papa.Parser({ delimiter, newline: "\n", preview }).parse(text, 0, true);

export function commonest(values: readonly number[]): [value: number, count: number] {
  const counts = new Map<number, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].reduce(
    (best, next) => (next[1] > best[1] || (next[1] === best[1] && next[0] > best[0]) ? next : best),
    [0, 0],
  );
}

/** The one that cuts the most rows into equally many cells. */
function guessDelimiter(text: string): string {
  const scores = DELIMITERS.map((delimiter) => {
    const rows = parse(text, delimiter, 200).data.filter((cells) => cells.join("").trim() !== "");
    const [width, count] = commonest(rows.map(({ length }) => length));
    return width > 1 ? count : 0;
  });
  const best = Math.max(...scores);
  return best > 0 ? DELIMITERS[scores.indexOf(best)] : ",";
}

/** The first piece is the sample. Blank rows are left out. */
export async function* recordsOf(file: DataFile, options: CsvOptions): AsyncGenerator<Piece, void> {
  const { encoding, skipLines = 0 } = options;
  let { delimiter } = options;
  let [rest, line, wanted] = ["", 1, SAMPLE_LENGTH];
  const lineAt = (index: number): number => line + rest.slice(0, index).split("\n").length - 1;

  function take(): Piece {
    for (; line <= skipLines && rest.includes("\n"); line++)
      rest = rest.slice(rest.indexOf("\n") + 1);
    // Excel's own way to name the delimiter.
    const named = line === skipLines + 1 ? /^"?sep=(.)"?.*\n/.exec(rest) : null;
    if (named) [rest, line] = [rest.slice(named[0].length), line + 1];
    delimiter ??= named?.[1] ?? guessDelimiter(rest);
    const { data, errors, meta } = parse(rest, delimiter);
    const spoilt = errors.find(({ row = 0 }) => row < data.length);
    if (spoilt)
      throw badFile(
        file,
        `line ${lineAt(spoilt.index ?? 0)}`,
        'a quoted cell does not end at a quote. Inside one, write " as ""',
      );
    const [mayBreak, isSuspect] = [
      rest.includes('"'),
      encoding === undefined && /[\uFFFD\0]/.test(rest),
    ];
    const records: CsvRecord[] = [];
    for (const row of data) {
      const cells = row.map((cell) => cell.trim());
      const bad = isSuspect
        ? cells.findIndex((cell) => cell.includes(UNDECODED) || cell.includes("\0"))
        : -1;
      if (bad >= 0) throw badFile(file, `line ${line}, column ${bad + 1}`, NOT_UTF8);
      if (cells.some(Boolean)) records.push({ line, cells });
      line += mayBreak ? row.join("").split("\n").length : 1;
    }
    rest = rest.slice(meta.cursor);
    // A long row is parsed again only once it has doubled.
    wanted = 2 * rest.length;
    return { records, delimiter };
  }

  const unclosed = (): Error =>
    badFile(
      file,
      `line ${line}`,
      /[\uFFFD\0]/.test(rest) && !encoding ? NOT_UTF8 : "a quote is opened, and never closed",
    );
  for await (const text of textOf(file, encoding)) {
    rest += text;
    if (rest.length >= wanted) yield take();
    if (rest.length > MOST_RECORD_BYTES) throw unclosed();
  }
  yield take();
  if (rest !== "") throw unclosed();
}
