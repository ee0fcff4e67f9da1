/** How long a 720p frame holds a page's thread, on its way to a model and from its mask to a canvas. */
import * as tfn from "tfn";

const [HEIGHT, WIDTH, SIDE, ROUNDS] = [720, 1280, 256, 60];

async function sourceOf(kind: string): Promise<tfn.PixelSource> {
  if (kind === "video") {
    const video = document.createElement("video");
    video.srcObject = await navigator.mediaDevices.getUserMedia({
      video: { width: WIDTH, height: HEIGHT },
    });
    await video.play();
    return video;
  }
  const data = new ImageData(
    Uint8ClampedArray.from({ length: 4 * HEIGHT * WIDTH }, (_, at) =>
      at % 4 === 3 ? 255 : at % 251,
    ),
    WIDTH,
  );
  if (kind === "ImageData") return data;
  const canvas = new OffscreenCanvas(WIDTH, HEIGHT);
  canvas.getContext("2d")?.putImageData(data, 0, 0);
  return kind === "canvas" ? canvas : createImageBitmap(canvas);
}

const median = (times: number[]): number => times.toSorted((a, b) => a - b)[times.length >> 1];

export async function measure(kind: string, isAsync: boolean): Promise<number[]> {
  await tfn.init();
  const source = await sourceOf(kind);
  const canvas = new OffscreenCanvas(SIDE, SIDE);
  const [reading, waiting, drawing]: number[][] = [[], [], []];
  while (reading.length < ROUNDS) {
    // A camera's next frame has yet to be converted from YUV.
    await new Promise((resolve) =>
      source instanceof HTMLVideoElement
        ? source.requestVideoFrameCallback(resolve)
        : requestAnimationFrame(resolve),
    );
    let startMs = performance.now();
    const making = (isAsync ? tfn.fromPixelsAsync : tfn.fromPixels)(source, {
      size: [SIDE, SIDE],
      fit: "crop",
      range: [0, 1],
      batch: true,
    });
    reading.push(performance.now() - startMs);
    using frame = await making;
    waiting.push(performance.now() - startMs);
    using mask = tfn.mean(frame, -1);
    startMs = performance.now();
    await tfn.draw(mask, canvas, { color: [0, 200, 0] });
    drawing.push(performance.now() - startMs);
  }
  return [reading, waiting, drawing].map(median);
}
