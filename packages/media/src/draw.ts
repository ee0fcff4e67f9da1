import { type Jitted, jit, reshape, Tensor } from "@tfn/core";
import {
  checkOptions,
  checkType,
  formatShape,
  invalid,
  isFloat,
  isInteger,
  toHostAsync,
} from "@tfn/core/internal";
import { framesOnGpu, scratchCanvas } from "./canvas.ts";
import { type Coloring, toRgba } from "./colors.ts";
import { type Color, checkColor, checkRange } from "./framing.ts";

/** How a tensor is drawn. */
export interface DrawOptions {
  /** The values of black and white: [0, 1] for floats and booleans, [0, 255] for integers. */
  readonly range?: readonly [low: number, high: number] | undefined;
  /** Draws a mask of one channel in this colour, with its values as opacity. */
  readonly color?: Color | undefined;
  /** Draws class numbers in these colours, which may have an alpha. Other classes are clear. */
  readonly palette?: readonly (Color | readonly [...Color, alpha: number])[] | undefined;
  /** From 0 to 1, the default. */
  readonly opacity?: number | undefined;
  /** Stretches it over what the canvas shows. Otherwise the canvas takes the tensor's size, and only shows it. */
  readonly overlay?: boolean | undefined;
}

type Canvas = HTMLCanvasElement | OffscreenCanvas;

const CHANNEL_COUNTS = [1, 3, 4];

/** [height, width, channels]. */
function pictureShapeOf(image: Tensor): number[] {
  if (!(image instanceof Tensor)) invalid("draw takes a tensor, and then a canvas.");
  const { dtype, rank } = image;
  const isBatch =
    image.shape[0] === 1 &&
    (rank === 4 || (rank === 3 && !CHANNEL_COUNTS.includes(image.shape[2])));
  const [height, width, channels = 1, ...rest] = image.shape.slice(isBatch ? 1 : 0);
  const isReal = isFloat(dtype) || isInteger(dtype) || dtype === "bool";
  if (isReal && height > 0 && width > 0 && CHANNEL_COUNTS.includes(channels) && rest.length === 0)
    return [height, width, channels];
  return invalid(
    `draw takes [height, width] or [height, width, 1, 3 or 4], or a batch of one, not ${dtype} ${formatShape(image.shape)}.`,
  );
}

function coloringOf({ dtype }: Tensor, channels: number, options: DrawOptions): Coloring {
  const white = dtype === "uint16" ? 65535 : isInteger(dtype) ? 255 : 1;
  const { range = [0, white], color, palette } = options;
  checkRange(range);
  if (color !== undefined) checkColor("color", color);
  if (palette !== undefined)
    for (const entry of checkType("palette", palette, "array"))
      checkColor("each of palette", entry, [3, 4]);
  if (palette && (color || options.range))
    invalid("draw takes a palette, or else a color and a range.");
  if ((color || palette) && channels > 1)
    invalid(
      `a mask has one channel, not ${channels}. For classes' scores, draw argMax(scores, -1).`,
    );
  return { range, color, palette };
}

const scratch = scratchCanvas();
let colored: Jitted<[Tensor, Coloring], Tensor> | undefined;

/** Calls take effect on a canvas in the order in which they were made. */
const lastDrawn = new WeakMap<Canvas, Promise<unknown>>();

/** Gives a function whose result is good only until the next picture's is called. */
async function prepare(image: Tensor, coloring: Coloring): Promise<() => CanvasImageSource> {
  const [height, width] = image.shape;
  const frames = framesOnGpu();
  colored ??= jit(toRgba, { maxTraces: 8, freeAxes: [0, 1] });
  const pixels = await colored.run([image, coloring]);
  if (frames?.canShow && frames.canHold([height, width], pixels.size)) {
    return () => {
      using shown = pixels;
      return frames.show(shown);
    };
  }
  const { data } = await toHostAsync(pixels).finally(() => pixels.dispose());
  return () => {
    const context = scratch(height, width);
    context.putImageData(new ImageData(new Uint8ClampedArray(data as Uint8Array), width), 0, 0);
    return context.canvas;
  };
}

/**
 * Puts an image or a mask on a canvas. It works in workers, and on WebGPU the pixels stay on the GPU.
 * The tensor may be disposed as soon as this returns.
 */
export async function draw(
  image: Tensor,
  canvas: Canvas,
  options: DrawOptions = {},
): Promise<void> {
  checkOptions("draw", options, {
    range: true,
    color: true,
    palette: true,
    opacity: true,
    overlay: true,
  });
  const { opacity = 1, overlay = false } = options;
  const [height, width, channels] = pictureShapeOf(image);
  const coloring = coloringOf(image, channels, options);
  checkType("overlay", overlay, "boolean");
  if (!(opacity >= 0 && opacity <= 1)) invalid(`opacity must be from 0 to 1, not ${opacity}.`);
  const context = canvas?.getContext?.("2d") as CanvasRenderingContext2D | null;
  if (!context) invalid('draw needs a canvas that has a "2d" context, or none yet.');

  using shaped = reshape(image, [height, width, channels]);
  const preparing = prepare(shaped, coloring);
  const drawn = Promise.all([preparing, lastDrawn.get(canvas)]).then(([picture]) => {
    if (!overlay && (canvas.width !== width || canvas.height !== height))
      Object.assign(canvas, { width, height });
    context.save();
    context.globalAlpha = opacity;
    context.globalCompositeOperation = overlay ? "source-over" : "copy";
    context.drawImage(picture(), 0, 0, canvas.width, canvas.height);
    context.restore();
  });
  lastDrawn.set(
    canvas,
    drawn.catch(() => {}),
  );
  await drawn;
}
