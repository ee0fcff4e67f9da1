/** Windows, and the convolution kernel that computes a short-time Fourier transform. */
import { type Tensor, tensor } from "@tfn/core";
import { formatShape, invalid, type Spec, unsupported } from "@tfn/core/internal";
import { range } from "./math.ts";

/** Each is a sum of cosines, with these coefficients and alternating signs. */
const WINDOWS = {
  hann: [0.5, 0.5],
  hamming: [0.54, 0.46],
  blackman: [0.42, 0.5, 0.08],
  boxcar: [1],
};

export type WindowName = keyof typeof WINDOWS;

/** `period` is the distance between the window's two low ends. */
export function windowOf(name: WindowName | null, length: number, period: number): number[] {
  if (name !== null && !Object.hasOwn(WINDOWS, name))
    unsupported(`there is no window "${name}", only ${Object.keys(WINDOWS).join(", ")}.`);
  return range(0, length).map((at) => {
    const angle = (2 * Math.PI * at) / (period || 1);
    return WINDOWS[name ?? "boxcar"].reduce(
      (sum, weight, order) => sum + (-1) ** order * weight * Math.cos(order * angle),
      0,
    );
  });
}

export interface FourierOptions {
  readonly side?: "real" | "imag";
  readonly window?: WindowName | null;
  readonly scaling?: "density" | "spectrum" | null;
  readonly periodic?: boolean;
}

export function fourierKernel({ shape, dtype }: Spec, options: FourierOptions): Tensor {
  const { side = "real", window = "hann", scaling = "density", periodic = false } = options;
  if (shape.length !== 3 || shape[1] !== 1)
    invalid(`an STFT kernel has shape [frame, 1, bins], not ${formatShape(shape)}.`);
  const [length, , bins] = shape;
  const taper = windowOf(window, length, periodic ? length : length - 1);
  const divisors = {
    density: Math.sqrt(taper.reduce((sum, weight) => sum + weight ** 2, 0)),
    spectrum: taper.reduce((sum, weight) => sum + Math.abs(weight), 0),
  };
  const divisor = window && scaling ? divisors[scaling] : 1;
  const wave = side === "real" ? Math.cos : Math.sin;
  const values = taper.flatMap((weight, time) =>
    range(0, bins).map((bin) => (weight * wave((-Math.PI * time * bin) / (bins - 1))) / divisor),
  );
  return tensor(values, shape, dtype);
}
