/** Sources in the program itself. */
import { Tensor, type TypedArray } from "@tfn/core";
import {
  checkType,
  fromHost,
  type HostTensor,
  invalid,
  isPlainObject,
  nextTensorId,
  tensorsIn,
  toHostAsync,
} from "@tfn/core/internal";
import { Dataset } from "../pipeline/dataset.ts";
import { type Chunks, holdsTensors, shared } from "../pipeline/elements.ts";

const CHUNK_LENGTH = 256;

async function* numbered(count: number, elementAt: (index: number) => unknown): Chunks {
  for (let start = 0; start < count; start += CHUNK_LENGTH)
    yield Array.from({ length: Math.min(CHUNK_LENGTH, count - start) }, (_, at) =>
      elementAt(start + at),
    );
}

/**
 * The items of an array. Tensors in them stay yours.
 *
 * @example
 * const batches = tfn.data.array([{ x: [1, 2], y: 0 }, { x: [3, 4], y: 1 }]).batch(2);
 */
export function array<Element>(items: ArrayLike<Element>): Dataset<Element> {
  if (!ArrayBuffer.isView(items)) checkType("array's argument", items, "array");
  return new Dataset(() => numbered(items.length, (index) => shared(items[index])));
}

/** One example of such columns. */
export type Sliced<Columns> = Columns extends Tensor
  ? Columns
  : Columns extends ArrayLike<infer Item>
    ? Item
    : { [Key in keyof Columns]: Sliced<Columns[Key]> };

type Slicer = (index: number) => unknown;

async function slicerOf(columns: unknown, lengths: Set<number>): Promise<Slicer> {
  if (isPlainObject(columns)) {
    const parts = await Promise.all(
      Object.values(columns).map((column) => slicerOf(column, lengths)),
    );
    return (index) =>
      Object.fromEntries(Object.keys(columns).map((key, at) => [key, parts[at](index)]));
  }
  const length =
    columns instanceof Tensor ? columns.shape[0] : (columns as ArrayLike<unknown>)?.length;
  if (length === undefined || typeof columns === "string")
    invalid("slices takes tensors or arrays, with a first axis of examples.");
  lengths.add(length);
  if (!(columns instanceof Tensor))
    return (index) => shared((columns as ArrayLike<unknown>)[index]);
  const { dtype, shape, data } = await toHostAsync(columns);
  const step = data.length / length;
  return (index) =>
    fromHost({
      dtype,
      shape: shape.slice(1),
      data: (data as TypedArray).slice(index * step, (index + 1) * step),
    } as HostTensor);
}

/**
 * The examples along the first axis of a tensor or an array, or of several by name. Tensors stay yours.
 *
 * @example
 * const examples = tfn.data.slices({ x: [[1, 2], [3, 4]], y: [0, 1] });
 */
export function slices<Columns>(columns: Columns): Dataset<Sliced<Columns>> {
  return new Dataset(async function* () {
    const lengths = new Set<number>();
    const slicer = await slicerOf(columns, lengths);
    if (lengths.size !== 1)
      invalid(
        `The columns of slices must have one length, but have ${[...lengths].join(" and ") || "none"}.`,
      );
    yield* numbered([...lengths][0], slicer);
  });
}

/**
 * What a generator yields. The function is called anew for each pass. A tensor that it makes and yields
 * is freed for you, once it has yielded others or has ended.
 *
 * @example
 * const numbers = tfn.data.generator(function* () { yield 1; });
 */
export function generator<Element>(
  start: () => Iterable<Element> | AsyncIterable<Element>,
): Dataset<Element> {
  if (typeof start !== "function")
    invalid(
      "generator takes the generator function, which is called for each pass, and not its result.",
    );
  return new Dataset(async function* () {
    const firstId = nextTensorId();
    let latest: Tensor[] = [];
    try {
      for await (const item of start()) {
        const fresh = holdsTensors(item) ? tensorsIn(item).filter(({ id }) => id >= firstId) : [];
        for (const tensor of latest) if (!fresh.includes(tensor)) tensor.dispose();
        latest = fresh;
        yield [shared(item)];
      }
    } finally {
      for (const tensor of latest) tensor.dispose();
    }
  });
}
