import {
  addN,
  cast,
  clipByValue,
  div,
  maximum,
  mul,
  sqrt,
  square,
  sum,
  type Tensor,
} from "@tfn/core";
import { invalid, isHalf } from "@tfn/core/internal";
import { checkRange } from "./options.ts";

/** At most one may be set. */
export interface Clipping {
  /** Limits each element of each gradient to ± this. */
  readonly clipValue?: number | null;
  /** Scales each gradient down to this norm. */
  readonly clipNorm?: number | null;
  /** Scales all gradients down alike, so that together they have this norm. */
  readonly globalClipNorm?: number | null;
}

export function checkClipping({ clipValue, clipNorm, globalClipNorm }: Clipping): void {
  const given = Object.entries({ clipValue, clipNorm, globalClipNorm }).filter(
    ([, limit]) => limit != null,
  );
  if (given.length > 1) invalid(`Set only one of ${given.map(([name]) => name).join(" and ")}.`);
  checkRange("above 0", Object.fromEntries(given));
}

function clipTogether(gradients: readonly Tensor[], limit: number): Tensor[] {
  const dtype = gradients.some((gradient) => gradient.dtype === "float64") ? "float64" : "float32";
  const norm = sqrt(addN(gradients.map((gradient) => sum(square(cast(gradient, dtype))))));
  const scale = div(limit, maximum(norm, limit));
  // A small scale would vanish in half precision.
  return gradients.map((gradient) =>
    isHalf(gradient.dtype)
      ? cast(mul(cast(gradient, dtype), scale), gradient.dtype)
      : mul(gradient, cast(scale, gradient.dtype)),
  );
}

/** Use inside `tidy`. */
export function clip(
  gradients: readonly Tensor[],
  { clipValue, clipNorm, globalClipNorm }: Clipping,
): readonly Tensor[] {
  if (clipValue) return gradients.map((gradient) => clipByValue(gradient, -clipValue, clipValue));
  if (clipNorm) return gradients.flatMap((gradient) => clipTogether([gradient], clipNorm));
  return globalClipNorm ? clipTogether(gradients, globalClipNorm) : gradients;
}
