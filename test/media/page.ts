/** The page's side of browser.test.ts. In a worker it answers one call. */
import * as tfn from "tfn";

/** "hardware" is WebGPU with an adapter that does not admit to being software. */
export async function start(backend) {
  if (backend === "hardware") {
    const info = {
      vendor: "a",
      architecture: "b",
      device: "",
      description: "",
      isFallbackAdapter: false,
    };
    for (const [name, value] of Object.entries(info))
      Object.defineProperty(GPUAdapterInfo.prototype, name, { get: () => value });
  }
  await tfn.init({ backend: backend === "hardware" ? "webgpu" : backend });
}

/** How often a frame and its mask are read back to the CPU, on their way through. */
export async function readBacks() {
  let count = 0;
  for (const [{ prototype }, name] of [
    [GPUBuffer, "mapAsync"],
    [OffscreenCanvasRenderingContext2D, "getImageData"],
  ])
    prototype[name] = new Proxy(prototype[name], {
      apply: (...call) => ++count && Reflect.apply(...call),
    });
  const source = await sourceOf("VideoFrame");
  using frame = tfn.fromPixels(source, { size: [8, 8], range: [0, 1] });
  using mask = tfn.mean(frame, -1);
  source.close();
  await tfn.draw(mask, new OffscreenCanvas(8, 8), { color: [1, 2, 3] });
  return count;
}

async function flat(tensor) {
  using own = tensor;
  return { shape: own.shape, values: Array.from(await own.data()) };
}

function canvasOf(source, width, height) {
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext("2d").drawImage(source, 0, 0);
  return canvas;
}

const shownOn = (canvas) => [
  ...canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data,
];

export const decoded = async (bytes, options) =>
  flat(await tfn.decodeImage(new Blob([bytes]), options));

/** Each frame as the browser shows it, in RGBA. */
export async function viewed(data, type) {
  const decoder = new ImageDecoder({ data, type, colorSpaceConversion: "none" });
  await Promise.all([decoder.tracks.ready, decoder.completed]);
  const frames = [];
  while (frames.length < decoder.tracks.selectedTrack.frameCount) {
    const { image } = await decoder.decode({ frameIndex: frames.length });
    frames.push(shownOn(canvasOf(image, image.displayWidth, image.displayHeight)));
    image.close();
  }
  return frames.flat();
}

const [HEIGHT, WIDTH] = [48, 80];

function gradient() {
  const pixels = new ImageData(WIDTH, HEIGHT);
  for (let at = 0; at < HEIGHT * WIDTH; at++)
    pixels.data.set([3 * (at % WIDTH), 5 * Math.floor(at / WIDTH), 99, 255], 4 * at);
  return pixels;
}

async function sourceOf(kind) {
  if (kind === "ImageData") return gradient();
  const bitmap = await createImageBitmap(gradient());
  const canvas = canvasOf(bitmap, WIDTH, HEIGHT);
  if (kind === "ImageBitmap") return bitmap;
  if (kind === "VideoFrame") return new VideoFrame(bitmap, { timestamp: 0 });
  if (kind === "canvas") return canvas;
  // Shown at another size than its own.
  const element = Object.assign(new Image(10, 10), {
    src: URL.createObjectURL(await canvas.convertToBlob()),
  });
  await element.decode();
  return element;
}

export async function pixels(kind, options, name = "fromPixels") {
  const source = await sourceOf(kind);
  const tensor = (name === "fromPixels" ? tfn.fromPixels : tfn.fromPixelsAsync)(source, options);
  source.close?.();
  source.data?.fill(0);
  return flat(await tensor);
}

/** One frame of the camera, by tfn from the video, and by tfn from the browser's copy of it. */
export async function camera(options) {
  const video = document.createElement("video");
  const early = await Promise.try(() => tfn.fromPixels(video)).catch(({ code }) => code);
  video.srcObject = await navigator.mediaDevices.getUserMedia({ video: true });
  await video.play();
  await new Promise((resolve) => video.requestVideoFrameCallback(resolve));
  video.pause();
  const { videoWidth: width, videoHeight: height } = video;
  const copy = canvasOf(video, width, height).getContext("2d").getImageData(0, 0, width, height);
  const found = [video, copy].map((source) => tfn.fromPixels(source, options));
  for (const track of video.srcObject.getTracks()) track.stop();
  return [early, ...(await Promise.all(found.map(flat)))];
}

/** Draws on a black canvas of 2 by 1. */
export async function drawn(values, dtype, options) {
  const canvas = new OffscreenCanvas(2, 1);
  canvas.getContext("2d").fillRect(0, 0, 2, 1);
  const image = tfn.tensor(values, undefined, dtype);
  const drawing = tfn.draw(image, canvas, options);
  image.dispose();
  await drawing;
  return shownOn(canvas);
}

export function inWorker(backend, name, ...args) {
  const script = `onmessage = async ({ data: [backend, name, args] }) => {
    const page = await import(${JSON.stringify(import.meta.url)});
    await page.start(backend).then(() => page[name](...args)).then(postMessage, reportError);
  }`;
  const worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })), {
    type: "module",
  });
  worker.postMessage([backend, name, args]);
  return new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => reject(new Error(message));
  }).finally(() => worker.terminate());
}
