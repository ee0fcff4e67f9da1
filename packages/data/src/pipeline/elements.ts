/** What flows between the steps, and who frees its tensors: a step owns each element from taking it to passing it on. */
import { dispose, Tensor, tidy } from "@tfn/core";
import { isPlainObject, mapTensors, nextTensorId, tensorsIn, withSeed } from "@tfn/core/internal";

/** An element that is costly to make. It is made only if it is needed, and together with its neighbours. */
export class Pending {
  readonly make: () => Promise<unknown>;
  /** What it would be made from, to free if it never is. */
  readonly parts: readonly unknown[];

  constructor(make: () => Promise<unknown>, parts: readonly unknown[] = []) {
    this.make = make;
    this.parts = parts;
  }
}

/** Elements travel a few at a time, since waiting for each would cost more than most steps. */
export type Chunks = AsyncGenerator<unknown[], void>;

/** One pass over the data. */
export interface Pass {
  readonly seed: number;
  readonly number: number;
}

/** An array that starts with a number or a string is taken to hold no tensors. */
export function holdsTensors(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (value instanceof Tensor) return true;
  if (Array.isArray(value))
    return (typeof value[0] === "object" || value.length <= 3) && value.some(holdsTensors);
  if (!isPlainObject(value)) return false;
  for (const key in value) if (holdsTensors(value[key])) return true;
  return false;
}

/** The same element, with handles of its own. */
export const shared = (value: unknown): unknown =>
  holdsTensors(value) ? mapTensors(value, (tensor) => tensor.share()) : value;

export function drop(element: unknown): void {
  if (element instanceof Pending) element.parts.forEach(drop);
  else if (holdsTensors(element)) dispose(element);
}

export const isPending = (element: unknown): element is Pending => element instanceof Pending;

/** It takes the elements over. If one fails, the others are freed, and the first failure is thrown. */
export async function made(elements: readonly unknown[]): Promise<unknown[]> {
  const outcomes = await Promise.allSettled(
    elements.map((each) => (isPending(each) ? each.make() : each)),
  );
  const values = outcomes.map((outcome) =>
    outcome.status === "fulfilled" ? outcome.value : undefined,
  );
  const failure = outcomes.find((outcome) => outcome.status === "rejected");
  if (!failure) return values;
  values.forEach(drop);
  throw failure.reason;
}

/** Takes over the tensors that user code has made since `firstId`, and borrows any others. */
export function adopted(value: unknown, firstId: number): unknown {
  const own = shared(value);
  if (own !== value)
    for (const tensor of tensorsIn(value)) if (tensor.id >= firstId) tensor.dispose();
  return own;
}

/** Calls user code on an element, which it borrows. It may give a promise. The result is the caller's. */
export function call(
  code: (element: never, index: number) => unknown,
  element: unknown,
  index: number,
  seed: number,
): unknown {
  const firstId = nextTensorId();
  let result: unknown;
  const run = (): void => {
    result = code(element as never, index);
  };
  // An async function goes on using what it has made, so only a plain one can be tidied up after.
  if (Object.prototype.toString.call(code) === "[object AsyncFunction]") withSeed(seed, run);
  else {
    let own: unknown;
    tidy(() => {
      withSeed(seed, run);
      own = result instanceof Promise ? result : shared(result);
      return own === result ? undefined : own;
    });
    if (!(own instanceof Promise)) return own;
  }
  return (result as Promise<unknown>).then((value) => adopted(value, firstId));
}
