/** Changing a signal's sample rate, as products with a windowed sinc. */
import { type TensorLike, tensor } from "../dispatch/create.ts";
import { op } from "../dispatch/execute-op.ts";
import { checkRank } from "../rules/rule.ts";
import { ceilQuotient, larger, minus, plus, times } from "../sizes/arithmetic.ts";
import { invalid } from "../support/errors.ts";
import { isFloat } from "../tensor/dtype.ts";
import { sizeOf } from "../tensor/shape.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { compose } from "./operands.ts";

/** Of the sinc, on each side. With the window below, what would alias is over 80 dB down. */
const ZERO_CROSSINGS = 32;
/** The share of the lower Nyquist frequency at which the response is a half. */
const CUTOFF = 0.91;
/** Outputs that one product makes. More would mostly multiply by zeros. */
const PHASES_IN_GROUP = 160;
const HIGHEST_RATE = 768_000;
/** The filter grows with the ratio. */
const MOST_RATIO = 1024;

export function checkRate(name: string, rate: number): void {
  if (!Number.isInteger(rate) || rate < 1 || rate > HIGHEST_RATE)
    invalid(`${name} must be a whole number of hertz, from 1 to ${HIGHEST_RATE}, not ${rate}.`);
}

const gcd = (a: number, b: number): number => (b === 0 ? a : gcd(b, a % b));

/** Under a Blackman-Nuttall window. `crossings` counts from the middle. */
function windowedSinc(crossings: number): number {
  if (Math.abs(crossings) >= ZERO_CROSSINGS) return 0;
  const angle = Math.PI * crossings;
  const cosine = (order: number): number => Math.cos((order * angle) / ZERO_CROSSINGS);
  const window = 0.3635819 + 0.4891775 * cosine(1) + 0.1365995 * cosine(2) + 0.0106411 * cosine(3);
  return angle === 0 ? 1 : (window * Math.sin(angle)) / angle;
}

/**
 * Resamples along the last axis, to ceil(samples × toRate / fromRate). What the new rate cannot hold
 * is filtered out, and the signal is taken as silent beyond its ends.
 *
 * @example
 * tfn.signal.resample(tfn.zeros([44100]), 44100, 16000); // float32 [16000]
 */
export function resample(signal: TensorLike, fromRate: number, toRate: number): Tensor {
  return compose("resample", [signal], (x) => {
    checkRate("fromRate", fromRate);
    checkRate("toRate", toRate);
    if (!isFloat(x.dtype)) invalid(`the signal must be of floats, not ${x.dtype}.`);
    const shape = checkRank("the signal", x, 1, Infinity);
    const step = fromRate / toRate;
    if (Math.max(step, 1 / step) > MOST_RATIO)
      invalid(`${fromRate} and ${toRate} Hz are over ${MOST_RATIO} times apart.`);
    if (fromRate === toRate) return x;

    // The filters repeat after `up` outputs, which take `down` inputs.
    const common = gcd(fromRate, toRate);
    const periods = Math.ceil(16 / (toRate / common));
    const [down, up] = [fromRate, toRate].map((rate) => (periods * rate) / common);
    const scale = CUTOFF * Math.min(1, 1 / step);
    const reach = Math.ceil(ZERO_CROSSINGS / scale);
    const [leading, length] = [shape.slice(0, -1), shape[x.rank - 1]];
    const [rows, blocks] = [sizeOf(leading), larger(1, ceilQuotient(length, down))];
    const after = plus(minus(times(blocks, down), length), reach + 1);
    const padded = op("Pad", [
      op("Reshape", [x, [rows, length]]),
      [
        [0, 0],
        [reach, after],
      ],
    ]);

    const groups: Tensor[] = [];
    for (let first = 0; first < up; first += PHASES_IN_GROUP) {
      const phases = Math.min(PHASES_IN_GROUP, up - first);
      const start = Math.floor(first * step);
      const taps = Math.floor((first + phases - 1) * step) - start + 2 * reach + 1;
      const weights = Float64Array.from({ length: taps * phases }, (_, at) => {
        const [tap, phase] = [Math.floor(at / phases), at % phases];
        return scale * windowedSinc(scale * (start + tap - reach - (first + phase) * step));
      });
      const span = plus(times(minus(blocks, 1), down), taps);
      const groupOf = (): Tensor => {
        const part = op("Reshape", [
          op("Slice", [padded, [0, start], [rows, span]]),
          [rows, 1, span, 1],
        ]);
        const filter = tensor(weights, [1, taps, 1, phases], x.dtype);
        return op("Conv2D", [part, filter], { strides: [1, 1, down, 1], padding: "VALID" });
      };
      groups.push(compose("resample", [], groupOf));
    }
    const joined = groups.length > 1 ? op("ConcatV2", [groups, 3]) : groups[0];
    const wanted = ceilQuotient(times(length, up), down);
    const whole = op("Reshape", [joined, [rows, times(blocks, up)]]);
    return op("Reshape", [op("Slice", [whole, [0, 0], [rows, wanted]]), [...leading, wanted]]);
  });
}
