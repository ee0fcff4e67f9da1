import { asAxisSize, isLess, plus, quotient } from "../sizes/arithmetic.ts";
import { invalid } from "../support/errors.ts";
import { formatShape, type Shape } from "../tensor/shape.ts";
import { checkRank, type Inferred, type Rule, type Rules, rule, vectorOf } from "./rule.ts";

export interface FourierGeometry extends Inferred {
  /** Of the transforms along the last axes. */
  readonly lengths: Shape;
}

const fourier = (kind: string, rank: number): Rule<FourierGeometry> =>
  rule(
    ([x, given]) => {
      const shape = checkRank("the input", x, rank, Infinity);
      if (!given) return { shapes: [shape], lengths: shape.slice(-rank) };
      const lengths = vectorOf("fft_length", given, rank).map(asAxisSize);
      // libtensorflow aborts on a length of 0, unless there is nothing to transform.
      if (lengths.some((length) => isLess(length, x.size === 0 ? 0 : 1))) {
        invalid(`fft_length must be positive, but is [${lengths}].`);
      }
      const bins = lengths.with(-1, plus(quotient(lengths[rank - 1], 2), 1));
      const [from, to] = kind === "RFFT" ? [lengths, bins] : [bins, lengths];
      const sizes = shape.slice(-rank);
      if (sizes.some((size, axis) => size !== 0 && isLess(size, from[axis]))) {
        const needed = `fft_length [${lengths}] needs last axes of at least ${formatShape(from)}`;
        invalid(`${needed}, but the input has shape ${formatShape(shape)}. Pad it first.`);
      }
      const kept = to.map((size, axis) => (sizes[axis] === 0 || lengths[axis] === 0 ? 0 : size));
      return { shapes: [[...shape.slice(0, -rank), ...kept]], lengths };
    },
    { values: kind.includes("R") ? [1] : [] },
  );

export const spectralRules: Rules = Object.fromEntries(
  ["FFT", "IFFT", "RFFT", "IRFFT"].flatMap((kind) =>
    ["", "2D", "3D"].map((suffix, index) => [kind + suffix, fourier(kind, index + 1)]),
  ),
);
