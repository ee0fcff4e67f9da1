/** The steps of a pipeline. Each frees what it holds however it ends. */
import { type Tensor, tidy } from "@tfn/core";
import {
  breatheIfDue,
  fromHost,
  type HostTensor,
  invalid,
  mapTensors,
  tensorsIn,
  toHost,
  whenReadable,
} from "@tfn/core/internal";
import { type Chunks, call, drop, holdsTensors, isPending, made, Pending } from "./elements.ts";
import { below, derive, shuffleInPlace } from "./random.ts";
import { byPart, type Padding, stack } from "./stack.ts";

/** Of elements that are being made at once, or that hold tensors and wait in one chunk. */
const MOST_AT_ONCE = 16;
const MOST_IN_CHUNK = 256;

/** Gives the elements in pieces of at most `size`, and frees those that are never asked for. */
export async function* inPieces(
  chunks: AsyncIterable<unknown[]> | Iterable<unknown[]>,
  size = MOST_IN_CHUNK,
): Chunks {
  for await (const chunk of chunks) {
    let start = 0;
    try {
      while (start < chunk.length) {
        start += size;
        yield chunk.slice(start - size, start);
      }
    } finally {
      chunk.slice(start).forEach(drop);
    }
  }
}

/** With no element pending. */
export async function* complete(chunks: Chunks): Chunks {
  for await (const chunk of chunks) {
    if (!chunk.some(isPending)) yield chunk;
    else for await (const piece of inPieces([chunk], MOST_AT_ONCE)) yield await made(piece);
  }
}

type Code = (element: never, index: number) => unknown;

/** `finish` gets each element with what `code` made of it, and takes both over. */
async function* calling(
  chunks: Chunks,
  code: Code,
  seed: number,
  finish: (element: unknown, result: unknown) => unknown,
): Chunks {
  let count = 0;
  function run(element: unknown, index: number): unknown {
    const fail = (error: unknown): never => {
      drop(element);
      throw error;
    };
    try {
      const result = call(code, element, index, derive(seed, index));
      return result instanceof Promise
        ? result.then((value) => finish(element, value), fail)
        : finish(element, result);
    } catch (error) {
      return fail(error);
    }
  }
  for await (const chunk of chunks) {
    let results: unknown[] = [];
    let [next, heavy] = [0, 0];
    try {
      while (next < chunk.length) {
        const [element, index] = [chunk[next++], count++];
        const result = isPending(element)
          ? new Pending(async () => run(await element.make(), index), [element])
          : run(element, index);
        results.push(result);
        if (result instanceof Promise || holdsTensors(result)) heavy++;
        if (heavy < MOST_AT_ONCE && next < chunk.length) continue;
        const ready = results;
        [results, heavy] = [[], 0];
        yield await settled(ready);
        await breatheIfDue();
      }
    } finally {
      chunk.slice(next).forEach(drop);
      for (const result of results) drop(await Promise.resolve(result).catch(() => {}));
    }
  }
}

/** Waits for the promises among the results, but leaves pending elements as they are. */
async function settled(results: unknown[]): Promise<unknown[]> {
  if (!results.some((result) => result instanceof Promise)) return results;
  return made(results.map((result) => new Pending(async () => result, [result])));
}

export const mapped = (chunks: Chunks, code: Code, seed: number): Chunks =>
  calling(chunks, code, seed, (element, result) => {
    drop(element);
    return result === undefined ? invalid("map's function returned nothing.") : result;
  });

const REJECTED = Symbol();

export async function* filtered(chunks: Chunks, code: Code, seed: number): Chunks {
  const judged = calling(complete(chunks), code, seed, (element, verdict) => {
    if (holdsTensors(verdict)) {
      drop(verdict);
      invalid(
        "filter's function must return true or false, not a tensor. Read it with `await array()`.",
      );
    }
    if (!verdict) drop(element);
    return verdict ? element : REJECTED;
  });
  for await (const chunk of judged) yield chunk.filter((element) => element !== REJECTED);
}

/** Keeps elements by their numbers, from 0, without making the others. It ends at `end`. */
export async function* chosen(
  chunks: Chunks,
  isKept: (index: number) => boolean,
  end = Infinity,
): Chunks {
  let count = 0;
  if (end === 0) return;
  for await (const chunk of chunks) {
    yield chunk.filter((element) => {
      const keeps = count < end && isKept(count);
      count++;
      if (!keeps) drop(element);
      return keeps;
    });
    if (count >= end) return;
  }
}

export async function* shuffled(chunks: Chunks, size: number, seed: number): Chunks {
  const buffer: unknown[] = [];
  let draws = 0;
  try {
    for await (const chunk of chunks) {
      const leaving: unknown[] = [];
      for (const element of chunk) {
        if (buffer.length < size) buffer.push(element);
        else {
          const at = below(size, seed, draws++);
          leaving.push(buffer[at]);
          buffer[at] = element;
        }
      }
      if (leaving.length > 0) yield leaving;
      else await breatheIfDue();
    }
    yield* inPieces([shuffleInPlace(buffer.splice(0), seed + 1)]);
  } finally {
    buffer.forEach(drop);
  }
}

export async function* batched(
  chunks: Chunks,
  size: number,
  dropsRest: boolean,
  padding?: Padding,
): Chunks {
  const batchOf = (parts: unknown[]): Pending =>
    new Pending(async () => {
      const elements = parts.some(isPending) ? await made(parts) : parts;
      try {
        if (holdsTensors(elements[0])) await whenReadable(tensorsIn(elements));
        return stack(elements, padding);
      } finally {
        elements.forEach(drop);
      }
    }, parts);
  const waiting: unknown[] = [];
  try {
    for await (const chunk of chunks) {
      for (const element of chunk) waiting.push(element);
      while (waiting.length >= size) yield [batchOf(waiting.splice(0, size))];
    }
    if (waiting.length > 0 && !dropsRest) yield [batchOf(waiting.splice(0))];
  } finally {
    waiting.forEach(drop);
  }
}

export async function* windowed(
  chunks: Chunks,
  size: number,
  shift: number,
  stride: number,
): Chunks {
  const span = (size - 1) * stride + 1;
  const recent: unknown[] = [];
  const column = (values: unknown[]): unknown => (holdsTensors(values[0]) ? stack(values) : values);
  let toSkip = 0;
  try {
    for await (const chunk of inPieces(complete(chunks), MOST_AT_ONCE)) {
      const skipped = chunk.splice(0, toSkip);
      toSkip -= skipped.length;
      skipped.forEach(drop);
      recent.push(...chunk);
      if (holdsTensors(chunk[0])) await whenReadable(tensorsIn(chunk));
      while (recent.length >= span) {
        const window = tidy(() =>
          byPart(
            Array.from({ length: size }, (_, at) => recent[at * stride]),
            column,
          ),
        );
        toSkip = Math.max(0, shift - recent.length);
        recent.splice(0, shift).forEach(drop);
        yield [window];
      }
    }
  } finally {
    recent.forEach(drop);
  }
}

/** Keeps a first whole pass. Tensors are kept as plain arrays, which need no freeing. */
export function caching(open: () => Chunks): () => Chunks {
  let kept: (() => unknown)[] | undefined;
  function recipeOf(element: unknown): () => unknown {
    if (!holdsTensors(element)) return () => element;
    const values: HostTensor[] = tensorsIn(element).map(toHost);
    return () => {
      let next = 0;
      // The element's own tensors are disposed by now, and only mark the places.
      return mapTensors(element, (_: Tensor) => fromHost(values[next++]));
    };
  }
  return async function* () {
    if (kept) {
      for (let start = 0; start < kept.length; start += MOST_IN_CHUNK)
        yield kept.slice(start, start + MOST_IN_CHUNK).map((recipe) => recipe());
      return;
    }
    const recipes: (() => unknown)[] = [];
    for await (const chunk of complete(open())) {
      if (holdsTensors(chunk[0])) await whenReadable(tensorsIn(chunk));
      recipes.push(...chunk.map(recipeOf));
      yield chunk;
    }
    kept = recipes;
  };
}

/** Keeps `count` chunks coming while the consumer works. */
export async function* prefetched(source: Chunks, count: number): Chunks {
  const chunks = (async function* (): Chunks {
    for await (const chunk of source)
      yield* inPieces([chunk], chunk.some(isPending) ? MOST_AT_ONCE : MOST_IN_CHUNK);
  })();
  const fetchOne = (): Promise<unknown[] | undefined> => {
    const fetching = chunks
      .next()
      .then(({ value }) => (value?.some(isPending) ? made(value) : value) ?? undefined);
    // Its failure is thrown when its turn comes.
    fetching.catch(() => {});
    return fetching;
  };
  const coming = Array.from({ length: count }, fetchOne);
  try {
    for (let chunk = await coming.shift(); chunk; chunk = await coming.shift()) {
      coming.push(fetchOne());
      yield chunk;
    }
  } finally {
    for (const fetching of coming) (await fetching.catch(() => {}))?.forEach(drop);
    await chunks.return();
  }
}
