/** Runs a graph with loops, branches or shapes that depend on data, by way of tfn's own importer. */
import type * as tf from "@tensorflow/tfjs";
import { dispose } from "@tfn/core";
import { untracked } from "@tfn/core/internal";
import type { Model } from "@tfn/keras";
import { loadModel } from "tfn";
import type { Executor } from "./executor.ts";
import { borrow, narrow, scoped, widen } from "./kernels/kernel.ts";
import { toTfjs } from "./store.ts";

const withPort = (name: string): string => (/:\d+$/.test(name) ? name : `${name}:0`);

export class DynamicGraph {
  private readonly artifacts: tf.io.ModelArtifacts;
  private readonly executor: Executor;
  private model: Promise<Model> | undefined;

  constructor(artifacts: tf.io.ModelArtifacts, executor: Executor) {
    this.artifacts = artifacts;
    this.executor = executor;
  }

  async run(given: tf.NamedTensorMap, names: string[]): Promise<tf.Tensor[]> {
    const inputs = this.executor.mapInputs(given);
    const outputs = this.executor.mapOutputs(names).map(withPort);
    this.executor.checkInputShapeAndType(inputs);
    this.model ??= this.load();
    const model = await this.model;
    const [{ inputs: infos }] = Object.values(model.signatures);
    const keys = Object.keys(inputs).map((name) => name.replace(/:0$/, ""));
    const held = scoped(() =>
      Object.values(inputs).map((input, index) => widen(borrow(input), infos[keys[index]]?.dtype)),
    );
    const feeds = Object.fromEntries(keys.map((key, index) => [key, held[index]]));
    const results = await untracked(() => model.run(feeds, { outputs })).finally(() =>
      dispose(held),
    );
    try {
      return scoped(() => outputs.map((name) => narrow(results[name]))).map(toTfjs);
    } finally {
      dispose(results);
    }
  }

  dispose(): void {
    this.model?.then(
      (model) => model.dispose(),
      () => {},
    );
  }

  /** Without the signature, so that tensors go by the graph's names, as they do in the executor. */
  private async load(): Promise<Model> {
    const { modelTopology, weightSpecs = [], weightData, getWeightStream } = this.artifacts;
    const weights = getWeightStream
      ? await new Response(getWeightStream()).blob()
      : new Blob([weightData ?? []].flat());
    const weightsManifest = [{ paths: ["weights.bin"], weights: weightSpecs }];
    const json = new Blob([JSON.stringify({ modelTopology, weightsManifest })]);
    return loadModel({ "model.json": json, "weights.bin": weights });
  }
}
