/** Random tensors. They come from stateless ops, so both backends draw the same numbers. */

import { type TensorLike, tensor } from "../dispatch/create.ts";
import { executeOp, op } from "../dispatch/execute-op.ts";
import { activeTrace } from "../dispatch/symbolic.ts";
import { isAtMost, minus } from "../sizes/arithmetic.ts";
import { unwatched } from "../sizes/reading.ts";
import { checkType } from "../support/arguments.ts";
import { invalid } from "../support/errors.ts";
import { type DType, isFloat, isInteger } from "../tensor/dtype.ts";
import { tidy } from "../tensor/lifetime.ts";
import type { Shape } from "../tensor/shape.ts";
import { fromHost, Tensor } from "../tensor/tensor.ts";
import { compose } from "./operands.ts";
import { stateVariable } from "./random-state.ts";

/**
 * An integer, or a tensor of two. The same seed always gives the same numbers. Without one, each
 * call draws new numbers, under `jit` too.
 */
export type Seed = number | bigint | Tensor;

function seedOf(seed: Seed | undefined): Tensor {
  if (seed instanceof Tensor) return seed;
  if (seed !== undefined) return tensor([seed, 0], null, "int64");
  const counter = stateVariable();
  if (activeTrace() || !counter.storage.isReadable) return counter.assignAdd([0, 1]).read();
  // Outside a trace, counting on the host saves an op.
  const { dtype, shape } = counter;
  const data = counter.host<BigInt64Array>().slice();
  data[1]++;
  const next = fromHost({ dtype, shape, data });
  counter.assign(next);
  return next;
}

/**
 * Makes every later draw repeatable: initial weights, dropout and the functions here.
 *
 * @example
 * tfn.setSeed(42);
 * tfn.randomNormal([2]); // the same on every run
 */
export function setSeed(seed: number | bigint): void {
  setRandomState([seed, 0]);
}

/**
 * The seed and the number of draws made so far, to keep in a checkpoint.
 *
 * @example
 * const [seed, draws] = tfn.getRandomState();
 */
export function getRandomState(): [seed: bigint, draws: bigint] {
  const [seed, draws] = stateVariable().host<BigInt64Array>();
  return [seed, draws];
}

/**
 * Goes back to a state from `getRandomState`, so that the same numbers are drawn again.
 *
 * @example
 * const saved = tfn.getRandomState();
 * tfn.randomUniform([3]);
 * tfn.setRandomState(saved);
 */
export function setRandomState(saved: readonly [number | bigint, number | bigint]): void {
  stateVariable().assign(saved);
}

/** Skips the steps that would change nothing. */
function rescaled(x: Tensor, scale: number, offset: number): Tensor {
  const scaled = scale === 1 ? x : op("Mul", [x, scale]);
  return offset === 0 ? scaled : op("AddV2", [scaled, offset]);
}

/**
 * Draws evenly from `minval` up to, but not including, `maxval`.
 *
 * @example
 * tfn.randomUniform([2, 3], -1, 1);
 */
export function randomUniform(
  shape: Shape,
  minval: number = 0,
  maxval: number = 1,
  dtype: DType = "float32",
  seed?: Seed,
): Tensor {
  return tidy(() =>
    isInteger(dtype)
      ? op("StatelessRandomUniformInt", [shape, seedOf(seed), minval, maxval], { dtype })
      : rescaled(
          op("StatelessRandomUniform", [shape, seedOf(seed)], { dtype }),
          checkType("maxval", maxval, "number") - minval,
          minval,
        ),
  );
}

/**
 * Draws int32 values evenly from `minval` up to, but not including, `maxval`.
 *
 * @example
 * tfn.randomUniformInt([5], 1, 7);
 */
export function randomUniformInt(
  shape: Shape,
  minval: number,
  maxval: number,
  seed?: Seed,
): Tensor {
  return randomUniform(shape, minval, maxval, "int32", seed);
}

/**
 * Draws from a normal distribution.
 *
 * @example
 * tfn.randomNormal([2, 2], 0, 0.1);
 */
export function randomNormal(
  shape: Shape,
  mean: number = 0,
  stdDev: number = 1,
  dtype: DType = "float32",
  seed?: Seed,
): Tensor {
  return tidy(() =>
    rescaled(op("StatelessRandomNormal", [shape, seedOf(seed)], { dtype }), stdDev, mean),
  );
}

/**
 * Draws from the gamma distribution of shape `alpha` and rate `beta`. As in TensorFlow, and unlike
 * in TF.js, the mean is `alpha / beta`. In a page, first `await tfn.loadRareOps()`.
 *
 * @example
 * tfn.randomGamma([2, 2], 3);
 */
export function randomGamma(
  shape: Shape,
  alpha: number,
  beta: number = 1,
  dtype: DType = "float32",
  seed?: Seed,
): Tensor {
  if (!(alpha > 0 && beta > 0))
    invalid(`randomGamma: alpha and beta must be above 0, but are ${alpha} and ${beta}.`);
  return tidy(() =>
    rescaled(
      op("StatelessRandomGammaV2", [shape, seedOf(seed), tensor(alpha, [], dtype)]),
      1 / beta,
      0,
    ),
  );
}

/**
 * Draws from the normal distribution with mean 0 and standard deviation 1.
 *
 * @example
 * tfn.randomStandardNormal([4]);
 */
export function randomStandardNormal(shape: Shape, dtype?: DType, seed?: Seed): Tensor {
  return randomNormal(shape, 0, 1, dtype, seed);
}

/**
 * Draws from a normal distribution, and draws again any value two standard deviations out.
 *
 * @example
 * tfn.truncatedNormal([3, 3], 0, 0.05);
 */
export function truncatedNormal(
  shape: Shape,
  mean: number = 0,
  stdDev: number = 1,
  dtype: DType = "float32",
  seed?: Seed,
): Tensor {
  return tidy(() =>
    rescaled(op("StatelessTruncatedNormal", [shape, seedOf(seed)], { dtype }), stdDev, mean),
  );
}

function drawClasses(rows: Tensor, count: number, seed: Tensor, normalized: boolean): Tensor {
  const [batch, classes] = rows.shape;
  // On several rows this op's results depend on libtensorflow's threads, and on long ones it is slow.
  if (batch === 1 && isAtMost(classes, 1024) && !normalized) {
    return op("StatelessMultinomial", [rows, count, seed], { output_dtype: "int32" });
  }
  const shares = op("Cast", [normalized ? rows : op("Softmax", [rows])], { DstT: "float64" });
  const totals = op("Cumsum", [shares, 1]);
  const units = randomUniform([batch, count], 0, 1, "float64", seed);
  const targets = op("Mul", [units, op("GatherV2", [totals, [minus(classes, 1)], 1])]);
  return op("Minimum", [op("UpperBound", [totals, targets]), minus(classes, 1)]);
}

/**
 * Draws int32 class indices from logits of shape [classes] or [batch, classes]. If `normalized`,
 * they are probabilities instead.
 *
 * @example
 * tfn.multinomial([0.75, 0.25], 3, undefined, true);
 */
export function multinomial(
  logits: TensorLike,
  numSamples: number,
  seed?: Seed,
  normalized: boolean = false,
): Tensor {
  return compose("multinomial", [logits], (given) => {
    checkType("normalized", normalized, "boolean");
    const classes = given.shape.at(-1);
    if (!classes || given.rank > 2) {
      invalid(`multinomial takes [classes] or [batch, classes], but got [${given.shape}].`);
    }
    const rows = given.rank === 2 ? given : op("Reshape", [given, [1, classes]]);
    const drawn = drawClasses(rows, numSamples, seedOf(seed), normalized);
    return given.rank === 2 ? drawn : op("Reshape", [drawn, [numSamples]]);
  });
}

/**
 * Puts the slices along the first axis in a random order.
 *
 * @example
 * tfn.randomShuffle([[1, 2], [3, 4], [5, 6]]);
 */
export function randomShuffle(x: TensorLike, seed?: Seed): Tensor {
  return tidy(() =>
    op("StatelessShuffle", [x, ...executeOp("StatelessRandomGetKeyCounter", [seedOf(seed)]), 1]),
  );
}

/**
 * Zeroes each element with probability `rate`, and scales the rest so that the mean is kept.
 * Elements share their fate along an axis where `noiseShape` is 1; null there means x's own size.
 *
 * @example
 * tfn.dropout([1, 2, 3, 4], 0.25);
 */
export function dropout(
  x: TensorLike,
  rate: number,
  noiseShape?: readonly (number | null)[] | null,
  seed?: Seed,
): Tensor {
  if (noiseShape != null) checkType("noiseShape", noiseShape, "array");
  if (!(rate >= 0 && rate < 1)) invalid(`the dropout rate must be in [0, 1), but is ${rate}.`);
  return tidy(() => {
    const input = x instanceof Tensor ? x.share() : tensor(x);
    if (!isFloat(input.dtype)) invalid(`dropout needs floats, but got ${input.dtype}.`);
    if (rate === 0) return input;
    const own = unwatched(() => input.shape);
    const shape =
      noiseShape?.map((size, axis) => size ?? own[axis + input.rank - noiseShape.length]) ?? own;
    const isKept = op("GreaterEqual", [randomUniform(shape, 0, 1, "float32", seed), rate]);
    return op("SelectV2", [isKept, op("Mul", [input, 1 / (1 - rate)]), 0]);
  });
}
