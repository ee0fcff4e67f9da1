/** From tensors or iterables to batches whose tensors are in the model's order. */
import {
  cast,
  type DType,
  dispose,
  randomUniform,
  Tensor,
  tensor,
  tidy,
  type Values,
} from "@tfn/core";
import {
  activeBackend,
  checkOptions,
  formatShape,
  invalid,
  isObject,
  isPlainObject,
  op,
  tensorsIn,
  whenReadable,
  withReadableBackend,
} from "@tfn/core/internal";
import { listNames } from "@tfn/models/internal";
import type { Batches } from "./types.ts";

/** Inputs, labels and sample weights. An entry is absent where none was given. */
export type Columns = (Tensor | undefined)[];
export type Data = [x: Columns, y: Columns, weights: Columns];
export type RawBatch = readonly [x: unknown, y?: unknown, weights?: unknown];

export interface Feed {
  /** The number of batches in a pass, if that is known. */
  readonly steps: number | undefined;
  /** One pass. Each batch is freed when the next is asked for. */
  pass(): AsyncGenerator<Data, void>;
}

export const isTensorList = (value: unknown): value is Tensor[] =>
  Array.isArray(value) && value.some((item) => item instanceof Tensor);

export function isBatches(value: unknown): value is Batches<unknown> {
  if (typeof value === "function") return true;
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return false;
  if (!Array.isArray(value)) return Symbol.asyncIterator in value || Symbol.iterator in value;
  return (
    value.length > 0 &&
    value.every(
      (item) =>
        isPlainObject(item) && ("x" in item || "xs" in item) && ("y" in item || "ys" in item),
    )
  );
}

export function partsOf(batch: unknown): RawBatch {
  if (Array.isArray(batch) && batch.length >= 2 && batch.length <= 3) return batch as never;
  if (isPlainObject(batch) && ("x" in batch || "xs" in batch)) {
    checkOptions("A batch", batch, { x: true, y: true, sampleWeight: true, xs: true, ys: true });
    return [batch.x ?? batch.xs, batch.y ?? batch.ys, batch.sampleWeight];
  }
  return invalid("A batch must be { x, y }, { x, y, sampleWeight }, or an array of those parts.");
}

/** Puts values in the order of `names`. Use inside `tidy`. */
export function columnsOf(
  what: string,
  given: unknown,
  names: readonly string[],
  dtypes: readonly (DType | undefined)[] = [],
): Columns {
  let values: unknown[];
  if (isPlainObject(given)) {
    const unknown = Object.keys(given).find((name) => !names.includes(name));
    if (unknown !== undefined)
      invalid(`${what} names "${unknown}", but the model has only ${listNames(names)}.`);
    values = names.map((name) => (Object.hasOwn(given, name) ? given[name] : undefined));
  } else values = isTensorList(given) ? given : [given];
  if (values.length !== names.length)
    invalid(`${what} needs a tensor for each of ${listNames(names)}, but has ${values.length}.`);
  return values.map((value, index) => {
    if (value == null) return undefined;
    const dtype = dtypes[index];
    const column = value instanceof Tensor ? value.share() : tensor(value as Values, null, dtype);
    if (column.rank === 0) invalid(`${what} needs a first axis of examples, but is a scalar.`);
    return column;
  });
}

/** Gives the inputs their dtypes. Done to each batch, so that a data set of bytes stays small. */
export const castColumns = (columns: Columns, dtypes: readonly DType[]): Columns =>
  columns.map((column, index) =>
    column && column.dtype !== dtypes[index] && !isObject(column.dtype) && !isObject(dtypes[index])
      ? cast(column, dtypes[index])
      : column,
  );

export function countExamples(data: Data): number {
  const [first] = data.flat().filter(Boolean) as Tensor[];
  if (!first) invalid("There are no inputs.");
  data.forEach((columns, part) => {
    const odd = columns.find((column) => column && column.shape[0] !== first.shape[0]);
    if (!odd) return;
    const what = ["Another input has", "The labels have", "The sample weights have"][part];
    invalid(
      `${what} ${odd.shape[0]} examples (shape ${formatShape(odd.shape)}), but the inputs have ${first.shape[0]} (shape ${formatShape(first.shape)}).`,
    );
  });
  return first.shape[0];
}

/** Draws from tfn's own stream, so that a seed or a checkpoint decides the order. */
function shuffle(order: Int32Array): void {
  using draws = withReadableBackend(() => randomUniform([order.length], 0, 1, "float64"));
  const units = draws.host<Float64Array>();
  for (let last = order.length - 1; last > 0; last--) {
    const other = Math.floor(units[last] * (last + 1));
    [order[last], order[other]] = [order[other], order[last]];
  }
}

/** Batches of the examples from `start` up to `end`. `data` is borrowed. */
export function sliceFeed(
  data: Data,
  [start, end]: readonly [number, number],
  batchSize: number,
  isShuffled = false,
): Feed {
  return {
    steps: Math.ceil((end - start) / batchSize),
    async *pass() {
      const order = Int32Array.from({ length: end - start }, (_, index) => start + index);
      if (isShuffled) shuffle(order);
      // A gather would copy the data, and be planned for each new size.
      else if (order.length <= batchSize && order.length === countExamples(data)) {
        if (order.length > 0) yield data;
        return;
      }
      for (let offset = 0; offset < order.length; offset += batchSize) {
        const batch = tidy(() => {
          const indices = tensor(order.subarray(offset, offset + batchSize));
          const take = (column: Tensor | undefined) =>
            column && op("GatherV2", [column, indices, 0]);
          return data.map((columns) => columns.map(take)) as Data;
        });
        try {
          yield batch;
        } finally {
          dispose(batch);
        }
      }
    },
  };
}

/** `toRead` picks the part of a batch whose values `convert` looks at. */
export function iterableFeed(
  batches: Batches<unknown>,
  convert: (batch: unknown) => Data,
  toRead: (batch: unknown) => unknown = () => undefined,
): Feed {
  return {
    steps: Array.isArray(batches) ? batches.length : undefined,
    async *pass() {
      const items = typeof batches === "function" ? await batches() : batches;
      if (!(Symbol.asyncIterator in Object(items) || Symbol.iterator in Object(items)))
        invalid("A function that gives batches must return an iterable, such as a generator.");
      for await (const item of items) {
        if (activeBackend().beside) await whenReadable(tensorsIn(toRead(item)));
        const batch = tidy(() => convert(item));
        try {
          if (countExamples(batch) > 0) yield batch;
        } finally {
          dispose(batch);
        }
      }
    },
  };
}

/** Takes a number of batches at a time from a feed, and starts it again when it ends. */
export class Cursor {
  private readonly feed: Feed;
  private current: AsyncGenerator<Data, void> | undefined;

  constructor(feed: Feed) {
    this.feed = feed;
  }

  /** Without `count`, one whole pass. It gives fewer only if the feed cannot start again. A pass that resumes may have nothing left. */
  async *take(count: number | undefined, isResuming = false): AsyncGenerator<Data, void> {
    for (let taken = 0; taken !== count; ) {
      const isFresh = !this.current && !isResuming;
      isResuming = false;
      this.current ??= this.feed.pass();
      const next = await this.current.next();
      if (next.done) {
        this.current = undefined;
        if (isFresh || count === undefined) return;
      } else {
        taken++;
        yield next.value;
      }
    }
  }

  async close(): Promise<void> {
    await this.current?.return();
  }
}
