import type { Optimizer } from "../train/optimizer.ts";
import { adagrad, adam, adamw, rmsprop, sgd } from "../train/optimizers.ts";
import { optimizerNamed } from "./names.ts";
import { setups } from "./setup.ts";
import type { Model } from "./types.ts";

/** A compiled model's optimizer. One that was given by name is made now. */
export function optimizerOf(model: Model): Optimizer | undefined {
  const setup = setups.get(model);
  if (!setup || model.optimizer) return setup && model.optimizer;
  const makers = { sgd, adam, adamw, rmsprop, adagrad };
  const make = makers[optimizerNamed(setup.options.optimizer ?? "rmsprop")];
  model.optimizer = setup.ownOptimizer = make();
  return model.optimizer;
}
