/** What a table's first rows say: where its header is, and what its columns hold. */
import { TfnError } from "@tfn/core";
import { didYouMean } from "@tfn/core/internal";
import { listNames } from "@tfn/models/internal";
import { isAmbiguous, isCode, isGap, type Mark, marksFor } from "./csv-numbers.ts";
import type { ColumnType, CsvOptions } from "./csv-options.ts";
import { type CsvRecord, commonest } from "./csv-records.ts";
import { badFile, type DataFile } from "./files.ts";

export interface Column {
  readonly name: string;
  readonly at: number;
  readonly type: ColumnType;
}

export interface Layout {
  /** Every column's. */
  readonly names: readonly string[];
  readonly columns: readonly Column[];
  /** Undefined while no number has shown it. */
  readonly mark: Mark | undefined;
  /** Of the sample, those that hold data. */
  readonly rows: readonly CsvRecord[];
}

/** `header: "optional"` is for the command line, where a row of numbers is always data. */
export type Reading = Omit<CsvOptions, "header"> & {
  readonly header?: CsvOptions["header"] | "optional";
};

const isNumber = (cell: string): boolean => !isGap(cell) && marksFor(cell).length > 0;
/** Spreadsheets fill every row up to the widest with empty cells. */
const widthOf = ({ cells }: CsvRecord): number => cells.findLastIndex(Boolean) + 1;

function wantedNames({ columns, label }: Reading): string[] {
  const listed = Array.isArray(columns) ? columns : Object.keys(columns ?? {});
  return [...listed, ...(label === undefined ? [] : [label])];
}

/** Titles and notes stand before it, and are narrower than the table or lack the wanted names. */
function findFirstRow(sample: readonly CsvRecord[], options: Reading): number {
  if (options.skipLines !== undefined) return 0;
  const wanted = wantedNames(options);
  const byName = sample.findIndex(
    ({ cells }) => wanted.length > 0 && wanted.every((name) => cells.includes(name)),
  );
  if (byName >= 0) return byName;
  const [[width], [length]] = [sample.map(widthOf), sample.map(({ cells }) => cells.length)].map(
    commonest,
  );
  const isWide = (record: CsvRecord): boolean =>
    record.cells.length >= length &&
    record.cells.filter(Boolean).length > width / 2 &&
    widthOf(record) >= width;
  const first = sample.findIndex(
    (record) => isWide(record) || record.cells.filter(Boolean).every(isNumber),
  );
  return Math.max(0, first);
}

function namesIn(
  file: DataFile,
  first: CsvRecord,
  { header }: Reading,
): readonly string[] | undefined {
  if (Array.isArray(header) || header === false) return undefined;
  const { cells, line } = first;
  // pandas numbers the columns of a plain array.
  const isNumbered =
    cells.length > 1 && cells.every((cell, at) => cell === `${at}`) && header !== "optional";
  if (header !== true && !isNumbered && cells.every((cell) => marksFor(cell).length > 0)) {
    if (header === "optional") return undefined;
    throw badFile(
      file,
      `line ${line}`,
      "it holds numbers where the header should be. Give the names as `header`, or `header: true` if these are the names",
    );
  }
  const twice = cells.findIndex((name, at) => name !== "" && cells.indexOf(name) < at);
  if (twice >= 0)
    throw badFile(
      file,
      `line ${line}, column ${twice + 1}`,
      `two columns are named "${cells[twice]}"`,
    );
  return cells.slice(0, widthOf(first));
}

/** Mostly numbers make a column of numbers, so that a stray word is reported and does not make all of it text. */
function typeOf(cells: readonly string[]): ColumnType {
  const filled = cells.filter((cell) => !isGap(cell));
  return !filled.some(isCode) && 2 * filled.filter(isNumber).length >= filled.length
    ? "number"
    : "string";
}

function markOf(cells: readonly string[], delimiter: string): Mark | undefined {
  const votes = cells.map(marksFor).flatMap((marks) => (marks.length === 1 ? marks : []));
  if (votes.length > 0)
    return 2 * votes.filter((mark) => mark === ",").length > votes.length ? "," : ".";
  // Where commas are decimal marks, programs write semicolons between the cells.
  return delimiter !== ";" && !cells.some((cell) => isAmbiguous(cell) && cell.includes(","))
    ? "."
    : undefined;
}

/** `earlier` has the columns of the first file, if this is a later one. */
export function layoutOf(
  file: DataFile,
  sample: readonly CsvRecord[],
  delimiter: string,
  options: Reading,
  earlier?: readonly Column[],
): Layout {
  const start = findFirstRow(sample, options);
  if (!sample[start]) throw new TfnError("INVALID_FILE", "the file is empty.", { file: file.name });
  const own = namesIn(file, sample[start], options);
  // Units stand under a header. Any that are words are reported as no numbers, and these are left out.
  const under = own ? (sample[start + 1]?.cells ?? []) : [];
  const hasUnits = under.length > 1 && under.every((cell) => cell === "" || cell === "-");
  const rows = sample.slice(start + Number(own !== undefined) + Number(hasUnits));
  const numbered = (): string[] =>
    Array.from(
      { length: rows.reduce((most, row) => Math.max(most, widthOf(row)), 0) },
      (_, at) => `${at}`,
    );
  const names = own ?? (Array.isArray(options.header) ? options.header : numbered());
  const all = options.columns ? [] : names.filter(Boolean);
  const types = (
    earlier ? Object.fromEntries(earlier.map(({ name, type }) => [name, type])) : options.columns
  ) as Record<string, ColumnType>;
  const cellsAt = (at: number): string[] => rows.map(({ cells }) => cells[at] ?? "");
  const columns = [
    ...new Set(earlier?.map(({ name }) => name) ?? [...all, ...wantedNames(options)]),
  ].map((name) => {
    const at = names.indexOf(name);
    if (at < 0)
      throw badFile(
        file,
        `line ${sample[start].line}`,
        `there is no column "${name}".${didYouMean(name, names)} The columns: ${listNames(names)}`,
      );
    return {
      name,
      at,
      type:
        !Array.isArray(types) && Object.hasOwn(types ?? {}, name)
          ? types[name]
          : typeOf(cellsAt(at)),
    };
  });
  const numbers = columns.flatMap(({ at, type }) => (type === "number" ? cellsAt(at) : []));
  return { names, columns, rows, mark: options.decimal ?? markOf(numbers, delimiter) };
}
