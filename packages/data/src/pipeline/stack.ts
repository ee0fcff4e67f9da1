/** Joins elements into a batch: each of their parts becomes one tensor, with a new first axis. */
import {
  type DType,
  type Scalar,
  Tensor,
  type TypedArray,
  tensor,
  tidy,
  type Values,
} from "@tfn/core";
import {
  encodeText,
  formatShape,
  fromHost,
  type HostTensor,
  hostTensor,
  invalid,
  isComplex,
  isPlainObject,
  sameShape,
  sizeOf,
  toHost,
  zeroedArray,
} from "@tfn/core/internal";

export interface Padding {
  /** One for all parts, or by their keys. */
  readonly value: unknown;
  /** The first axis is padded to a multiple of this. */
  readonly multiple: number;
}

const isScalar = (value: unknown): value is Scalar =>
  typeof value !== "object" && value !== undefined;
const depthOf = (value: unknown): number =>
  Array.isArray(value) ? 1 + depthOf(value[0] ?? 0) : ArrayBuffer.isView(value) ? 1 : 0;
const leafOf = (value: unknown): unknown =>
  Array.isArray(value) ? leafOf(value[0] ?? 0) : ArrayBuffer.isView(value) ? 0 : value;

/** An array is one tensor's values, unless it mixes kinds, as `[features, label]` does. */
function isTuple(value: unknown): value is unknown[] {
  if (!Array.isArray(value) || value.length === 0) return false;
  const [first] = value;
  const differs = (item: unknown): boolean =>
    depthOf(item) !== depthOf(first) ||
    typeof leafOf(item) !== typeof leafOf(first) ||
    ((item as []).length !== first.length && depthOf(item) > 0);
  return !isScalar(leafOf(first)) || (value.length <= 3 && value.some(differs));
}

/** Applies `join` to the list of each part's values, and keeps the elements' form. */
export function byPart(
  elements: readonly unknown[],
  join: (values: unknown[], path: readonly string[]) => unknown,
  path: readonly string[] = [],
): unknown {
  const [first] = elements;
  if (!isPlainObject(first) && !isTuple(first)) return join([...elements], path);
  const keys = Object.keys(first);
  const odd = elements.find((element) => Object.keys(Object(element)).length !== keys.length);
  if (odd !== undefined)
    invalid(
      `${nameOf(path)} has { ${keys.join(", ")} } in one element, and { ${Object.keys(Object(odd)).join(", ")} } in another.`,
    );
  const parts = keys.map((key) =>
    byPart(
      elements.map((element) => (element as Record<string, unknown>)?.[key]),
      join,
      [...path, key],
    ),
  );
  return Array.isArray(first) ? parts : Object.fromEntries(keys.map((key, at) => [key, parts[at]]));
}

const nameOf = (path: readonly string[]): string =>
  path.length > 0 ? `"${path.join(".")}"` : "the batch";

/** Numbers are float32, unless that would change a whole number, such as an id. */
const dtypeFor = (numbers: ArrayLike<number>): DType =>
  Array.prototype.some.call(
    numbers,
    (value) => Math.fround(value) !== value && Number.isSafeInteger(value),
  )
    ? "float64"
    : "float32";

function hostOf(value: unknown): HostTensor {
  if (value instanceof Tensor) return toHost(value);
  const isNumbers =
    !ArrayBuffer.isView(value) &&
    typeof leafOf(value) === "number" &&
    !ArrayBuffer.isView((value as unknown[])[0]);
  return hostTensor(value as Values, undefined, isNumbers ? "float64" : undefined);
}

/** Copies `part` into the corner of a larger array, row by row. `width` is the entries in an element. */
function place(
  part: HostTensor,
  target: TypedArray | Uint8Array[],
  offset: number,
  shape: readonly number[],
  width: number,
): void {
  const source = part.data as Float32Array;
  const copy = (axis: number, from: number, to: number): void => {
    const [inner, outer] = [part.shape, shape].map(
      (sizes) => width * sizeOf(sizes.slice(axis + 1)),
    );
    const length = (part.shape[axis] ?? 1) * inner;
    if (inner !== outer)
      for (let row = 0; row < part.shape[axis]; row++)
        copy(axis + 1, from + row * inner, to + row * outer);
    else if (Array.isArray(target))
      for (let at = 0; at < length; at++) target[to + at] = source[from + at] as never;
    else (target as Float32Array).set(source.subarray(from, from + length), to);
  };
  copy(0, 0, offset);
}

function fillingFor({ value }: Padding, path: readonly string[]): Scalar | undefined {
  let filling = value;
  for (const key of path)
    if (typeof filling === "object") filling = (filling as Record<string, unknown>)?.[key];
  return filling as Scalar | undefined;
}

function joinParts(
  values: readonly unknown[],
  path: readonly string[],
  padding: Padding | undefined,
): Tensor {
  const parts = values.map(hostOf);
  const first = parts.find(({ data }) => data.length > 0) ?? parts[0];
  const { dtype } = first;
  const odd = parts.find(
    (part) =>
      (part.dtype !== dtype && part.data.length > 0) ||
      (padding ? part.shape.length !== first.shape.length : !sameShape(part.shape, first.shape)),
  );
  if (odd) {
    const advice = padding || odd.dtype !== dtype ? "" : " Give them one size, or use paddedBatch.";
    const describe = (part: HostTensor): string =>
      odd.dtype === dtype ? formatShape(part.shape) : part.dtype;
    invalid(`one is ${describe(first)}, and another ${describe(odd)}.${advice}`);
  }
  const sizes = first.shape.map((_, axis) =>
    parts.reduce((most, { shape }) => Math.max(most, shape[axis]), 0),
  );
  if (padding && sizes.length > 0)
    sizes[0] = padding.multiple * Math.ceil(sizes[0] / padding.multiple);
  const shape = [parts.length, ...sizes];
  const filling = padding && fillingFor(padding, path);
  const data =
    dtype === "string"
      ? new Array(sizeOf(shape)).fill(encodeText(typeof filling === "string" ? filling : ""))
      : zeroedArray(dtype, shape);
  if (filling && typeof filling !== "string" && dtype !== "string")
    data.fill(hostTensor(filling, undefined, dtype).data[0] as never);
  const width = isComplex(dtype) ? 2 : 1;
  for (const [at, part] of parts.entries())
    if (part.data.length > 0) place(part, data, at * width * sizeOf(sizes), sizes, width);
  const isPlain =
    dtype === "float64" && !(values[0] instanceof Tensor) && !ArrayBuffer.isView(values[0]);
  return isPlain
    ? tensor(data as Float64Array, shape, dtypeFor(data as Float64Array))
    : fromHost({ dtype, shape, data });
}

function join(values: unknown[], path: readonly string[], padding: Padding | undefined): Tensor {
  try {
    // JSON has no NaN, so null is its gap.
    const gap = values.some((value) => typeof value === "string") ? "" : Number.NaN;
    const filled = values.map((value) => (value === null ? gap : value));
    if (filled.includes(undefined)) invalid("one of them lacks it.");
    if (!filled.every(isScalar)) return joinParts(filled, path, padding);
    return tensor(
      filled,
      null,
      typeof filled[0] === "number" ? dtypeFor(filled as number[]) : undefined,
    );
  } catch (error) {
    return invalid(
      `The elements do not make a batch, in ${nameOf(path)}: ${(error as Error).message}`,
    );
  }
}

/** The elements are borrowed, and their tensors must be readable. */
export const stack = (elements: readonly unknown[], padding?: Padding): unknown =>
  tidy(() => byPart(elements, (values, path) => join(values, path, padding)));
