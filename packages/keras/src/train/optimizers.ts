/** Keras 3's optimizers, with its defaults and formulas. Updates are elementwise, so they fuse. */

import {
  add,
  cast,
  div,
  maximum,
  mul,
  pow,
  sign,
  sqrt,
  square,
  sub,
  type Tensor,
  type Variable,
} from "@tfn/core";
import { checkType, unsupported } from "@tfn/core/internal";
import { Optimizer, type OptimizerOptions } from "./optimizer.ts";
import { checkRange, fromKeras, type KerasConfig, withDefaults } from "./options.ts";
import { type Schedule, scheduleFromConfig } from "./schedules.ts";

/** The options of `sgd`. */
export interface SgdOptions extends OptimizerOptions {
  readonly momentum?: number;
  readonly nesterov?: boolean;
}

/** The options of `adam` and `adamw`. */
export interface AdamOptions extends OptimizerOptions {
  readonly beta1?: number;
  readonly beta2?: number;
  readonly epsilon?: number;
  /** Divides by the largest second moment so far, instead of the present one. */
  readonly amsgrad?: boolean;
}

/** The options of `rmsprop`. */
export interface RmspropOptions extends OptimizerOptions {
  readonly rho?: number;
  readonly momentum?: number;
  readonly epsilon?: number;
  /** Divides by the gradient's variance, instead of its second moment. */
  readonly centered?: boolean;
}

/** The options of `adagrad`. */
export interface AdagradOptions extends OptimizerOptions {
  readonly initialAccumulatorValue?: number;
  readonly epsilon?: number;
}

/** The options of `nadam`. */
export type NadamOptions = Omit<AdamOptions, "amsgrad">;

/** The options of `lion`. */
export interface LionOptions extends OptimizerOptions {
  readonly beta1?: number;
  readonly beta2?: number;
}

/** Options, or just the learning rate. */
type Given<Options> = Options | number | Schedule;

const defaultsOf = <Own>(
  name: string,
  learningRate: number,
  own: Own,
): Required<OptimizerOptions> & Own => ({
  name,
  learningRate,
  weightDecay: null,
  clipNorm: null,
  globalClipNorm: null,
  clipValue: null,
  ...own,
});

const ADAM = { beta1: 0.9, beta2: 0.999, epsilon: 1e-7, amsgrad: false };
const DEFAULTS = {
  SGD: () => defaultsOf("sgd", 0.01, { momentum: 0, nesterov: false }),
  Adam: () => defaultsOf("adam", 0.001, ADAM),
  AdamW: () => ({ ...defaultsOf("adamw", 0.001, ADAM), weightDecay: 0.004 }),
  RMSprop: () =>
    defaultsOf("rmsprop", 0.001, { rho: 0.9, momentum: 0, epsilon: 1e-7, centered: false }),
  Adagrad: () => defaultsOf("adagrad", 0.001, { initialAccumulatorValue: 0.1, epsilon: 1e-7 }),
  Nadam: () => defaultsOf("nadam", 0.001, { beta1: 0.9, beta2: 0.999, epsilon: 1e-7 }),
  Lion: () => defaultsOf("lion", 0.001, { beta1: 0.9, beta2: 0.99 }),
};

type ClassName = keyof typeof DEFAULTS;

function optionsFor<Name extends ClassName>(
  className: Name,
  given: Given<object>,
  extra: unknown[],
): ReturnType<(typeof DEFAULTS)[Name]> {
  // TF.js takes its settings in a row, and ignoring them would train with others.
  if (extra.length > 0)
    unsupported(`${className} takes the learning rate alone, or one object of options.`);
  const options = typeof given === "object" ? given : { learningRate: given };
  return withDefaults(className.toLowerCase(), options, DEFAULTS[className]()) as never;
}

/**
 * Gradient descent, with momentum if asked. The learning rate defaults to 0.01.
 *
 * @example
 * const w = tfn.variable(1);
 * const sgd = tfn.train.sgd({ learningRate: 0.1, momentum: 0.9 });
 * sgd.minimize(() => tfn.squaredDifference(w, 3), [w]); // 4
 * w.read(); // 1.4
 */
export function sgd(given: Given<SgdOptions> = {}, ...extra: never[]): Optimizer {
  const options = optionsFor("SGD", given, extra);
  const { momentum, nesterov } = options;
  checkRange("from 0 to 1", { momentum });
  return new Optimizer(
    {
      className: "SGD",
      slots: momentum ? [["momentum"]] : [],
      prepare:
        (rate) =>
        (weight, gradient, { momentum: velocity }) => {
          const descent = mul(gradient, rate);
          if (!momentum) return void weight.assignSub(descent);
          const next = (): Tensor => sub(mul(velocity, momentum), descent);
          velocity.assign(next());
          weight.assignAdd(nesterov ? next() : velocity);
        },
    },
    options,
  );
}

/** Moves a running average a fraction of the way towards `value`. */
const follow = (average: Variable, value: Tensor, fraction: number): Variable =>
  average.assignAdd(mul(sub(value, average), fraction));

function adamOf(
  className: "Adam" | "AdamW",
  given: Given<AdamOptions>,
  extra: unknown[],
): Optimizer {
  const options = optionsFor(className, given, extra);
  const { beta1, beta2, epsilon, amsgrad } = options;
  checkRange("at least 0 and below 1", { beta1, beta2 });
  checkRange("at least 0", { epsilon });
  return new Optimizer(
    {
      className,
      slots: [["momentum", "velocity"], amsgrad ? ["velocity_hat"] : []],
      prepare(rate, steps) {
        // In half precision 0.999 would round to 1, or nearly.
        const count = add(cast(steps, rate.dtype === "float64" ? "float64" : "float32"), 1);
        const correction = div(sqrt(sub(1, pow(beta2, count))), sub(1, pow(beta1, count)));
        const alpha = mul(rate, cast(correction, rate.dtype));
        return (weight, gradient, { momentum, velocity, velocity_hat: highest }) => {
          follow(momentum, gradient, 1 - beta1);
          follow(velocity, square(gradient), 1 - beta2);
          const second = amsgrad ? highest.assign(maximum(highest, velocity)) : velocity;
          weight.assignSub(div(mul(momentum, alpha), add(sqrt(second), epsilon)));
        };
      },
    },
    options,
  );
}

/**
 * Adam. The learning rate defaults to 0.001.
 *
 * @example
 * const w = tfn.variable(1);
 * const adam = tfn.train.adam({ learningRate: 0.1 });
 * const step = tfn.jit((x) => adam.minimize(() => tfn.squaredDifference(w, x), [w]));
 * step(tfn.scalar(3)); // 4
 * w.read(); // 1.1
 */
export const adam = (options: Given<AdamOptions> = {}, ...extra: never[]): Optimizer =>
  adamOf("Adam", options, extra);

/**
 * Adam with a `weightDecay` of 0.004 by default.
 *
 * @example
 * const w = tfn.variable(1);
 * tfn.train.adamw({ learningRate: 0.1, weightDecay: 0.5 }).applyGradients([[w, 0]]);
 * w.read(); // 0.95
 */
export const adamw = (options: Given<AdamOptions> = {}, ...extra: never[]): Optimizer =>
  adamOf("AdamW", options, extra);

/**
 * Divides each gradient by the root of its running mean square. The learning rate defaults to
 * 0.001.
 *
 * @example
 * const w = tfn.variable(1);
 * tfn.train.rmsprop({ learningRate: 0.1, rho: 0.75 }).applyGradients([[w, 5]]);
 * w.read(); // 0.8
 */
export function rmsprop(given: Given<RmspropOptions> = {}, ...extra: never[]): Optimizer {
  const options = optionsFor("RMSprop", given, extra);
  const { rho, momentum, epsilon, centered } = options;
  checkRange("from 0 to 1", { rho, momentum });
  checkRange("at least 0", { epsilon });
  const decay = (average: Variable, value: Tensor): Variable =>
    average.assign(add(mul(average, rho), mul(value, 1 - rho)));
  return new Optimizer(
    {
      className: "RMSprop",
      slots: [["velocity"], momentum ? ["momentum"] : [], centered ? ["average_gradient"] : []],
      prepare: (rate) => (weight, gradient, slots) => {
        const second = decay(slots.velocity, square(gradient));
        const spread = centered
          ? sub(second, square(decay(slots.average_gradient, gradient)))
          : second;
        const increment = div(mul(gradient, rate), sqrt(add(spread, epsilon)));
        weight.assignSub(
          momentum
            ? slots.momentum.assign(add(mul(slots.momentum, momentum), increment))
            : increment,
        );
      },
    },
    options,
  );
}

/**
 * Divides each gradient by the root of the sum of its squares so far. The learning rate defaults to
 * 0.001.
 *
 * @example
 * const w = tfn.variable(1);
 * tfn.train.adagrad({ learningRate: 0.1, initialAccumulatorValue: 9 }).applyGradients([[w, 4]]);
 * w.read(); // 0.92
 */
export function adagrad(given: Given<AdagradOptions> = {}, ...extra: never[]): Optimizer {
  const options = optionsFor("Adagrad", given, extra);
  const { initialAccumulatorValue, epsilon } = options;
  checkRange("at least 0", { initialAccumulatorValue, epsilon });
  return new Optimizer(
    {
      className: "Adagrad",
      slots: [["accumulator"]],
      initialSlotValue: initialAccumulatorValue,
      prepare:
        (rate) =>
        (weight, gradient, { accumulator }) => {
          accumulator.assignAdd(square(gradient));
          weight.assignSub(div(mul(gradient, rate), sqrt(add(accumulator, epsilon))));
        },
    },
    options,
  );
}

/**
 * Adam with Nesterov's momentum. The learning rate defaults to 0.001.
 *
 * @example
 * const w = tfn.variable(1);
 * tfn.train.nadam({ learningRate: 0.1 }).applyGradients([[w, 4]]);
 * w.read(); // 0.8936
 */
export function nadam(given: Given<NadamOptions> = {}, ...extra: never[]): Optimizer {
  const options = optionsFor("Nadam", given, extra);
  const { beta1, beta2, epsilon } = options;
  checkRange("at least 0 and below 1", { beta1, beta2 });
  checkRange("at least 0", { epsilon });
  const countAfter = (steps: Tensor, more: number): Tensor => add(cast(steps, "float32"), more);
  const momentumAt = (count: Tensor): Tensor => mul(sub(1, mul(pow(0.96, count), 0.5)), beta1);
  return new Optimizer(
    {
      className: "Nadam",
      slots: [["momentum", "velocity"]],
      shared: {
        name: "u_product",
        next: (product, steps) => mul(product, momentumAt(countAfter(steps, 1))),
      },
      prepare(rate, steps, product) {
        const [now, next] = [1, 2].map((more) => momentumAt(countAfter(steps, more)));
        const [ofMomentum, ofGradient, correction] = [
          div(next, sub(1, mul(product, next))),
          div(sub(1, now), sub(1, product)),
          sub(1, pow(beta2, countAfter(steps, 1))),
        ].map((factor) => cast(factor, rate.dtype));
        return (weight, gradient, { momentum, velocity }) => {
          follow(momentum, gradient, 1 - beta1);
          follow(velocity, square(gradient), 1 - beta2);
          const ahead = add(mul(momentum, ofMomentum), mul(gradient, ofGradient));
          weight.assignSub(div(mul(ahead, rate), add(sqrt(div(velocity, correction)), epsilon)));
        };
      },
    },
    options,
  );
}

/**
 * Steps by the sign of the momentum alone. The learning rate defaults to 0.001.
 *
 * @example
 * const w = tfn.variable(1);
 * tfn.train.lion({ learningRate: 0.1 }).applyGradients([[w, 4]]);
 * w.read(); // 0.9
 */
export function lion(given: Given<LionOptions> = {}, ...extra: never[]): Optimizer {
  const options = optionsFor("Lion", given, extra);
  const { beta1, beta2 } = options;
  checkRange("from 0 to 1", { beta1, beta2 });
  return new Optimizer(
    {
      className: "Lion",
      slots: [["momentum"]],
      prepare:
        (rate) =>
        (weight, gradient, { momentum }) => {
          const mixed = (share: number): Tensor =>
            add(mul(momentum, share), mul(gradient, 1 - share));
          weight.assignSub(mul(rate, sign(mixed(beta1))));
          momentum.assign(mixed(beta2));
        },
    },
    options,
  );
}

const UNSUPPORTED_SETTINGS = [
  "use_ema",
  "loss_scale_factor",
  "gradient_accumulation_steps",
  "decay",
];
/** They change nothing while the unsupported ones are off. */
const IDLE_SETTINGS = [
  "ema_momentum",
  "ema_overwrite_frequency",
  "jit_compile",
  "is_legacy_optimizer",
];

/**
 * Makes an optimizer, with fresh state, from what `getConfig` or Keras serialised.
 *
 * @example
 * tfn.train.fromConfig({ class_name: "SGD", config: { learning_rate: 0.5 } }).learningRate; // 0.5
 */
export function fromConfig(saved: Pick<KerasConfig, "class_name" | "config">): Optimizer {
  const { class_name, config } = checkType("A saved optimizer", saved, "object");
  checkType("A saved optimizer's config", config, "object");
  const makers = {
    SGD: sgd,
    Adam: adam,
    AdamW: adamw,
    RMSprop: rmsprop,
    Adagrad: adagrad,
    Nadam: nadam,
    Lion: lion,
  };
  if (!Object.hasOwn(makers, class_name))
    unsupported(`There is no optimizer ${class_name}, only ${Object.keys(makers).join(", ")}.`);
  for (const name of UNSUPPORTED_SETTINGS)
    if (config[name]) unsupported(`The optimizer setting ${name} is not supported.`);
  const options = fromKeras({ class_name, config }, DEFAULTS[class_name as ClassName](), [
    ...UNSUPPORTED_SETTINGS,
    ...IDLE_SETTINGS,
  ]);
  if (options.learningRate instanceof Object)
    options.learningRate = scheduleFromConfig(options.learningRate as KerasConfig);
  return makers[class_name as ClassName](options);
}
