/** Polynomials in one form, so that equal ones have equal keys. Their unknowns are numbered. */

export interface Term {
  readonly coefficient: number;
  /** The unknowns that are multiplied, ascending. A square lists its unknown twice. */
  readonly factors: readonly number[];
}

/** The highest degree first, so any constant is last. No coefficient is zero. */
export type Polynomial = readonly Term[];

export const constant = (coefficient: number): Polynomial =>
  coefficient === 0 ? [] : [{ coefficient, factors: [] }];

export const constantOf = (polynomial: Polynomial): number =>
  polynomial.find(({ factors }) => factors.length === 0)?.coefficient ?? 0;

export const keyOf = (polynomial: Polynomial): string =>
  polynomial.map(({ coefficient, factors }) => `${coefficient}*${factors}`).join("+");

function compare({ factors: a }: Term, { factors: b }: Term): number {
  if (a.length !== b.length) return b.length - a.length;
  const place = a.findIndex((factor, at) => factor !== b[at]);
  return place < 0 ? 0 : a[place] - b[place];
}

function collect(terms: Term[]): Polynomial {
  const collected: Term[] = [];
  for (const { coefficient, factors } of terms.sort(compare)) {
    const last = collected.at(-1);
    const isAlike = last !== undefined && compare(last, { coefficient, factors }) === 0;
    if (isAlike) collected.pop();
    collected.push({ coefficient: coefficient + (isAlike ? last.coefficient : 0), factors });
  }
  return collected.filter(({ coefficient }) => coefficient !== 0);
}

export const add = (a: Polynomial, b: Polynomial): Polynomial => collect([...a, ...b]);

export const multiply = (a: Polynomial, b: Polynomial): Polynomial =>
  collect(
    a.flatMap((left) =>
      b.map((right) => ({
        coefficient: left.coefficient * right.coefficient,
        factors: [...left.factors, ...right.factors].sort((p, q) => p - q),
      })),
    ),
  );

export const subtract = (a: Polynomial, b: Polynomial): Polynomial =>
  add(a, multiply(b, constant(-1)));

/** Undefined unless `divisor` goes into `term` with a whole coefficient. */
function divideTerm(term: Term, divisor: Term): Term | undefined {
  const factors = [...term.factors];
  for (const factor of divisor.factors) {
    const place = factors.indexOf(factor);
    if (place < 0) return undefined;
    factors.splice(place, 1);
  }
  const coefficient = term.coefficient / divisor.coefficient;
  return Number.isInteger(coefficient) ? { coefficient, factors } : undefined;
}

/** Long division: `dividend` is `whole` times `divisor`, plus `rest`. */
export function divide(
  dividend: Polynomial,
  divisor: Polynomial,
): { whole: Polynomial; rest: Polynomial } {
  const whole: Term[] = [];
  const rest: Term[] = [];
  for (let left = dividend; left.length > 0; ) {
    const term = divideTerm(left[0], divisor[0]);
    if (term) whole.push(term);
    else rest.push(left[0]);
    left = term ? subtract(left, multiply([term], divisor)) : left.slice(1);
  }
  return { whole, rest };
}

export function evaluate(polynomial: Polynomial, unknown: (index: number) => number): number {
  let sum = 0;
  for (const { coefficient, factors } of polynomial) {
    let product = coefficient;
    for (const factor of factors) product *= unknown(factor);
    sum += product;
  }
  return sum;
}
