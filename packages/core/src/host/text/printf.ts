/** C's %f, %e and %g. JavaScript's own methods round ties differently, and stop at 1e21. */

/** `magnitude` times 10^`power`, rounded exactly, with ties to even. */
function scaled(magnitude: number, power: number): string {
  let [numerator, denominator] = [1n, 1n];
  let whole = magnitude;
  for (; whole % 1 !== 0; whole *= 2) denominator *= 2n;
  if (power < 0) denominator *= 10n ** BigInt(-power);
  else numerator = 10n ** BigInt(power);
  numerator *= BigInt(whole);
  const floor = numerator / denominator;
  const roundsUp = 2n * (numerator % denominator) + (floor & 1n) > denominator;
  return String(roundsUp ? floor + 1n : floor);
}

function withPoint(digits: string, places: number): string {
  const padded = digits.padStart(places + 1, "0");
  return places > 0 ? `${padded.slice(0, -places)}.${padded.slice(-places)}` : padded;
}

function formatMagnitude(magnitude: number, style: "f" | "e" | "g", precision: number): string {
  if (!Number.isFinite(magnitude)) return magnitude ? "inf" : "nan";
  if (style === "f") return withPoint(scaled(magnitude, precision), precision);
  const places = style === "g" ? Math.max(precision - 1, 0) : precision;
  let exponent = Number(magnitude.toExponential(30).split("e")[1]);
  if (scaled(magnitude, places - exponent).length > places + 1) exponent++;
  const isPlain = style === "g" && exponent >= -4 && exponent <= places;
  let text = withPoint(scaled(magnitude, places - exponent), isPlain ? places - exponent : places);
  if (style === "g" && text.includes(".")) text = text.replace(/\.?0*$/, "");
  const suffix = `e${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(2, "0")}`;
  return isPlain ? text : text + suffix;
}

export const formatFloat = (value: number, style: "f" | "e" | "g", precision = 6): string =>
  (value < 0 || Object.is(value, -0) ? "-" : "") +
  formatMagnitude(Math.abs(value), style, precision);
