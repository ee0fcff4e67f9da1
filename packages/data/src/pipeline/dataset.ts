import { getRandomState, type Scalar, type Tensor, type TypedArray } from "@tfn/core";
import { checkOptions, checkType, invalid } from "@tfn/core/internal";
import { type Chunks, drop, type Pass, shared } from "./elements.ts";
import { below, derive } from "./random.ts";
import {
  batched,
  caching,
  chosen,
  complete,
  filtered,
  mapped,
  prefetched,
  shuffled,
  windowed,
} from "./steps.ts";

type Values = Scalar | null | TypedArray | readonly Values[];

/** A batch of such elements: each part is a tensor. */
export type Batched<Element> = unknown extends Element
  ? Tensor
  : Element extends Tensor
    ? Element
    : Element extends readonly [unknown, unknown, unknown?]
      ? Element extends readonly Scalar[]
        ? Tensor
        : { [Key in keyof Element]: Batched<Element[Key]> }
      : Element extends Values
        ? Tensor
        : { [Key in keyof Element]: Batched<Element[Key]> };

/** A window of such elements: each part is a list of its values, or a tensor with a new first axis. */
export type Windowed<Element> = [Element] extends [Tensor]
  ? Element
  : [Element] extends [Values]
    ? Element[]
    : { [Key in keyof Element]: Windowed<Element[Key]> };

/** How `paddedBatch` fills. */
export interface PaddingOptions {
  /** 0 or "" by default. Give one for all parts, or one for each by its key. */
  readonly padValue?: Scalar | Readonly<Record<string, unknown>> | undefined;
  /** Rounds the padded length up to a multiple of this. */
  readonly multipleOf?: number | undefined;
  /** Leaves out a last batch that is short. */
  readonly dropRemainder?: boolean | undefined;
}

/** Which elements make each window. */
export interface WindowOptions {
  /** From one window's start to the next's. 1 by default. */
  readonly shift?: number | undefined;
  /** Between the elements in a window. 1 by default. */
  readonly stride?: number | undefined;
}

/** What a source of files keeps ready, unless `prefetch` says otherwise. */
export const READ_AHEAD = 2;
const SHUFFLE_BUFFER = 10_000;
/** What comes before a split or a cache must be the same in every pass, and in every process. */
const FIXED_PASS: Pass = { seed: 0, number: 0 };

export function checkCount(name: string, count: number, least = 1): number {
  if (Number.isSafeInteger(count) && count >= least) return count;
  return invalid(`${name} must be a whole number of at least ${least}, but is ${count}.`);
}

/** From the state of tfn's own stream, so that `setSeed` decides it. That needs no backend, and draws nothing. */
const seedFromState = (): number =>
  getRandomState().reduce((seed, part) => derive(seed, Number(BigInt.asUintN(32, part))), 0);

/**
 * Elements that can be read many times, with `for await`. Each step gives a new pipeline. An element's
 * tensors are freed when the next is asked for, so `clone` any that is to last.
 */
export class Dataset<Element> implements AsyncIterable<Element> {
  /** @internal Whether its next pass goes on from a restored position. */
  isResuming = false;
  private readonly source: (pass: Pass) => Chunks;
  private readonly readAhead: number;
  /** Whether `readAhead` is this step's own, and not only for the end of the pipeline. */
  private readonly prefetches: boolean;
  /** How many steps come before it, which tells their random numbers apart. */
  private readonly depth: number;
  private seed: number | undefined;
  private place = { pass: 0, taken: 0 };

  /** @internal */
  constructor(source: (pass: Pass) => Chunks, readAhead = 0, depth = 0, prefetches = false) {
    this.source = source;
    this.readAhead = readAhead;
    this.depth = depth;
    this.prefetches = prefetches;
  }

  /** @internal The pass, how many of its elements have been handed out, and the seed if there is one yet. */
  get position(): readonly number[] {
    return [this.place.pass, this.place.taken, ...(this.seed === undefined ? [] : [this.seed])];
  }

  /** @internal */
  set position([pass, taken, seed]: readonly number[]) {
    this.place = { pass, taken };
    this.seed = seed;
    this.isResuming = taken > 0;
  }

  /**
   * Changes each element. The function may be async, and several calls of it then overlap. The tensors
   * that it returns are freed for you, and so are a plain function's others.
   */
  map<Result>(change: (element: Element, index: number) => Result): Dataset<Awaited<Result>> {
    checkType("map's argument", change, "function");
    return this.followedBy((chunks, seedOf) => mapped(chunks, change, seedOf()));
  }

  /** Keeps the elements for which the function, which may be async, gives true. */
  filter(keeps: (element: Element, index: number) => unknown): Dataset<Element> {
    checkType("filter's argument", keeps, "function");
    return this.followedBy((chunks, seedOf) => filtered(chunks, keeps, seedOf()));
  }

  /** Draws each element from the next `bufferSize`, in a new order for each pass. Without a `seed`, `setSeed` decides. */
  shuffle(
    bufferSize: number = SHUFFLE_BUFFER,
    options: { readonly seed?: number | undefined } = {},
  ): Dataset<Element> {
    const { seed } = checkOptions("shuffle", options, { seed: true });
    if (bufferSize !== Infinity) checkCount("bufferSize", bufferSize);
    if (seed !== undefined) checkCount("seed", seed, 0);
    return this.followedBy((chunks, seedOf) => shuffled(chunks, bufferSize, seedOf(seed)));
  }

  /** Joins elements into tensors. Numbers become float32, or float64 where that would change a whole number. */
  batch(
    size: number,
    options: Pick<PaddingOptions, "dropRemainder"> = {},
  ): Dataset<Batched<Element>> {
    const { dropRemainder = false } = checkOptions("batch", options, { dropRemainder: true });
    checkCount("The batch's size", size);
    return this.followedBy((chunks) => batched(chunks, size, dropRemainder));
  }

  /** `batch`, for elements of different lengths: each axis is padded at its end, to the longest in the batch. */
  paddedBatch(size: number, options: PaddingOptions = {}): Dataset<Batched<Element>> {
    checkOptions("paddedBatch", options, { padValue: true, multipleOf: true, dropRemainder: true });
    const { padValue: value, multipleOf = 1, dropRemainder = false } = options;
    const padding = { value, multiple: checkCount("multipleOf", multipleOf) };
    checkCount("The batch's size", size);
    return this.followedBy((chunks) => batched(chunks, size, dropRemainder, padding));
  }

  /** Runs of `size` elements, for time series. Only whole windows are given. */
  window(size: number, options: WindowOptions = {}): Dataset<Windowed<Element>> {
    const { shift = 1, stride = 1 } = checkOptions("window", options, {
      shift: true,
      stride: true,
    });
    for (const [name, count] of Object.entries({ size, shift, stride })) checkCount(name, count);
    return this.followedBy((chunks) => windowed(chunks, size, shift, stride));
  }

  /** The first `count` elements. */
  take(count: number): Dataset<Element> {
    checkCount("take's count", count, 0);
    return this.followedBy((chunks) => chosen(chunks, () => true, count));
  }

  /** All but the first `count` elements. */
  skip(count: number): Dataset<Element> {
    checkCount("skip's count", count, 0);
    return this.followedBy((chunks) => chosen(chunks, (index) => index >= count));
  }

  /**
   * Two pipelines with no element in common, of which the first has this fraction. Both draw evenly from
   * the whole, and are the same in every pass and process. So shuffle after it.
   */
  split(
    fraction: number,
    options: { readonly seed?: number | undefined } = {},
  ): [Dataset<Element>, Dataset<Element>] {
    const { seed = 0 } = checkOptions("split", options, { seed: true });
    if (!(fraction > 0 && fraction < 1))
      invalid(`split's fraction must be between 0 and 1, but is ${fraction}.`);
    checkCount("seed", seed, 0);
    // The smaller part takes one element, at random, from each stretch of this length.
    const stretch = 1 / Math.min(fraction, 1 - fraction);
    function isInSmaller(index: number): boolean {
      const number = Math.floor((index + 0.5) / stretch);
      const [start, end] = [number, number + 1].map((edge) => Math.ceil(edge * stretch - 0.5));
      return index === start + below(end - start, seed, number);
    }
    const part = (isSmaller: boolean): Dataset<Element> =>
      this.over(() => chosen(this.open(FIXED_PASS), (index) => isInSmaller(index) === isSmaller));
    return [part(fraction < 0.5), part(fraction >= 0.5)];
  }

  /** Keeps the elements in memory, once a whole pass has been read. Shuffle and augment after it. */
  cache(): Dataset<Element> {
    return this.over(caching(() => this.open(FIXED_PASS)));
  }

  /** Prepares this many batches while the consumer works. A pipeline from files does so by itself. */
  prefetch(count: number = READ_AHEAD): Dataset<Element> {
    return new Dataset(
      (pass) => this.open(pass),
      checkCount("prefetch's count", count, 0),
      this.depth,
      true,
    );
  }

  /** One pass. Its tensors are the caller's to dispose. */
  async toArray(): Promise<Element[]> {
    const all: Element[] = [];
    try {
      for await (const element of this) all.push(shared(element) as Element);
      return all;
    } catch (error) {
      all.forEach(drop);
      throw error;
    }
  }

  /** Each call starts a new pass, or goes on from where a checkpoint was saved. */
  async *[Symbol.asyncIterator](): AsyncGenerator<Element, void> {
    const { pass, taken } = this.place;
    const place = this.isResuming ? { pass, taken } : { pass: pass + Math.sign(taken), taken: 0 };
    [this.place, this.isResuming] = [place, false];
    this.seed ??= seedFromState();
    const whole = this.source({ seed: this.seed, number: place.pass });
    const skipped = place.taken;
    const rest = skipped > 0 ? chosen(whole, (index) => index >= skipped) : whole;
    for await (const chunk of this.readAhead > 0
      ? prefetched(rest, this.readAhead)
      : complete(rest)) {
      let next = 0;
      try {
        for (; next < chunk.length; drop(chunk[next++])) {
          place.taken++;
          yield chunk[next] as Element;
        }
      } finally {
        chunk.slice(next).forEach(drop);
      }
    }
    if (this.place === place) this.place = { pass: place.pass + 1, taken: 0 };
  }

  private open(pass: Pass): Chunks {
    const chunks = this.source(pass);
    return this.prefetches && this.readAhead > 0 ? prefetched(chunks, this.readAhead) : chunks;
  }

  private over<Result>(source: (pass: Pass) => Chunks): Dataset<Result> {
    return new Dataset(source, this.readAhead, this.depth + 1);
  }

  /** `seedOf` gives this step's seed for the pass, from the user's or else from the pipeline's. */
  private followedBy<Result>(
    step: (chunks: Chunks, seedOf: (own?: number) => number) => Chunks,
  ): Dataset<Result> {
    return this.over((pass) =>
      step(this.open(pass), (own) => derive(own ?? derive(pass.seed, this.depth), pass.number)),
    );
  }
}
