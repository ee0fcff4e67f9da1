/** Learning rates as functions of the step. They are made of ops, so `jit` cannot freeze them. */
import {
  add,
  cast,
  ceil,
  cos,
  div,
  equal,
  floor,
  gather,
  greater,
  less,
  log,
  minimum,
  mul,
  pow,
  sub,
  sum,
  type Tensor,
  type TensorLike,
  tidy,
  where,
} from "@tfn/core";
import { invalid, unsupported } from "@tfn/core/internal";
import { checkRange, fromKeras, type KerasConfig, toKeras, withDefaults } from "./options.ts";

/** Gives the learning rate, a scalar, from the number of steps taken so far, a float32 scalar. */
export type Schedule = (step: Tensor) => TensorLike;

/** A schedule that Keras has too, and that can therefore be saved. */
export interface KerasSchedule {
  (step: TensorLike): Tensor;
  /** The settings as Keras serialises them. */
  getConfig(): KerasConfig;
}

const NAMES: Readonly<Record<string, string>> = {
  CosineDecayRestarts: "SGDRDecay",
  PiecewiseConstantDecay: "PiecewiseConstant",
};

const schedule = (
  className: string,
  options: object,
  rate: (step: Tensor) => Tensor,
): KerasSchedule =>
  Object.assign((step: TensorLike) => tidy(() => rate(cast(step, "float32"))), {
    getConfig: () =>
      toKeras("keras.optimizers.schedules", className, {
        ...options,
        name: NAMES[className] ?? className,
      }),
  });

export interface DecayOptions {
  readonly initialLearningRate: number;
  readonly decaySteps: number;
}

/** A rate that falls by `decayRate` for every `decaySteps`. */
export interface RateDecayOptions extends DecayOptions {
  readonly decayRate: number;
  /** Decays once every `decaySteps`, instead of smoothly. */
  readonly staircase?: boolean;
}

/** A rate that falls to `endLearningRate` over `decaySteps`. */
export interface PolynomialDecayOptions extends DecayOptions {
  readonly endLearningRate?: number;
  readonly power?: number;
  /** Past `decaySteps`, decays towards its next multiple instead of staying at the end. */
  readonly cycle?: boolean;
}

/** A rate that follows half a cosine down, perhaps after a warm-up. */
export interface CosineDecayOptions extends DecayOptions {
  /** The final rate, as a fraction of the highest. */
  readonly alpha?: number;
  /** The rate first climbs to this, in a straight line over `warmupSteps`. */
  readonly warmupTarget?: number | null;
  readonly warmupSteps?: number;
}

/** A rate that follows half a cosine down, again and again. */
export interface CosineRestartsOptions {
  readonly initialLearningRate: number;
  readonly firstDecaySteps: number;
  /** Each period is this many times as long as the one before. */
  readonly tMul?: number;
  /** Each period starts this many times as high as the one before. */
  readonly mMul?: number;
  readonly alpha?: number;
}

/** A rate that changes at set steps. */
export interface PiecewiseOptions {
  /** The last step of each rate but the final one, in rising order. */
  readonly boundaries: readonly number[];
  /** The rates: one more than there are boundaries. */
  readonly values: readonly number[];
}

// NaN marks an option that has no default.
const DEFAULTS = {
  rate: { initialLearningRate: NaN, decaySteps: NaN, decayRate: NaN, staircase: false },
  polynomial: {
    initialLearningRate: NaN,
    decaySteps: NaN,
    endLearningRate: 1e-4,
    power: 1,
    cycle: false,
  },
  cosine: {
    initialLearningRate: NaN,
    decaySteps: NaN,
    alpha: 0,
    warmupTarget: null as number | null,
    warmupSteps: 0,
  },
  restarts: { initialLearningRate: NaN, firstDecaySteps: NaN, tMul: 2, mMul: 1, alpha: 0 },
  piecewise: { boundaries: [] as readonly number[], values: [] as readonly number[] },
};

function rateDecay(
  owner: string,
  className: string,
  given: RateDecayOptions,
  factor: (periods: Tensor, rate: number) => Tensor,
): KerasSchedule {
  const options = withDefaults(owner, given, DEFAULTS.rate);
  const { initialLearningRate, decaySteps, decayRate, staircase } = options;
  checkRange("at least 0", { initialLearningRate, decayRate });
  checkRange("above 0", { decaySteps });
  return schedule(className, options, (step) => {
    const periods = div(step, decaySteps);
    return mul(initialLearningRate, factor(staircase ? floor(periods) : periods, decayRate));
  });
}

/**
 * initialLearningRate × decayRate ^ (step ÷ decaySteps).
 *
 * @example
 * tfn.train.exponentialDecay({ initialLearningRate: 1, decaySteps: 10, decayRate: 0.5 })(20); // 0.25
 */
export const exponentialDecay = (options: RateDecayOptions): KerasSchedule =>
  rateDecay("exponentialDecay", "ExponentialDecay", options, (periods, rate) => pow(rate, periods));

/**
 * initialLearningRate ÷ (1 + decayRate × step ÷ decaySteps).
 *
 * @example
 * tfn.train.inverseTimeDecay({ initialLearningRate: 1, decaySteps: 10, decayRate: 0.5 })(20); // 0.5
 */
export const inverseTimeDecay = (options: RateDecayOptions): KerasSchedule =>
  rateDecay("inverseTimeDecay", "InverseTimeDecay", options, (periods, rate) =>
    div(1, add(1, mul(rate, periods))),
  );

/**
 * Falls to `endLearningRate` over `decaySteps`: in a straight line, unless `power` says otherwise.
 *
 * @example
 * tfn.train.polynomialDecay({ initialLearningRate: 1, decaySteps: 4, endLearningRate: 0 })(1); // 0.75
 */
export function polynomialDecay(given: PolynomialDecayOptions): KerasSchedule {
  const options = withDefaults("polynomialDecay", given, DEFAULTS.polynomial);
  const { initialLearningRate, decaySteps, endLearningRate, power, cycle } = options;
  checkRange("at least 0", { initialLearningRate, endLearningRate, power });
  checkRange("above 0", { decaySteps });
  return schedule("PolynomialDecay", options, (step) => {
    const periods = div(step, decaySteps);
    const done = cycle
      ? div(periods, where(equal(step, 0), 1, ceil(periods)))
      : minimum(periods, 1);
    return add(
      mul(initialLearningRate - endLearningRate, pow(sub(1, done), power)),
      endLearningRate,
    );
  });
}

/** From 1 down to 0, as `done` goes from 0 to 1. */
const halfCosine = (done: Tensor): Tensor => mul(0.5, add(1, cos(mul(Math.PI, done))));

/**
 * Falls along half a cosine over `decaySteps`, after any warm-up.
 *
 * @example
 * tfn.train.cosineDecay({ initialLearningRate: 1, decaySteps: 10 })(5); // 0.5
 */
export function cosineDecay(given: CosineDecayOptions): KerasSchedule {
  const options = withDefaults("cosineDecay", given, DEFAULTS.cosine);
  const { initialLearningRate, decaySteps, alpha, warmupTarget, warmupSteps } = options;
  const peak = warmupTarget ?? initialLearningRate;
  checkRange("at least 0", { initialLearningRate, alpha, warmupTarget: peak, warmupSteps });
  checkRange("above 0", { decaySteps });
  const decay = (step: Tensor): Tensor =>
    mul(peak, add(mul(1 - alpha, halfCosine(div(minimum(step, decaySteps), decaySteps))), alpha));
  return schedule("CosineDecay", options, (step) => {
    if (warmupTarget === null) return decay(step);
    const climbing = add(
      mul(div(step, warmupSteps), peak - initialLearningRate),
      initialLearningRate,
    );
    return where(less(step, warmupSteps), climbing, decay(sub(step, warmupSteps)));
  });
}

/**
 * Falls along half a cosine, and starts again, over and over.
 *
 * @example
 * tfn.train.cosineDecayRestarts({ initialLearningRate: 1, firstDecaySteps: 10 })(20); // 0.5
 */
export function cosineDecayRestarts(given: CosineRestartsOptions): KerasSchedule {
  const options = withDefaults("cosineDecayRestarts", given, DEFAULTS.restarts);
  const { initialLearningRate, firstDecaySteps, tMul, mMul, alpha } = options;
  checkRange("at least 0", { initialLearningRate, mMul, alpha });
  checkRange("above 0", { firstDecaySteps, tMul });
  return schedule("CosineDecayRestarts", options, (step) => {
    const elapsed = div(step, firstDecaySteps);
    const restarts = floor(
      tMul === 1 ? elapsed : div(log(sub(1, mul(elapsed, 1 - tMul))), Math.log(tMul)),
    );
    const length = pow(tMul, restarts);
    const start = tMul === 1 ? restarts : div(sub(1, length), 1 - tMul);
    const height = mul(pow(mMul, restarts), halfCosine(div(sub(elapsed, start), length)));
    return mul(initialLearningRate, add(mul(1 - alpha, height), alpha));
  });
}

/**
 * `values[0]` up to and including step `boundaries[0]`, then `values[1]`, and so on.
 *
 * @example
 * tfn.train.piecewiseConstantDecay({ boundaries: [10], values: [1, 0.1] })(11); // 0.1
 */
export function piecewiseConstantDecay(given: PiecewiseOptions): KerasSchedule {
  const options = structuredClone(
    withDefaults("piecewiseConstantDecay", given, DEFAULTS.piecewise),
  );
  const { boundaries, values } = options;
  if (
    values.length !== boundaries.length + 1 ||
    boundaries.some((step, index) => step <= boundaries[index - 1])
  ) {
    invalid(
      `Boundaries must rise, and be one fewer than the values, but are [${boundaries}] for [${values}].`,
    );
  }
  for (const value of values) checkRange("at least 0", { "each value": value });
  return schedule("PiecewiseConstantDecay", options, (step) =>
    gather(values, sum(cast(greater(step, boundaries), "int32"))),
  );
}

export function scheduleFromConfig({ class_name, config }: KerasConfig): KerasSchedule {
  const known = new Map<string, [(options: never) => KerasSchedule, object]>([
    ["ExponentialDecay", [exponentialDecay, DEFAULTS.rate]],
    ["InverseTimeDecay", [inverseTimeDecay, DEFAULTS.rate]],
    ["PolynomialDecay", [polynomialDecay, DEFAULTS.polynomial]],
    ["CosineDecay", [cosineDecay, DEFAULTS.cosine]],
    ["CosineDecayRestarts", [cosineDecayRestarts, DEFAULTS.restarts]],
    ["PiecewiseConstantDecay", [piecewiseConstantDecay, DEFAULTS.piecewise]],
  ]);
  const [make, defaults] =
    known.get(class_name) ??
    unsupported(`There is no schedule ${class_name}, only ${[...known.keys()].join(", ")}.`);
  return make(fromKeras({ class_name, config }, defaults, ["name"]) as never);
}
