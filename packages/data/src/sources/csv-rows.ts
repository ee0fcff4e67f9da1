/** From cells to typed rows. It loads with the first table. */
import type { Chunks } from "../pipeline/elements.ts";
import { type Column, type Layout, layoutOf, type Reading } from "./csv-layout.ts";
import { isAmbiguous, marksFor, numberIn } from "./csv-numbers.ts";
import type { Cell, CsvOptions } from "./csv-options.ts";
import { type CsvRecord, recordsOf } from "./csv-records.ts";
import { badFile, type DataFile } from "./files.ts";

const MOST_SHOWN = 40;
const TOTAL = /^((grand )?total[es]?|sum(me|a)?|gesamt|somme|итого|合計|合计):?$/i;
/** A sheet adds up its cells before it rounds them. */
const TOTAL_TOLERANCE = 0.005;

/** Some of the numbers in a row of totals may be missing. */
function areSums(values: readonly Cell[], sums: readonly number[]): boolean {
  const gaps = values.flatMap((value, at) =>
    typeof value === "string" || Number.isNaN(value)
      ? []
      : Math.abs(value - sums[at]) - TOTAL_TOLERANCE * Math.abs(value),
  );
  return gaps.length > 0 && gaps.every((gap) => gap <= 0);
}

/** It gives nothing for a row of totals. */
function rowReader(
  file: DataFile,
  { names, columns, mark: found }: Layout,
  label: string | undefined,
): (record: CsvRecord) => unknown {
  let [mark, count] = [found, 0];
  const sums = columns.map(() => 0);
  function numberAt(cell: string, line: number, { name, at }: Column): number {
    const refuse = (message: string): never => {
      throw badFile(
        file,
        `line ${line}, column ${at + 1} ("${name}")`,
        `${JSON.stringify(cell.slice(0, MOST_SHOWN))} ${message}`,
      );
    };
    if (!mark && isAmbiguous(cell))
      refuse(
        'may have a decimal mark, or one between thousands. Say which is the decimal mark, with `decimal: "."` or `decimal: ","`',
      );
    if (!mark && marksFor(cell).length === 1) [mark] = marksFor(cell);
    return (
      numberIn(cell, mark ?? ".") ??
      refuse(
        marksFor(cell).length > 0
          ? `has another decimal mark than the file's "${mark}"`
          : 'is not a number, as the others in its column are. Mend it, give the column the type "string" in `columns`, or if the line is part of a title, give `skipLines`',
      )
    );
  }
  return ({ line, cells }) => {
    if (
      cells.length < names.length ||
      (cells.length > names.length && cells.slice(names.length).some(Boolean))
    ) {
      const [column, advice] =
        cells.length < names.length
          ? [cells.length + 1, "Remove a note or a total, or give a gap its delimiter"]
          : [names.length + 1, "Put quotes round a cell that holds the delimiter"];
      throw badFile(
        file,
        `line ${line}, column ${column}`,
        `the row has ${cells.length} cells, but the header ${names.length}. ${advice}`,
      );
    }
    const values = columns.map((column) =>
      column.type === "number" ? numberAt(cells[column.at], line, column) : cells[column.at],
    );
    if (count++ > 1 && TOTAL.test(cells[0] || cells[1]) && areSums(values, sums)) return undefined;
    const x: Record<string, Cell> = {};
    let y: Cell | undefined;
    for (let at = 0; at < columns.length; at++) {
      const value = values[at];
      if (typeof value === "number") sums[at] += value || 0;
      if (columns[at].name === label) y = value;
      else x[columns[at].name] = value;
    }
    return label === undefined ? x : { x, y };
  };
}

/** Files that were joined repeat their header. Names that are numbers may be data as well. */
const isHeader = (cells: readonly string[], names: readonly string[]): boolean =>
  names.every((name, at) => cells[at] === name) &&
  names.some((name) => marksFor(name).length === 0);

export async function* readCsv(files: readonly DataFile[], options: Reading): Chunks {
  let columns: readonly Column[] | undefined;
  for (const file of files) {
    let layout: Layout | undefined;
    let read!: ReturnType<typeof rowReader>;
    for await (const { records, delimiter } of recordsOf(file, options as CsvOptions)) {
      const isFirst = !layout;
      layout ??= layoutOf(file, records, delimiter, options, columns);
      read ??= rowReader(file, layout, options.label);
      const { names } = layout;
      columns = layout.columns;
      const isData = ({ cells }: CsvRecord): boolean => !isHeader(cells, names);
      yield (isFirst ? layout.rows : records).filter(isData).map(read).filter(Boolean);
    }
  }
}
