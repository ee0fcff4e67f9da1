import { dispose, tidy } from "@tfn/core";
import {
  breatheIfDue,
  invalid,
  isPlainObject,
  op,
  tensorsIn,
  whenReadable,
} from "@tfn/core/internal";
import type { ModelOutputs } from "@tfn/models/internal";
import {
  countExamples,
  type Data,
  isBatches,
  iterableFeed,
  partsOf,
  sliceFeed,
} from "./batches.ts";
import { fit } from "./fit.ts";
import { Inputs } from "./inputs.ts";
import {
  buildFrom,
  DEFAULT_BATCH,
  optionsOf,
  ranDry,
  refuseForBatches,
  Session,
  splitArguments,
} from "./session.ts";
import { asLayers, setups } from "./setup.ts";
import type { EvaluateOptions, Logs, Model, PredictOptions } from "./types.ts";

export { fit };

const PASS_OPTIONS = { batchSize: true, steps: true, signal: true, verbose: true };

export async function evaluate(model: Model, args: readonly unknown[]): Promise<Logs> {
  const [x, y, given] = splitArguments(args);
  const options = optionsOf<EvaluateOptions>("evaluate", given, {
    ...PASS_OPTIONS,
    sampleWeight: true,
  });
  refuseForBatches(x, options, "batchSize sampleWeight");
  using session = new Session(model, options.signal);
  const feed = session.feed([x, y, options.sampleWeight], options.batchSize);
  return await session.evaluate(feed, options.steps);
}

export async function trainOnBatch(model: Model, [x, y, given]: readonly unknown[]): Promise<Logs> {
  const known = { sampleWeight: true, classWeight: true, stopOnNaN: true, signal: true };
  const options = optionsOf<object>("trainOnBatch", given, known);
  if (isBatches(x)) invalid("trainOnBatch takes the tensors of one batch. Give batches to fit.");
  const whole = { batchSize: Number.MAX_SAFE_INTEGER, shuffle: false, verbose: false };
  const { history } = await fit(model, [x, y, { ...options, ...whole }]);
  return Object.fromEntries(Object.entries(history).map(([name, [value]]) => [name, value]));
}

function runBatch(
  model: Model,
  inputs: ModelOutputs,
  { signal, signature }: PredictOptions,
): Promise<ModelOutputs> {
  const options = { signal, signature };
  return asLayers(model)?.infer(inputs, options, setups.has(model)) ?? model.run(inputs, options);
}

export async function predict(model: Model, [x, given]: readonly unknown[]): Promise<unknown> {
  const options = optionsOf<PredictOptions>("predict", given, { ...PASS_OPTIONS, signature: true });
  const { signature } = options;
  refuseForBatches(x, options, "batchSize");
  let inputs!: Inputs;
  const convert = (item: unknown): Data => {
    const isPair = isPlainObject(item) && ["y", "ys", "xs"].some((key) => key in item);
    const isWrapped = isPlainObject(item) && (isPair || "x" in item);
    buildFrom(model, isWrapped ? partsOf(item)[0] : item);
    inputs ??= new Inputs(model, signature);
    const isByName = isWrapped && Object.keys(item).every((key) => inputs.has(key));
    return [inputs.columnsOf(isWrapped && !isByName ? partsOf(item)[0] : item), [], []];
  };
  const whole = isBatches(x) ? undefined : tidy(() => convert(x));
  const parts: ModelOutputs[] = [];
  try {
    const feed = whole
      ? sliceFeed(
          whole,
          [0, countExamples(whole) || invalid("There are no examples.")],
          options.batchSize ?? inputs.fixedBatch ?? DEFAULT_BATCH,
        )
      : iterableFeed(x as Iterable<unknown>, convert);
    for await (const [columns] of feed.pass()) {
      const [running] = tidy(() => [runBatch(model, inputs.byName(columns), options)]);
      if (parts.push(await running) === options.steps) break;
      await breatheIfDue();
    }
    // A target may have no kernel to join them with.
    if (parts.length > 1) await whenReadable(tensorsIn(parts));
    const joined = tidy(() =>
      Object.keys(parts[0] ?? ranDry()).map((name) => {
        const pieces = parts.map((part) => part[name]);
        return [name, pieces.length > 1 ? op("ConcatV2", [pieces, 0]) : pieces[0].share()] as const;
      }),
    );
    if (joined.length === 1) return joined[0][1];
    const byName = Object.fromEntries(joined);
    return asLayers(model)?.withAliases(byName) ?? byName;
  } finally {
    dispose([whole, parts]);
  }
}
