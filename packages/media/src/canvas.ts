/** What `fromPixels` and `draw` share of canvases and the GPU. */
import { backendIfAny, unsupported } from "@tfn/core/internal";
import type { GpuBackend } from "@tfn/webgpu";

export const framesOnGpu = (): GpuBackend["frames"] | undefined =>
  (backendIfAny() as GpuBackend | undefined)?.frames;

/** Gives one canvas over and over, at any size. */
export function scratchCanvas(
  settings?: CanvasRenderingContext2DSettings,
): (height: number, width: number) => OffscreenCanvasRenderingContext2D {
  let context: OffscreenCanvasRenderingContext2D | undefined;
  return (height, width) => {
    if (typeof OffscreenCanvas === "undefined")
      unsupported("this host has no canvas. Give ImageData, or decode a file with decodeImage.");
    if (context?.canvas.width !== width || context.canvas.height !== height)
      context = new OffscreenCanvas(width, height).getContext("2d", settings) ?? undefined;
    return context ?? unsupported(`the browser has no canvas of ${width} x ${height} pixels.`);
  };
}

/** Another origin's pixels taint a canvas for good, so after a failure the next call must get a new one. */
export function reading<Result>(
  { canvas }: OffscreenCanvasRenderingContext2D,
  read: () => Result,
): Result {
  try {
    return read();
  } catch (error) {
    canvas.width = 0;
    throw error;
  }
}
