import { op } from "../../dispatch/execute-op.ts";
import type { Implementations } from "../../dispatch/implementation.ts";
import { invalid } from "../../support/errors.ts";
import { integers } from "../elements.ts";
import { rawOf, rawsIn, strings, textOp } from "../text/bytes.ts";

interface Dialect {
  readonly field_delim: string;
  readonly use_quote_delim: boolean;
  readonly na_value: string;
  readonly select_cols: readonly number[];
}

function fieldsOf(record: string, delimiter: string, hasQuotes: boolean): string[] {
  const fields: string[] = [];
  for (let at = 0; record && at <= record.length; at++) {
    while (/[\r\n]/.test(record[at] ?? "")) at++;
    // A line's ending is not one more field.
    if (at === record.length && record[at - 1] !== delimiter) break;
    const start = at;
    if (hasQuotes && record[at] === '"') {
      do at = record.indexOf('"', at + 1) + 1;
      while (at > 0 && record[at] === '"');
      if (at === 0 || (record[at] ?? delimiter) !== delimiter)
        invalid(`field ${fields.length} must end at its closing quote.`);
      fields.push(record.slice(start + 1, at - 1).replaceAll('""', '"'));
    } else {
      while (at < record.length && record[at] !== delimiter) at++;
      const field = record.slice(start, at);
      if (/[\r\n]/.test(field) || (hasQuotes && field.includes('"')))
        invalid(`field ${fields.length} holds a quote or a line break, and is not quoted.`);
      fields.push(field);
    }
  }
  return fields;
}

const DecodeCSV = textOp<Dialect>(([records, ...defaults], { attrs }) => {
  const { use_quote_delim, select_cols } = attrs;
  const [delimiter, absent] = [attrs.field_delim, attrs.na_value].map(rawOf);
  if (delimiter.length !== 1) invalid("field_delim must be one byte.");
  const rows = rawsIn(records).map((record, row) => {
    const all = fieldsOf(record, delimiter, use_quote_delim);
    const fields = select_cols.length > 0 ? select_cols.flatMap((at) => all[at] ?? []) : all;
    if (fields.length === defaults.length) return fields;
    return invalid(`record ${row} has ${fields.length} fields, not ${defaults.length}.`);
  });
  return defaults.map((fallback, column) => {
    if (fallback.size > 1) invalid(`column ${column} has ${fallback.size} defaults.`);
    // Each row picks from the default, then the fields that are present.
    const present: string[] = [];
    const picks = rows.map(({ [column]: field }, row) => {
      if (field && field !== absent) return fallback.size + present.push(field) - 1;
      return fallback.size
        ? 0
        : invalid(`record ${row} lacks field ${column}, which has no default.`);
    });
    const { dtype } = fallback;
    const texts = strings(present);
    const values = dtype === "string" ? texts : op("StringToNumber", [texts], { out_type: dtype });
    const choices = op("ConcatV2", [[op("Reshape", [fallback, [-1]]), values], 0]);
    return op("GatherV2", [choices, integers(picks, "int32", records.shape), 0]);
  });
});

export const csvKernels: Implementations = { DecodeCSV };
