import { invalid } from "../errors.ts";
import type { Model } from "../model/model.ts";
import type { Optimizer } from "../train/optimizer.ts";
import { adagrad, adam, adamw, rmsprop, sgd } from "../train/optimizers.ts";
import { setups } from "./setup.ts";

/** A compiled model's optimizer. One that was given by name is made now. */
export function optimizerOf(model: Model): Optimizer | undefined {
  const setup = setups.get(model);
  if (!setup || model.optimizer) return setup && model.optimizer;
  const makers = new Map(Object.entries({ sgd, adam, adamw, rmsprop, adagrad }));
  const name = `${setup.options.optimizer ?? "rmsprop"}`;
  const make =
    makers.get(name.toLowerCase()) ??
    invalid(`There is no optimizer "${name}", only ${[...makers.keys()].join(", ")}.`);
  model.optimizer = setup.ownOptimizer = make();
  return model.optimizer;
}
