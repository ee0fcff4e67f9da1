/** Markdown tables, and their places in docs/performance.md. */
import { readFileSync, writeFileSync } from "node:fs";

export interface Section {
  /** Names its place in a page: between `<!-- NAME -->` and `<!-- end -->`. */
  readonly name: string;
  readonly title: string;
  readonly text: string;
  /** What a page gets in place of `text`, if that is too long for it. */
  readonly brief?: string | undefined;
}

export const figure = (value: number): string =>
  value >= 100 ? value.toFixed(0) : `${Number(value.toPrecision(3))}`;

/** Bold marks a missed target. */
export const marked = (text: string, isMet: boolean): string => (isMet ? text : `**${text}**`);

export function markdownTable(rows: readonly (readonly string[])[]): string {
  const widths = rows[0].map((_, column) => Math.max(3, ...rows.map((row) => row[column].length)));
  const line = (row: readonly string[]): string =>
    `| ${row.map((cell, column) => (column ? cell.padStart(widths[column]) : cell.padEnd(widths[column]))).join(" | ")} |`;
  const rule = widths.map((width, column) => "-".repeat(width - 1) + (column ? ":" : "-"));
  return [rows[0], rule, ...rows.slice(1)].map(line).join("\n");
}

/** A section for which the page has no place is left out. */
export function writeInto(path: string, { name, text, brief = text }: Section): void {
  const place = new RegExp(`(<!-- ${name} -->)[^]*?(<!-- end -->)`);
  // Without the padding, a change of one figure is a change of one line.
  const tight = brief.replace(/ {2,}/g, " ").replace(/-{4,}/g, "---");
  const fill = (_: string, start: string, end: string): string => `${start}\n${tight}\n\n${end}`;
  writeFileSync(path, readFileSync(path, "utf8").replace(place, fill));
}
