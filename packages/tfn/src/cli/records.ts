/** Rows as a model's inputs: a CSV file's, an array of records, or TF Serving's instances. */

import { didYouMean, invalid, sizeOf } from "@tfn/core/internal";
import { filesOf, readCsv } from "@tfn/data/internal";
import { listNames, type Signature, soleInputOf, type TensorInfo } from "@tfn/models/internal";
import { isRecord } from "./json.ts";

type Infos = Signature["inputs"];
type Row = Record<string, unknown>;

/** An input's name is a column's, with or without TensorFlow's ":0". */
const columnFor = (name: string, names: readonly string[]): string | undefined =>
  [name, name.replace(/:0$/, "")].find((each) => names.includes(each));

/** Columns that are named after inputs get those inputs' types, so that "007" can be text. */
export async function rowsOfCsv(bytes: Uint8Array, name: string, infos: Infos): Promise<Row[]> {
  const files = filesOf(new File([bytes as Uint8Array<ArrayBuffer>], name));
  async function read(columns?: Record<string, "number" | "string">): Promise<Row[]> {
    const rows: unknown[][] = [];
    for await (const chunk of readCsv(files, { header: "optional", columns })) rows.push(chunk);
    return rows.flat() as Row[];
  }
  const required = Object.entries(infos).filter(([, { optional }]) => !optional);
  const types = required.map(
    ([key, { dtype }]) =>
      [key.replace(/:0$/, ""), dtype === "string" ? "string" : "number"] as const,
  );
  if (required.length > 1) return read(Object.fromEntries(types));
  // One input may have its own column, or take them all.
  return read(Object.fromEntries(types)).catch((error) =>
    /there is no column/.test(error.message) ? read() : Promise.reject(error),
  );
}

/** A row's single values fill the input's other axes. Anything else has its shape already. */
function shaped(
  values: readonly unknown[],
  width: number,
  { shape }: TensorInfo,
  what: string,
): unknown {
  const rows = values.length / width;
  if (!values.every((value) => typeof value !== "object") || !shape)
    return width === 1 ? values : { shape: [rows, width], values };
  const inner = shape.slice(1);
  const each = sizeOf(inner.map(Math.abs));
  const free = inner.lastIndexOf(-1);
  if (width === each) return { shape: [rows, ...inner.map(Math.abs)], values };
  if (free >= 0 && width % each === 0)
    return { shape: [rows, ...inner.map(Math.abs).with(free, width / each)], values };
  if (rows === 1 && shape.length === 1) return values;
  return invalid(`${what} takes ${each} values for each row, but a row has ${width}.`);
}

/** Gives what `tensorFromJson` takes, by input. With `only`, or for a model's one input, a row's values go in order. */
export function inputsOfRows(rows: readonly Row[], infos: Infos, only: string | undefined): Row {
  if (rows.length === 0) invalid("it has no rows.");
  const names = Object.keys(rows[0]);
  const cellsOf = (columns: readonly string[], { dtype }: TensorInfo): unknown[] =>
    rows.flatMap((row, at) => {
      if (
        !isRecord(row) ||
        Object.keys(row).length !== names.length ||
        !columns.every((column) => Object.hasOwn(row, column))
      )
        invalid(`row ${at + 1} does not have the keys of the first, ${listNames(names)}.`);
      return columns.map((column) => row[column] ?? (dtype === "string" ? "" : Number.NaN));
    });
  const inputOf = (name: string, columns: readonly string[]): [string, unknown] => [
    name,
    shaped(cellsOf(columns, infos[name]), columns.length, infos[name], `Input "${name}"`),
  ];
  const wanted = only === undefined ? Object.keys(infos) : [only];
  const named = wanted.filter((name) => columnFor(name, names));
  const sole = only ?? soleInputOf(infos);
  if (named.length === 0 && sole !== undefined) return Object.fromEntries([inputOf(sole, names)]);
  const missing = wanted.find((name) => !named.includes(name) && !infos[name].optional);
  if (missing !== undefined)
    invalid(
      `it has nothing for the input "${missing}".${didYouMean(missing, names)} It has ${listNames(names)}.`,
    );
  return Object.fromEntries(named.map((name) => inputOf(name, [columnFor(name, names) as string])));
}

/** TF Serving writes bytes as { b64 }. */
function withBytes(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withBytes);
  if (!isRecord(value)) return value;
  if (typeof value.b64 === "string") return Buffer.from(value.b64, "base64");
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withBytes(item)]));
}

/** What a request to TF Serving holds, and any other JSON as it is. */
export function unwrapRequest(json: unknown, infos: Infos, signature: string): unknown {
  const key = ["instances", "inputs"].find(
    (each) => isRecord(json) && each in json && !Object.hasOwn(infos, each),
  );
  if (!key) return json;
  const { [key]: body, signature_name: asked, ...rest } = json as Row;
  if (Object.keys(rest).length > 0)
    invalid(`beside "${key}" it has ${listNames(Object.keys(rest))}, which a request does not.`);
  if (asked && asked !== signature)
    invalid(
      `it is for the signature "${asked}", not "${signature}". Choose that with --signature.`,
    );
  return withBytes(body);
}
