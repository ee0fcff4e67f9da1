import { add, x, z } from "./declare.ts";

add("FFT IFFT FFT2D IFFT2D FFT3D IFFT3D", () => [z([2, 2, 3, 4])]);
for (const lengths of [[4], [5], [3], [3, 4], [2, 5], [2, 3, 4]]) {
  const suffix = lengths.length > 1 ? `${lengths.length}D` : "";
  add(`RFFT${suffix}`, () => [x([2, 3, 5]), lengths], { Tcomplex: "complex128" });
  add(`IRFFT${suffix}`, () => [z([2, 3, 3]), lengths], { Treal: "float64" });
}
add("RFFT", () => [x([2, 6]), [6]], { Tcomplex: "complex128" });
add("IRFFT", () => [z([2, 4]), [6]], { Treal: "float64" });
