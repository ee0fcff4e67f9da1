/** From an image or a mask to RGBA bytes, in ops, so that it happens where the tensor is. */
import {
  broadcastTo,
  cast,
  clipByValue,
  concat,
  fill,
  gather,
  greaterEqual,
  isNaN as isNan,
  less,
  logicalAnd,
  mul,
  reshape,
  round,
  sub,
  type Tensor,
  tensor,
  tile,
  where,
} from "@tfn/core";

export interface Coloring {
  readonly range: readonly [number, number];
  readonly color: readonly number[] | undefined;
  readonly palette: readonly (readonly number[])[] | undefined;
}

const CLEAR = [0, 0, 0, 0];

/** `image` is [height, width, channels]. */
export function toRgba(image: Tensor, { range: [low, high], color, palette }: Coloring): Tensor {
  const [height, width, channels] = image.shape;
  if (palette) {
    const rows = [
      ...palette.map(([red, green, blue, alpha = 255]) => [red, green, blue, alpha]),
      CLEAR,
    ];
    const classes = cast(reshape(image, [height, width]), "int32");
    const isListed = logicalAnd(greaterEqual(classes, 0), less(classes, palette.length));
    return cast(gather(round(tensor(rows)), where(isListed, classes, palette.length)), "uint8");
  }
  const scaled = mul(sub(cast(image, "float32"), low), 255 / (high - low));
  const levels = clipByValue(where(isNan(scaled), 0, scaled), 0, 255);
  const colors = color
    ? broadcastTo(color, [height, width, 3])
    : channels === 1
      ? tile(levels, [1, 1, 3])
      : levels;
  const alpha = color ? levels : fill([height, width, 1], 255);
  return cast(round(channels === 4 ? levels : concat([colors, alpha], 2)), "uint8");
}
