/** The first direction: tfn runs and trains a file as the Keras that wrote it does. */
import * as tfn from "tfn";
import type { Case } from "./case.ts";
import {
  callsDifference,
  type Difference,
  type Tolerance,
  tensorDifference,
  weightsDifference,
  within,
} from "./compare.ts";
import {
  type Calls,
  type Failure,
  hasFailed,
  isExact,
  type Meaning,
  type Ports,
  type Steps,
  type Stored,
  store,
  tensorOf,
} from "./observation.ts";
import { type Outcome, outcomeOfError } from "./outcome.ts";

/** One file of a case, with what Keras made of it. */
export interface Trial extends Case {
  readonly path: string;
  readonly inputs: Ports;
  readonly meaning: Meaning;
  readonly tolerance: Tolerance;
}

/** Keras makes fewer, because they cost it more. */
const DRAWS = 32;

type Tensors = Record<string, tfn.Tensor>;

/** Keras's keys if it has any, and otherwise the model's own names in their order. */
function named(ports: Ports, names: object): [string, Stored][] {
  if (!Array.isArray(ports)) return Object.entries(ports);
  return ports.map((stored, at) => [Object.keys(names)[at], stored]);
}

const tensorsOf = (entries: readonly [string, Stored][]): Tensors =>
  Object.fromEntries(entries.map(([name, stored]) => [name, tensorOf(stored)]));

async function repeat(want: Calls, call: () => Tensors | Promise<Tensors>): Promise<Ports[]> {
  const outputs: Ports[] = [];
  const [wanted] = want.outputs;
  while (outputs.length < (want.isRandom ? DRAWS : want.outputs.length)) {
    const results = await call();
    const entries = Object.entries(results).map(([name, y]) => [name, store(y)] as const);
    tfn.dispose(results);
    outputs.push(Array.isArray(wanted) ? entries.map(([, y]) => y) : Object.fromEntries(entries));
  }
  return outputs;
}

async function stepsDifference(
  model: tfn.LayersModel,
  x: Tensors,
  steps: Steps,
  { tolerance, meaning }: Trial,
): Promise<Difference> {
  const { outputs } = model.signatures.serving_default;
  const targets = named(steps.targets, outputs).filter(([name]) => !isExact(outputs[name].dtype));
  const y = tensorsOf(targets);
  using optimizer = tfn.train.sgd({ learningRate: steps.learningRate });
  try {
    model.compile({ optimizer, loss: Object.fromEntries(targets.map(([name]) => [name, "mse"])) });
    const before = model.weights.map(store);
    const { history } = await model.fit(x, y, {
      epochs: steps.losses.values.length,
      shuffle: false,
      verbose: false,
      stopOnNaN: steps.losses.values.every(Number.isFinite),
    });
    // Other draws give other steps. That they are finite is all that can be asked.
    if ((meaning.training as Calls).isRandom) return undefined;
    const weights = model.weights.map((weight, at) => ({
      before: before[at],
      after: store(weight),
    }));
    const losses = { ...steps.losses, values: history.loss };
    return (
      within("the loss", tensorDifference(losses, steps.losses, tolerance)) ??
      weightsDifference(weights, steps.weights, tolerance)
    );
  } finally {
    tfn.dispose(y);
  }
}

const NO_LABELS_FIT = { failure: "only by luck do labels have the shape of a random output" };

const hasVaryingShape = (calls: Calls | Failure): boolean =>
  !hasFailed(calls) &&
  new Set(calls.outputs.map((ports) => String(Object.values(ports)[0].shape))).size > 1;

export async function checkReading(model: tfn.LayersModel, trial: Trial): Promise<Outcome> {
  const { inference, training } = trial.meaning;
  const steps = hasVaryingShape(training) ? NO_LABELS_FIT : trial.meaning.steps;
  const x = tensorsOf(named(trial.inputs, model.signatures.serving_default.inputs));
  const compare = async (want: Calls, call: () => Tensors | Promise<Tensors>) =>
    callsDifference(await repeat(want, call), want, trial.tolerance);
  const stages: Record<string, () => Promise<Difference>> = {
    // Keras is told training=False, which in Keras 3 overrides what a call in the model says.
    run: () =>
      compare(inference, () =>
        trial.code.includes("training=") ? model.apply(x, { training: false }) : model.run(x),
      ),
    "training call": async () =>
      hasFailed(training) ? undefined : compare(training, () => model.apply(x, { training: true })),
    fit: async () =>
      !steps || hasFailed(steps) ? undefined : stepsDifference(model, x, steps, trial),
  };
  for (const [stage, check] of Object.entries(stages)) {
    const outcome = await check().then(
      (difference): Outcome | undefined =>
        difference ? { verdict: "differ", detail: `${stage}: ${difference}` } : undefined,
      (error) => outcomeOfError(error, stage, trial),
    );
    if (!outcome) continue;
    tfn.dispose(x);
    return outcome;
  }
  tfn.dispose(x);
  if (hasFailed(steps)) return { verdict: "untrained", detail: steps.failure };
  return { verdict: inference.isRandom || (training as Calls).isRandom ? "random" : "match" };
}
