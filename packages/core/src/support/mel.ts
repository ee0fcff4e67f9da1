/** HTK's mel scale, which is TensorFlow's. */

export const melOf = (hertz: number): number => 1127 * Math.log1p(hertz / 700);

/** Triangles that are evenly spaced on the mel scale, as a [bins, bands] matrix. */
export function melBands(
  bins: number,
  bands: number,
  nyquist: number,
  lowest: number,
  highest: number,
): Float32Array {
  const [low, high] = [lowest, highest].map(melOf);
  return Float32Array.from({ length: bins * bands }, (_, index) => {
    const [bin, band] = [Math.floor(index / bands), index % bands];
    const place = ((melOf((bin * nyquist) / (bins - 1)) - low) * (bands + 1)) / (high - low);
    return bin === 0 ? 0 : Math.max(1 - Math.abs(place - band - 1), 0);
  });
}
