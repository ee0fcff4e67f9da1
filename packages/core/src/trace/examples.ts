/**
 * Traces of inputs whose sizes may vary, for finding shapes and for saving. No call has given
 * sizes, and a free size needs an example that the function accepts, so several are tried.
 */
import type { ValueType } from "../registry/graph.ts";
import { exampleOf, isFree, type Sizing } from "../sizes/scope.ts";
import { atOnce, inOneStep } from "../support/breathing.ts";
import type { Shape } from "../tensor/shape.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { FreeSizes } from "./free-sizes.ts";
import type { Traced, TraceOptions } from "./tracer.ts";

/** They have many divisors, for layers that halve or tile. The short ones fit a table of positions. */
const LENGTHS = [5760, 5040, 960, 840, 96, 60, 24, 12, 6, 4, 3, 2];
/** For all of an input's free axes together, so that its size still fits an int32. */
const MOST_ELEMENTS = 2 ** 20;
/** The extremes are for JavaScript that treats small or large inputs differently. */
const CHANGES: readonly Sizing[] = [
  (n) => 2 * n,
  (n) => n >> 1,
  (n) => n + 1,
  () => 2,
  () => 2 ** 14,
];

export class ExampleTrace {
  readonly traced: Traced;
  readonly sizes: FreeSizes;
  /** For each value among the examples: other values of the variables, in which that one differs. */
  private readonly neighbours: readonly (readonly number[])[][];

  constructor(traced: Traced, sizes: FreeSizes) {
    const { examples, scope } = sizes;
    this.traced = traced;
    this.sizes = sizes;
    this.neighbours = [...new Set(examples)].map((example) =>
      [...new Set(CHANGES.map((change) => change(example)))]
        .filter((other) => other !== example)
        .map((other) => examples.map((each) => (each === example ? other : each)))
        .filter((values) => scope.at(values)),
    );
  }

  /** Whether whatever follows from a free size is a symbol. */
  get isSymbolic(): boolean {
    return this.sizes.audits.length === 0 && this.canVary;
  }

  /** As far as a few other sizes show. */
  get servesAnySize(): boolean {
    const { sizes, neighbours } = this;
    const agree = (all: readonly (readonly number[])[]): boolean => {
      let hasHeld = false;
      for (const values of all) {
        const verdict = sizes.verdictAt(values);
        if (verdict === "differs") return false;
        hasHeld ||= verdict === "holds";
      }
      return hasHeld;
    };
    return this.canVary && agree([sizes.examples]) && neighbours.every(agree);
  }

  /** `shape` with -1 for each size that varies. One such as `min(length, 10)` counts as fixed. */
  declared(shape: Shape): Shape {
    const { scope } = this.sizes;
    const sizings = this.neighbours.map(([values]) => values && scope.at(values));
    const isFixed = (size: number): boolean =>
      !isFree(size) ||
      scope.rangeOf(size).every((bound) => bound === exampleOf(size)) ||
      sizings.every((sizing) => sizing?.(size) === exampleOf(size));
    return shape.map((size) => (isFixed(size) ? exampleOf(size) : -1));
  }

  private get canVary(): boolean {
    return this.sizes.scope.pinned.size === 0 && this.neighbours.every(({ length }) => length > 0);
  }
}

/** Gives a trace for each example that works. If none does, it throws what the first one threw. */
export function* tracesOnExamples(
  inputs: readonly ValueType[],
  body: (inputs: Tensor[]) => readonly Tensor[],
  options: TraceOptions = {},
): Generator<ExampleTrace, void, void> {
  const counts = inputs.map(
    ({ shape }) => shape?.slice(1).filter((size) => size === -1).length ?? 0,
  );
  const most = Math.max(0, ...counts);
  const fitting = LENGTHS.filter((length) => length ** most <= MOST_ELEMENTS || length === 2);
  const errors: unknown[] = [];
  let successes = 0;
  for (const length of most > 0 ? fitting : LENGTHS.slice(0, 2)) {
    const sizes = new FreeSizes();
    const batch = 2 + successes;
    const types = inputs.map(({ dtype, shape }) => ({
      dtype,
      shape:
        shape?.map((size, axis) => (size === -1 ? sizes.add(axis ? length : batch) : size)) ?? null,
    }));
    const steps = (values: Tensor[]) => inOneStep(() => body(values));
    let traced: Traced;
    try {
      traced = atOnce(
        sizes.trace(types, steps, { ...options, sizeByData: () => sizes.add(length) }),
      );
    } catch (error) {
      errors.push(error);
      continue;
    }
    successes++;
    yield new ExampleTrace(traced, sizes);
  }
  if (successes === 0) throw errors[0];
}
