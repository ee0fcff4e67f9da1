/**
 * Sizes as symbols. A trace runs on one example of its sizes, and each symbol carries its value
 * there. So code takes the way that it would take with numbers, and the scope notes every
 * comparison on that way. What the code made then holds for all sizes that compare alike.
 */

import { TfnError } from "../support/errors.ts";
import { type Condition, evaluateAll, flatten } from "./evaluation.ts";
import { constantOf, evaluate, keyOf, type Polynomial } from "./polynomial.ts";
import { watch } from "./reading.ts";

/** Gives the value of a size, free or plain, for one choice of a scope's variables. */
export type Sizing = (size: number) => number;

/** A key that holds this depends on a free size. */
export const FREE_MARK = "§";

let nextKey = 0;
let reading: Sizing | undefined;

/** Within `body`, plain arithmetic reads free sizes at `sizing`. For wording an error in a later run. */
export function readingAt<T>(sizing: Sizing, body: () => T): T {
  reading = sizing;
  try {
    return body();
  } finally {
    reading = undefined;
  }
}

/**
 * It is typed as `number`, so that shapes have one type. The functions in arithmetic.ts keep it
 * free. JavaScript's own arithmetic gets the example's value, and pins the scope to that. `===`
 * is true only of the same expression, though a size in a shape is never free if it is 0 or 1.
 */
export class FreeSize {
  readonly scope: SizeScope;
  readonly polynomial: Polynomial;
  readonly example: number;
  /** Its place in the scope. */
  readonly index: number;
  readonly key = `${FREE_MARK}${nextKey++}`;
  /** The conditions leave it no other value than the example's. */
  isSettled = false;

  constructor(scope: SizeScope, polynomial: Polynomial, example: number, index: number) {
    this.scope = scope;
    this.polynomial = polynomial;
    this.example = example;
    this.index = index;
  }

  valueOf(): number {
    if (reading) return reading(this as unknown as number);
    if (watch?.scope !== this.scope) return this.scope.pin(this);
    // An audit will check, for each size, whatever comes of it.
    watch.hasSeenRead = true;
    return this.example;
  }

  toString(): string {
    if (watch?.scope === this.scope) watch.spelled.set(this.example, this as never);
    return `${this.valueOf()}`;
  }

  toJSON(): number {
    return this.valueOf();
  }

  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return `<free size, here ${this.example}>`;
  }
}

export const isFree = (size: unknown): boolean => size instanceof FreeSize;
export const symbolOf = (size: unknown): FreeSize | undefined =>
  size instanceof FreeSize ? size : undefined;

/** Notes no condition, so it is only for choices that are right at any size. */
export const exampleOf: Sizing = (size) => symbolOf(size)?.example ?? size;

/** A plain number if the conditions leave it one value. */
export const unlessSettled: Sizing = (size) => (symbolOf(size)?.isSettled ? exampleOf(size) : size);

export const sizeKey = (size: number): string => symbolOf(size)?.key ?? `${size}`;

/** An unknown of the polynomials: a variable, or what they cannot express. */
export interface Atom {
  readonly example: number;
  /** The sizes that it is computed from. A variable has none. */
  readonly operands: readonly number[];
  /** TensorFlow's op that computes it from the operands, if there is one. */
  readonly op?: string;
  compute(sizing: Sizing, variables: readonly number[]): number;
}

export class SizeScope {
  readonly atoms: Atom[] = [];
  /** The variables, by number, on whose values plain arithmetic has been done. */
  readonly pinned = new Set<number>();
  /** Called at each pin, to find out why a size did not stay free. */
  onPin: (() => void) | undefined;
  private readonly sizes = new Map<string, FreeSize>();
  private readonly atomsByKey = new Map<string, number>();
  private readonly variables = new Map<Atom, number>();
  private readonly conditions = new Map<FreeSize, Condition>();
  private program: Float64Array | undefined;
  private isClosed = false;

  /** The next variable. It stands for sizes of 2 or more: the others change what shapes mean. */
  variable(example: number): number {
    const number = this.variables.size;
    const atom: Atom = { example, operands: [], compute: (_, variables) => variables[number] };
    this.variables.set(atom, number);
    const size = this.atom(atom);
    if (example < 2) this.require(size, example, example);
    else this.require(size, 2, Infinity);
    return example < 2 ? example : size;
  }

  /** Atoms with one `key` are one size. */
  atom(atom: Atom, key?: string): number {
    const index = (key === undefined ? undefined : this.atomsByKey.get(key)) ?? this.atoms.length;
    if (index === this.atoms.length) this.atoms.push(atom);
    if (key !== undefined) this.atomsByKey.set(key, index);
    return this.sizeOf([{ coefficient: 1, factors: [index] }]);
  }

  /** A plain number if it can have but one value. */
  sizeOf(polynomial: Polynomial): number {
    if (polynomial.every(({ factors }) => factors.length === 0)) return constantOf(polynomial);
    this.checkOpen();
    const key = keyOf(polynomial);
    let size = this.sizes.get(key);
    if (!size) {
      const example = evaluate(polynomial, (index) => this.atoms[index].example);
      size = new FreeSize(this, polynomial, example, this.sizes.size);
      this.sizes.set(key, size);
      this.program = undefined;
    }
    return size.isSettled ? size.example : (size as unknown as number);
  }

  /** Notes that `size` lies from `least` to `most` and is not `excluded`, as in the example. */
  require(size: number, least: number, most: number, excluded?: number): void {
    const symbol = symbolOf(size);
    if (!symbol) return;
    this.checkOpen();
    const condition = this.conditions.get(symbol) ?? { least, most, excluded: [] };
    this.conditions.set(symbol, condition);
    this.program = undefined;
    condition.least = Math.max(condition.least, least);
    condition.most = Math.min(condition.most, most);
    const isPossible = (value: number): boolean =>
      value >= condition.least && value <= condition.most && !condition.excluded.includes(value);
    if (excluded !== undefined && isPossible(excluded)) condition.excluded.push(excluded);
    symbol.isSettled = least === most || symbol.isSettled;
  }

  /** The least and the most that `size` can be under the conditions so far. */
  rangeOf(size: number): readonly [least: number, most: number] {
    const symbol = symbolOf(size);
    const { least = -Infinity, most = Infinity } = (symbol && this.conditions.get(symbol)) ?? {};
    return symbol ? [least, most] : [size, size];
  }

  pin(size: FreeSize): number {
    if (size.isSettled) return size.example;
    this.require(size as unknown as number, size.example, size.example);
    this.onPin?.();
    const sizes = new Set([size]);
    for (const { polynomial } of sizes) {
      for (const atom of polynomial.flatMap(({ factors }) => factors.map((at) => this.atoms[at]))) {
        if (this.variables.has(atom)) this.pinned.add(this.variables.get(atom) as number);
        for (const operand of atom.operands) if (isFree(operand)) sizes.add(operand as never);
      }
    }
    return size.example;
  }

  /** No condition can be added after this. */
  close(): void {
    this.isClosed = true;
    this.atomsByKey.clear();
  }

  /** The sizes for other values of the variables, or undefined if a condition fails there. */
  at(variables: readonly number[]): Sizing | undefined {
    this.program ??= flatten(
      [...this.sizes.values()].map((size) => [size.polynomial, this.conditions.get(size)]),
    );
    const values = new Float64Array(this.sizes.size);
    const sizing: Sizing = (size) =>
      typeof size === "number" ? size : values[(size as FreeSize).index];
    const unknown = (index: number): number => this.atoms[index].compute(sizing, variables);
    return evaluateAll(this.program, unknown, values) ? sizing : undefined;
  }

  private checkOpen(): void {
    if (!this.isClosed) return;
    throw new TfnError(
      "TRACING",
      "A free size was kept from a trace and used after it. It stands for every future call's " +
        "size, so read it from `shape` again in each call.",
    );
  }
}
