/** Collects a value for each weight, and assigns them all or none. */

import { cast, tidy, type Variable } from "@tfn/core";
import {
  checkAssignable,
  formatShape,
  fromWeight,
  type HostTensor,
  invalid,
  isWorthNarrowing,
  NarrowTensor,
  type NumberArray,
  sameShape,
} from "@tfn/core/internal";
import type { StoredArray } from "../hdf5/file.ts";

export interface Matching {
  readonly byName?: boolean | undefined;
  readonly skipMismatch?: boolean | undefined;
  /** The model has just been made from the file's config, and has never run. */
  readonly isNew?: boolean;
}

const isSame = (a: HostTensor, { data }: HostTensor): boolean =>
  (a.data as NumberArray).every((value, index) => Object.is(value, data[index]));

const asHeld = (value: HostTensor, { dtype }: Variable): HostTensor =>
  value.dtype === "float16" && dtype === "float32" && isWorthNarrowing(value.shape)
    ? new NarrowTensor(value)
    : value;

export class Assignment {
  readonly values = new Map<Variable, HostTensor>();
  readonly matching: Matching;

  constructor(matching: Matching) {
    this.matching = matching;
  }

  /** The file and the model disagree. It throws, unless what does not fit is to be skipped. */
  mismatch(problem: string): void {
    if (!this.matching.skipMismatch) invalid(problem);
  }

  /** `where` is the value's name in the file. */
  fits(weight: Variable, stored: StoredArray | undefined, where: string): stored is StoredArray {
    if (stored && sameShape(stored.shape, weight.shape)) return true;
    this.mismatch(
      stored
        ? `the weight ${weight.name} must have shape ${formatShape(weight.shape)}, but ${where} has ${formatShape(stored.shape)}.`
        : `it has no value for the weight ${weight.name} (${where}).`,
    );
    return false;
  }

  add(weight: Variable, stored: StoredArray | undefined, where: string): void {
    if (!this.fits(weight, stored, where)) return;
    const [earlier, value] = [this.values.get(weight), stored.read()];
    // A layer that several models share is stored with each.
    if (earlier && !isSame(earlier, value))
      this.mismatch(`the weight ${weight.name} is shared, but the file has two values for it.`);
    else this.values.set(weight, value);
  }

  commit(): void {
    checkAssignable(this.values.keys());
    tidy(() => {
      const tensors = Array.from(
        this.values,
        ([weight, value]) =>
          [weight, cast(fromWeight(asHeld(value, weight)), weight.dtype)] as const,
      );
      for (const [weight, tensor] of tensors) weight.assign(tensor);
    });
  }
}
