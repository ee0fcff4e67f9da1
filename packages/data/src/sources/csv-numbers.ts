/** Numbers as spreadsheets write them. */

export type Mark = "." | ",";

const GAPS = /^(|-|\?|na|n\/a|#n\/a|nan|null|none)$/i;
const WORDS = new Map([
  ["true", 1],
  ["false", 0],
  ["inf", Infinity],
  ["-inf", -Infinity],
  ["infinity", Infinity],
  ["-infinity", -Infinity],
]);

const patternFor = (mark: Mark, other: Mark): RegExp =>
  new RegExp(
    `^[+\\-−]?(?=[${mark}]?\\d)(\\d*|[1-9]\\d{0,2}([${other}'’ \u00a0\u202f])\\d{3}(\\2\\d{3})*)([${mark}]\\d*)?([eE][+-]?\\d+)?$`,
  );
const PATTERNS = { ".": patternFor(".", ","), ",": patternFor(",", ".") };
const PLAIN = /^-?\d+(\.\d+)?$/;

export const isGap = (cell: string): boolean => GAPS.test(cell);

/** NaN for a gap, and undefined for what is no number. */
export function numberIn(cell: string, mark: Mark): number | undefined {
  if (mark === "." && PLAIN.test(cell)) return Number(cell);
  const [, , separator] = PATTERNS[mark].exec(cell) ?? [undefined, undefined, null];
  if (separator === null) return isGap(cell) ? Number.NaN : WORDS.get(cell.toLowerCase());
  return Number(
    (separator ? cell.replaceAll(separator, "") : cell).replace(mark, ".").replace("−", "-"),
  );
}

/** The marks with which a cell is a number. Both, for "12" and for "1,234". */
export const marksFor = (cell: string): Mark[] =>
  ([".", ","] as const).filter((mark) => numberIn(cell, mark) !== undefined);

/** Whether it is another number with each mark, as "1,234" is. */
export const isAmbiguous = (cell: string): boolean =>
  marksFor(cell).length === 2 && /\d[.,]/.test(cell);

/** Digits that a number would not give back, as in the postcode 01234, or an id of 19 digits. */
export const isCode = (cell: string): boolean =>
  /^(0\d+|\d{16,})$/.test(cell) && String(Number(cell)) !== cell;
