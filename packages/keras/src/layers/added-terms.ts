/** What Keras 2's `model.add_loss` and `model.add_metric` leave in a model. They lead to no output. */

import type { Tensor } from "@tfn/core";
import { add, sub } from "@tfn/core";
import { op, reduce } from "@tfn/core/internal";
import { builtin } from "./define.ts";
import { enclosing } from "./enclosing.ts";
import { range } from "./math.ts";
import { required } from "./options.ts";

/** Of a loss that has several values, Keras reports the mean and minimises the sum. */
function scalarLoss(x: Tensor): Tensor {
  if (x.rank === 0) return x.share();
  const [mean, sum] = (["Mean", "Sum"] as const).map((name) => reduce(name, x, range(0, x.rank)));
  return add(op("StopGradient", [mean]), sub(sum, op("StopGradient", [sum])));
}

export const addLoss = builtin(
  "AddLoss",
  {},
  {
    casts: "nothing",
    adds: "loss",
    file: { harmless: ["unconditional"] },
    build:
      () =>
      ([x]) => {
        enclosing().losses?.push(scalarLoss(x));
        return x;
      },
  },
);

export const addMetric = builtin(
  "AddMetric",
  { metricName: required<string>() },
  {
    casts: "nothing",
    adds: "metric",
    file: { assumed: { aggregation: "mean" } },
    build:
      ({ config }) =>
      ([x]) => {
        enclosing().metrics?.push({ name: config.metricName, value: x.share() });
        return x;
      },
  },
);
