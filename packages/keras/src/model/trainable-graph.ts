import { LoadedModel } from "@tfn/models/internal";
import * as training from "../fit/methods.ts";
import type { Model } from "../fit/types.ts";

/** A loaded graph, with the methods that train it. */
export class TrainableGraph extends LoadedModel implements Model {
  optimizer: Model["optimizer"];
  stopTraining = false;
  readonly compile = training.compile;
  readonly fit = training.fit;
  readonly trainOnBatch = training.trainOnBatch;
  readonly evaluate = training.evaluate;
  readonly predict = training.predict;

  override dispose(): void {
    training.forgetTraining(this);
    super.dispose();
  }
}
