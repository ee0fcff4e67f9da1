/** Numbers as people type them, or paste them from Python or a spreadsheet. */
import type { PartialShape } from "tfn";
import { parseJson } from "../../../packages/tfn/src/cli/json.ts";

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const WORDS = new Map<string, number | boolean>([
  ["nan", Number.NaN],
  ["true", true],
  ["false", false],
  ...["inf", "infinity"].flatMap((word): [string, number][] => [
    [word, Infinity],
    [`+${word}`, Infinity],
    [`-${word}`, -Infinity],
  ]),
]);
/** What NumPy, TensorFlow and PyTorch print round the brackets. */
const WRAPPED = /^[\w.]+\(\s*(\[.*\])[^\]]*\)$/s;

function numberOf(token: string): unknown {
  if (token === "...")
    throw new Error('"..." stands for numbers that were left out. Paste them all.');
  // As text, a long integer stays exact.
  if (/^-?\d{16,}$/.test(token)) return token;
  const value = NUMBER.test(token) ? Number(token) : WORDS.get(token.toLowerCase());
  if (value === undefined) throw new Error(`"${token.slice(0, 20)}" is not a number.`);
  return value;
}

function nest(text: string): unknown[] {
  const open: unknown[][] = [[]];
  for (const token of text.match(/[[\]()]|[^\s,;[\]()]+/g) ?? []) {
    if (token === "[" || token === "(") open.unshift([]);
    else if (token !== "]" && token !== ")") open[0].push(numberOf(token));
    else if (open.length > 1) open[1].push(open.shift());
    else throw new Error("it closes a bracket that was not opened.");
  }
  if (open.length > 1) throw new Error("a bracket is not closed.");
  const [items] = open;
  return items.length === 1 && Array.isArray(items[0]) ? items[0] : items;
}

/** The last free axis takes up the values, and any others have size 1. */
function shapeFor(count: number, shape: PartialShape): number[] {
  if (!shape) return [count];
  const sizes = shape.map(Math.abs);
  const [each, free] = [sizes.reduce((a, b) => a * b, 1), shape.lastIndexOf(-1)];
  if (count === each) return sizes;
  if (free >= 0 && count % each === 0) return sizes.with(free, count / each);
  const several = free >= 0 ? `, or a multiple of ${each}` : "";
  throw new Error(
    `it has ${count} ${count === 1 ? "number" : "numbers"}, but needs ${each}${several}.`,
  );
}

const depthOf = (value: unknown): number => (Array.isArray(value) ? 1 + depthOf(value[0]) : 0);

/** Gives what `tensorFromJson` takes. A flat list gets the input's shape, and one example a batch. */
export function parseNumbers(given: string, shape: PartialShape): unknown {
  const text = given.trim().replaceAll("−", "-");
  if (text.startsWith("{")) return parseJson(text);
  if (/[;\t]/.test(text) && /\d,\d/.test(text))
    throw new Error("write decimals with a point, as in 1.5, since commas come between numbers.");
  const values = nest(WRAPPED.exec(text)?.[1] ?? text);
  if (values.flat(Infinity).length === 0)
    throw new Error("it is empty. Write numbers such as 1, 2, 3.");
  const depth = depthOf(values);
  if (depth === 1) return { shape: shapeFor(values.length, shape), values };
  return depth + 1 === shape?.length ? [values] : values;
}
