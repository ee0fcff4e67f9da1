import { setTimeout } from "node:timers/promises";
import * as tfn from "tfn";
import { medianMs } from "../measure.ts";

export const SCRATCH = "works/serving";

export interface Finding {
  readonly value: number;
  readonly during?: string;
}

interface Scene {
  measure(): Promise<Finding>;
  /** The target. */
  readonly most?: number;
  /** It runs at the largest thread count alone. */
  readonly isSlow?: boolean;
}

/** For a model with one input. */
function feedsFor(model: tfn.Model, shape: number[]): Record<string, tfn.Tensor> {
  const [[name, { dtype }]] = Object.entries(Object.values(model.signatures)[0].inputs);
  return { [name]: tfn.ones(shape, dtype) };
}

function runnerOf(model: tfn.Model, shape: number[]): () => Promise<void> {
  const feeds = feedsFor(model, shape);
  return async () => tfn.dispose(await model.run(feeds));
}

/** Keeps the longest gap between the beats of a 1 ms timer, and the step that it fell in. */
class Stalls {
  longest: Finding = { value: 0 };

  async watch<T>(during: string, step: () => Promise<T>): Promise<T> {
    let last = performance.now();
    const beat = (): void => {
      const now = performance.now();
      if (now - last > this.longest.value) this.longest = { value: now - last, during };
      last = now;
    };
    const timer = setInterval(beat, 1);
    const result = await step().finally(() => clearInterval(timer));
    beat();
    return result;
  }
}

async function stallsOf(path: string, shape: number[], stalls = new Stalls()): Promise<Finding> {
  using model = await stalls.watch("load", () => tfn.loadModel(path));
  const feeds = feedsFor(model, shape);
  const results = await stalls.watch("run", () => model.run(feeds));
  const isKeras = path.endsWith(".keras");
  if (isKeras) {
    model.compile({ optimizer: "adam", loss: "meanSquaredError" });
    const [[x], [y]] = [feeds, results].map(Object.values<tfn.Tensor>);
    await stalls.watch("fit", () => model.fit(x, y, { epochs: 2, verbose: false }));
  }
  await stalls.watch("save", () =>
    tfn.saveModel(model, `${SCRATCH}/copy${isKeras ? ".keras" : ""}`),
  );
  return stalls.longest;
}

/** 1.5 GB of weights. */
const [WORDS, WIDTH] = [1_465_000, 256];

async function stallsOfEmbedding(): Promise<Finding> {
  const [stalls, path] = [new Stalls(), `${SCRATCH}/embedding`];
  {
    using built = tfn.sequential([
      tfn.input({ shape: [8], dtype: "int32" }),
      tfn.layers.embedding({ inputDim: WORDS, outputDim: WIDTH, embeddingsInitializer: "ones" }),
      tfn.layers.dense({ units: 2 }),
    ]);
    await stalls.watch("save", () => tfn.saveModel(built, path));
  }
  using model = await stalls.watch("load", () => tfn.loadModel(path));
  await stalls.watch("run", runnerOf(model, [1, 8]));
  return stalls.longest;
}

const ARRIVALS = 30;
const MOST_WATCH_MS = 1500;
const MS_BETWEEN_ARRIVALS = 7;

/** The longest that a run of the LSTM takes while `clients` keep a model busy, less its time alone. */
async function waitBehind(path: string, shape: number[], clients: number): Promise<Finding> {
  const short = runnerOf(await tfn.loadModel("models/lstm/saved_model"), [64, 128]);
  const long = runnerOf(await tfn.loadModel(path), shape);
  await long();
  const alone = await medianMs(short, 100);
  let isOver = false;
  const load = Array.from({ length: clients }, async () => {
    while (!isOver) await long();
  });
  const [times, until] = [[] as number[], performance.now() + MOST_WATCH_MS];
  while (times.length < ARRIVALS && performance.now() < until) {
    await setTimeout(MS_BETWEEN_ARRIVALS);
    const start = performance.now();
    await short();
    times.push(performance.now() - start);
  }
  isOver = true;
  await Promise.all(load);
  return { value: Math.max(...times) - alone };
}

const [SIDES, WARM_UP_SIDES, LEAST_SIDE] = [100, 10, 8];

/** The largest images come first, so that later ones need no more room. */
async function growthOverSizes(): Promise<Finding> {
  using model = await tfn.loadModel("sizes/cnn/saved_model");
  let before = 0;
  for (let row = 0; row < WARM_UP_SIDES + SIDES; row++) {
    if (row === WARM_UP_SIDES) before = process.memoryUsage.rss();
    for (let column = 0; column < SIDES; column++) {
      using x = tfn.ones([1, LEAST_SIDE + WARM_UP_SIDES + SIDES - row, LEAST_SIDE + column, 3]);
      tfn.dispose(await model.run({ x }));
    }
  }
  return { value: Math.max(0, process.memoryUsage.rss() - before) / 2 ** 20 };
}

const IMAGE = [1, 224, 224, 3];
const RESNET = "models/resnet50/saved_model";
const stall = (path: string, shape: number[]): Scene => ({
  measure: () => stallsOf(path, shape),
  most: 20,
});
const wait = (path: string, shape: number[], clients = 1): Scene => ({
  measure: () => waitBehind(path, shape, clients),
  most: 10,
});

export const SCENES: Readonly<Record<string, Scene>> = {
  "Wait behind four clients of ResNet50, ms": wait(RESNET, IMAGE, 4),
  "Wait behind a CNN on 16 megapixels, ms": wait("sizes/cnn/saved_model", [4, 2048, 2048, 3]),
  "Wait behind a GRU over 20,000 frames, ms": wait("sizes/gru/saved_model", [1, 20_000, 40]),
  "Stall with ResNet50's SavedModel, ms": stall(RESNET, IMAGE),
  "Stall with ResNet50's .keras, ms": { ...stall("sizes/resnet50.keras", IMAGE), isSlow: true },
  "Stall with a GRU over 3,000 frames, ms": stall("sizes/gru/model.keras", [1, 3000, 40]),
  "Stall with a 1.5 GB embedding, ms": { measure: stallsOfEmbedding, most: 50, isSlow: true },
  "Growth over 10,000 image sizes, MiB": { measure: growthOverSizes, isSlow: true },
};
