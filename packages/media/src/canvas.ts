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
