import type { Optimizer } from "../train/optimizer.ts";
import { adagrad, adam, adamw, lion, nadam, rmsprop, sgd } from "../train/optimizers.ts";
import { optimizerNamed } from "./names.ts";
import { setupOf } from "./setup.ts";
import type { Model } from "./types.ts";

/** A compiled model's optimizer. One that was given by name is made now. */
export function optimizerOf(model: Model): Optimizer | undefined {
  const setup = setupOf(model);
  if (!setup || model.optimizer) return setup && model.optimizer;
  const makers = { sgd, adam, adamw, rmsprop, adagrad, nadam, lion };
  const make = makers[optimizerNamed(setup.options.optimizer ?? "rmsprop")];
  model.optimizer = setup.ownOptimizer = make();
  return model.optimizer;
}
