/** Lets ordinary code work on free sizes: it is run again, on plain numbers, for each new size. */
import { sameSize } from "./arithmetic.ts";
import { exampleOf, type FreeSize, isFree, type Sizing, sizeKey } from "./scope.ts";

const isBranch = (data: unknown): data is Record<string, unknown> =>
  typeof data === "object" && data !== null && !isFree(data) && !ArrayBuffer.isView(data);

function freeSizesIn(data: unknown, found: FreeSize[] = []): FreeSize[] {
  if (isFree(data)) found.push(data as FreeSize);
  else if (isBranch(data)) for (const key in data) freeSizesIn(data[key], found);
  return found;
}

/** A copy of plain data, with numbers in place of its free sizes. */
export function withSizes<Data>(data: Data, sizing: Sizing): Data {
  if (typeof data !== "object") return data;
  if (!isBranch(data)) return isFree(data) ? (sizing(data as never) as Data) : data;
  if (Array.isArray(data)) return data.map((item) => withSizes(item, sizing)) as Data;
  const copy: Record<string, unknown> = {};
  for (const key in data) copy[key] = withSizes(data[key], sizing);
  return copy as Data;
}

/** Equal for equal plain data. Like JSON, which is slower and would write NaN and both infinities alike. */
export function plainKey(data: unknown): string {
  if (typeof data === "string") return `${data.length}"${data}`;
  if (typeof data !== "object" || data === null || isFree(data)) return sizeKey(data as number);
  let key = "";
  if (Array.isArray(data)) for (const item of data) key += `${plainKey(item)},`;
  else for (const name in data) key += `${name}=${plainKey(data[name as never])};`;
  return `[${key}]`;
}

/** Layers repeat each other, so a function's results are kept for each scope and argument. */
const results = new WeakMap<object, WeakMap<object, Map<string, number[]>>>();

function resultsOf(scope: object, compute: object): Map<string, number[]> {
  const byFunction = results.get(scope) ?? new WeakMap();
  const byArgument = byFunction.get(compute) ?? new Map();
  results.set(scope, byFunction.set(compute, byArgument));
  return byArgument;
}

/**
 * `compute(data)`, for plain data that may hold free sizes. `compute` uses nothing else that is
 * free, and always gives as many numbers. They may be fractions, if no comparison reads them.
 */
export function deriveAll<Data>(data: Data, compute: (data: Data) => number[]): number[] {
  const operands = freeSizesIn(data);
  if (operands.length === 0) return compute(data);
  const { scope } = operands[0];
  const known = resultsOf(scope, compute);
  const key = plainKey(data);
  if (known.has(key)) return known.get(key) as number[];
  let last = { sizing: exampleOf, numbers: compute(withSizes(data, exampleOf)) };
  const numbersAt = (sizing: Sizing): number[] => {
    if (last.sizing !== sizing) last = { sizing, numbers: compute(withSizes(data, sizing)) };
    return last.numbers;
  };
  const sizes = last.numbers.map((example, index) =>
    scope.atom({
      example,
      operands: operands as unknown as number[],
      compute: (sizing) => numbersAt(sizing)[index],
    }),
  );
  known.set(key, sizes);
  return sizes;
}

/** `deriveAll`, for one number. */
export const derive = <Data>(data: Data, compute: (data: Data) => number): number =>
  deriveAll(data, (plain) => [compute(plain)])[0];

/** The example's value, on condition that the size has it. For one with few values, such as a count of slices. */
export function settle(size: number): number {
  sameSize(size, exampleOf(size));
  return exampleOf(size);
}

/** `test(data)`, whose outcome becomes a condition if the data holds free sizes. */
export const decide = <Data>(data: Data, test: (data: Data) => boolean): boolean =>
  settle(derive(data, (plain) => Number(test(plain)))) === 1;
