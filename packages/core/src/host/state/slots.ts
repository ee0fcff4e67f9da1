import type { Tensor } from "../../tensor/tensor.ts";
import { hold } from "./handle.ts";

const FAN_OUT = 16;

/**
 * An immutable sparse array of tensors: a tree whose versions share, and count references to,
 * their nodes. A change copies one path, so a loop that fills a list takes near-linear time while
 * every earlier version stays readable, and each tensor goes with the last version that has it.
 */
export class Slots {
  private references = 1;
  /** How many slots this node covers. A leaf covers one. */
  private readonly span: number;
  private readonly children: readonly (Slots | undefined)[];
  private readonly tensor: Tensor | undefined;

  /** Takes over the children and the tensor. */
  constructor(span = 1, children: readonly (Slots | undefined)[] = [], tensor?: Tensor) {
    this.span = span;
    this.children = children;
    this.tensor = tensor;
  }

  /** Borrowed. */
  get(index: number): Tensor | undefined {
    if (index >= this.span) return undefined;
    const step = this.span / FAN_OUT;
    return this.tensor ?? this.children[Math.floor(index / step)]?.get(index % step);
  }

  /** The tensors in order, borrowed, with no entries for empty slots. */
  values(): Tensor[] {
    return this.tensor ? [this.tensor] : this.children.flatMap((child) => child?.values() ?? []);
  }

  /** A new version, for the caller to release. */
  with(index: number, tensor: Tensor): Slots {
    const { span } = this;
    if (index >= span) {
      const taller = new Slots(span * FAN_OUT, [this.retain()]);
      const grown = taller.with(index, tensor);
      taller.release();
      return grown;
    }
    if (span === 1) return new Slots(1, [], hold(tensor));
    return this.replace(index, FAN_OUT, (child, offset) => child.with(offset, tensor));
  }

  /** A new version with every slot from `length` on empty. */
  truncated(length: number): Slots {
    if (length >= this.span) return this.retain();
    if (length === 0) return new Slots(this.span);
    const kept = Math.floor((length * FAN_OUT) / this.span);
    return this.replace(length, kept, (child, offset) => child.truncated(offset));
  }

  retain(): this {
    this.references++;
    return this;
  }

  release(): void {
    if (--this.references > 0) return;
    this.tensor?.dispose();
    for (const child of this.children) child?.release();
  }

  /** Keeps the first `kept` children, and changes the one that covers `index`. */
  private replace(index: number, kept: number, change: (child: Slots, at: number) => Slots): Slots {
    const step = this.span / FAN_OUT;
    const place = Math.floor(index / step);
    const changed = change(this.children[place] ?? new Slots(step), index % step);
    const children = this.children
      .slice(0, kept)
      .map((child, position) => (position === place ? undefined : child?.retain()));
    children[place] = changed;
    return new Slots(this.span, children);
  }
}
