import { invalid } from "../support/errors.ts";
import { keep } from "./lifetime.ts";
import { Tensor } from "./tensor.ts";

/** A layer's output, with the mask that the next layer will use. The two are freed together. */
class MaskedTensor extends Tensor {
  readonly mask: Tensor;
  /** A layer has ended the mask, and only TF.js's recurrent layers still see it. */
  readonly hasEnded: boolean;

  /** Takes over `mask`. */
  constructor(value: Tensor, mask: Tensor, hasEnded: boolean) {
    super(value.spec, value.storage, value.id);
    this.mask = keep(mask);
    this.hasEnded = hasEnded;
  }

  override dispose(): void {
    super.dispose();
    this.mask.dispose();
  }
}

/** Which steps of a layer's output hold data, if it has a mask. Borrowed. */
export const maskOf = (x: Tensor): Tensor | undefined =>
  x instanceof MaskedTensor && !x.hasEnded ? x.mask : undefined;

/** The last mask on the way to `x`, even one that has ended. Borrowed. */
export const lastMaskOf = (x: Tensor): Tensor | undefined =>
  x instanceof MaskedTensor ? x.mask : undefined;

/** A new handle on `x` that carries `mask`, or none. */
export const withMask = (x: Tensor, mask: Tensor | null | undefined): Tensor =>
  carrying(x, mask, false);

export const withEndedMask = (x: Tensor, mask: Tensor | undefined): Tensor =>
  carrying(x, mask, true);

function carrying(x: Tensor, mask: Tensor | null | undefined, hasEnded: boolean): Tensor {
  if (!(x instanceof Tensor)) invalid("only a tensor can carry a mask.");
  if (!mask) return x.share();
  if (!(mask instanceof Tensor)) invalid("a mask must be a tensor.");
  using current = x.share();
  return new MaskedTensor(current, mask.share(), hasEnded);
}
