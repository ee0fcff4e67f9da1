import type { TextOptions } from "./lines.ts";

/** A missing number is NaN, and a missing string "". */
export type Cell = number | string;

/** One row of a table, by column name. */
export type Row = Record<string, Cell>;

export type ColumnType = "number" | "string";

/** What is to be read of a table, and whatever the file itself leaves in doubt. */
export interface CsvOptions extends TextOptions {
  /** The columns to keep: their names, or their types by name. By default all that have a name. */
  readonly columns?: readonly string[] | Readonly<Record<string, ColumnType>> | undefined;
  /** The column that becomes `y`. The others become `x`. */
  readonly label?: string | undefined;
  /** The names, for a file that has no header; false to number its columns from "0"; true for a header of numbers. */
  readonly header?: boolean | readonly string[] | undefined;
  /** Lines to pass over before the header. A title is usually found without it. */
  readonly skipLines?: number | undefined;
  /** By default one of `,`, `;`, `|` and the tab. */
  readonly delimiter?: string | undefined;
  /** The other mark may then stand between thousands. */
  readonly decimal?: "." | "," | undefined;
}
