import { invalid } from "../errors.ts";
import { keep } from "../lifetime.ts";
import { Tensor } from "../tensor.ts";

/** A layer's output, with the mask that the next layer will use. The two are freed together. */
class MaskedTensor extends Tensor {
  readonly mask: Tensor;

  /** Takes over `mask`. */
  constructor(value: Tensor, mask: Tensor) {
    super(value.spec, value.storage, value.id);
    this.mask = keep(mask);
  }

  override dispose(): void {
    super.dispose();
    this.mask.dispose();
  }
}

/** Which steps of a layer's output hold data, if it has a mask. Borrowed. */
export const maskOf = (x: Tensor): Tensor | undefined =>
  x instanceof MaskedTensor ? x.mask : undefined;

/** A new handle on `x` that carries `mask`, or none. */
export function withMask(x: Tensor, mask: Tensor | null | undefined): Tensor {
  if (!mask) return x.share();
  if (!(mask instanceof Tensor)) invalid("a mask must be a tensor.");
  using current = x.share();
  return new MaskedTensor(current, mask.share());
}
