import { checkOptions, checkType, invalid, isPlainObject, refuseName } from "@tfn/core/internal";
import { checkCount, Dataset, READ_AHEAD } from "../pipeline/dataset.ts";
import type { Cell, CsvOptions, Row } from "./csv-options.ts";
import { checkEncoding, type FileSource, filesOf } from "./files.ts";

export type { Cell, CsvOptions, Row };

type Types = NonNullable<CsvOptions["columns"]>;

type RowOf<Columns> = Columns extends readonly (infer Name extends string)[]
  ? Record<Name, Cell>
  : Columns extends object
    ? { -readonly [Name in keyof Columns]: Columns[Name] extends "number" ? number : string }
    : Row;

type Labelled<Cells, Label> = Label extends string
  ? { x: Omit<Cells, Label>; y: Label extends keyof Cells ? Cells[Label] : Cell }
  : Cells;

function checkCsvOptions(options: CsvOptions): void {
  const known = {
    columns: true,
    label: true,
    header: true,
    skipLines: true,
    delimiter: true,
    decimal: true,
    encoding: true,
  };
  const { columns, label, header, skipLines, delimiter, decimal, encoding } = checkOptions(
    "csv",
    options,
    known,
  );
  checkEncoding(encoding);
  if (isPlainObject(columns)) {
    for (const type of Object.values(columns))
      if (type !== "number" && type !== "string")
        refuseName("column type", type, ["number", "string"]);
  } else if (columns !== undefined) checkType("columns", columns, "array");
  if (label !== undefined) checkType("label", label, "string");
  if (header !== undefined && typeof header !== "boolean") checkType("header", header, "array");
  if (skipLines !== undefined) checkCount("skipLines", skipLines, 0);
  if (delimiter !== undefined && !/^[^"\r\n]+$/.test(delimiter))
    invalid(`${JSON.stringify(delimiter)} cannot be a delimiter.`);
  if (decimal !== undefined && decimal !== "." && decimal !== ",")
    refuseName("decimal mark", decimal, [".", ","]);
}

/**
 * The rows of a table, by column name, or with `label` as `{ x, y }`. The delimiter, the decimal mark, the
 * header and each column's type are found from the first rows. A missing number is NaN.
 */
export function csv<
  const Columns extends Types | undefined = undefined,
  const Label extends string | undefined = undefined,
>(
  source: FileSource,
  options: Omit<CsvOptions, "columns" | "label"> & {
    readonly columns?: Columns;
    readonly label?: Label;
  } = {},
): Dataset<Labelled<RowOf<Columns>, Label>> {
  checkCsvOptions(options);
  const files = filesOf(source);
  return new Dataset(async function* () {
    const { readCsv } = await import("./csv-rows.ts");
    yield* readCsv(files, options);
  }, READ_AHEAD);
}
