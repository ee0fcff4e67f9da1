/**
 * `tfn.train`: optimizers and learning-rate schedules.
 *
 * @module
 */
export type { Optimizer, OptimizerOptions } from "./optimizer.ts";
export * from "./optimizers.ts";
export type { KerasConfig } from "./options.ts";
export {
  type CosineDecayOptions,
  type CosineRestartsOptions,
  cosineDecay,
  cosineDecayRestarts,
  exponentialDecay,
  inverseTimeDecay,
  type KerasSchedule,
  type PiecewiseOptions,
  type PolynomialDecayOptions,
  piecewiseConstantDecay,
  polynomialDecay,
  type RateDecayOptions,
  type Schedule,
} from "./schedules.ts";
