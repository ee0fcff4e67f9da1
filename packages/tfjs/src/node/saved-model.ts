/** tfjs-node's SavedModel functions. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import * as tf from "@tensorflow/tfjs";
import { type Tensor, TfnError } from "@tfn/core";
import {
  dtypeOfCode,
  fromBinary,
  invalid,
  Message,
  SAVED_MODEL,
  unsupported,
} from "@tfn/core/internal";
import type { Model } from "@tfn/keras";
import { disposedModel, parsing } from "@tfn/models/internal";
import { loadModel } from "tfn";
import { borrow, narrow, scoped, temporary, traced, widen } from "../kernels/kernel.ts";
import { startIfNeeded } from "../start-up.ts";
import { toTfjs } from "../store.ts";

const TF_NAMES: Readonly<Record<string, string>> = {
  float16: "HALF",
  float32: "FLOAT",
  float64: "DOUBLE",
};
const NARROWED = { int: "int32", float: "float32", complex: "complex64" } as const;

function describeTensor(info: Message<"TensorInfo">): tf.ModelTensorInfo {
  const dtype: string = dtypeOfCode(info.number("dtype")) ?? "invalid";
  const kind = /int|float|complex/.exec(dtype)?.[0] as keyof typeof NARROWED;
  const dims = info.message("tensorShape").messages("dim");
  return {
    dtype: NARROWED[kind] ?? dtype,
    tfDtype: `DT_${TF_NAMES[dtype] ?? dtype.toUpperCase()}`,
    name: info.string("name"),
    shape: dims.map((dim) => dim.number("size")),
  };
}

const describeAll = <From, To>(map: Map<string, From>, describe: (message: From) => To) =>
  Object.fromEntries(Array.from(map, ([key, message]) => [key, describe(message)]));

function describeMetaGraph(metaGraph: Message<"MetaGraphDef">): tf.MetaGraph {
  const signatures = metaGraph.map("signatureDef");
  signatures.delete("__saved_model_init_op");
  return {
    tags: metaGraph.message("metaInfoDef").strings("tags"),
    signatureDefs: describeAll(signatures, (signature) => ({
      inputs: describeAll(signature.map("inputs"), describeTensor),
      outputs: describeAll(signature.map("outputs"), describeTensor),
    })),
  };
}

export async function getMetaGraphsFromSavedModel(path: string): Promise<tf.MetaGraph[]> {
  const file = join(path, "saved_model.pb");
  const bytes = await readFile(file).catch((cause) => {
    const message = `There is no saved_model.pb file in the directory: ${path}`;
    throw new TfnError("NOT_FOUND", message, { cause });
  });
  return parsing(file, "SavedModel", () =>
    Message.of(SAVED_MODEL, "SavedModel", fromBinary(bytes))
      .messages("metaGraphs")
      .map(describeMetaGraph),
  );
}

/** The signatures of one graph share its variables, so they share one model. */
const loaded = new Map<string, { readonly model: Promise<Model>; users: number }>();

export const getNumOfSavedModels = (): number => loaded.size;

const sameNames = (a: string[], b: string[]): boolean => `${a.toSorted()}` === `${b.toSorted()}`;

const listed = (infos: Record<string, tf.ModelTensorInfo>): tf.ModelTensorInfo[] =>
  Object.values(infos).map((info) => ({ ...info, name: info.name.replace(/:0$/, "") }));

export class TFSavedModel implements tf.InferenceModel {
  readonly inputs: tf.ModelTensorInfo[];
  readonly outputs: tf.ModelTensorInfo[];
  readonly outputNodeNames: Record<string, string>;
  readonly #inputKeys: string[];
  readonly #run: ReturnType<typeof traced<[Tensor[]], Tensor[]>>;
  #release: (() => void) | undefined;

  constructor(model: Model, signature: string, entry: tf.SignatureDefEntry, release: () => void) {
    const [inputs, outputs] = [Object.keys(entry.inputs), Object.keys(entry.outputs)];
    const infos = model.signatures[signature].inputs;
    this.inputs = listed(entry.inputs);
    this.outputs = listed(entry.outputs);
    this.outputNodeNames = Object.fromEntries(outputs.map((key) => [key, entry.outputs[key].name]));
    this.#inputKeys = inputs;
    this.#release = release;
    const apply = (values: Tensor[]): Tensor[] => {
      const feeds = inputs.map((key, index) => [key, widen(values[index], infos[key]?.dtype)]);
      const results = model.apply(Object.fromEntries(feeds), { signature });
      return outputs.map((key) => narrow(temporary(results[key])));
    };
    this.#run = traced(apply, { constantWeights: true });
  }

  /** Gives its results in the form of its inputs: alone, listed or by name. */
  predict(
    inputs: tf.Tensor | tf.Tensor[] | tf.NamedTensorMap,
    _config?: tf.ModelPredictConfig,
  ): tf.Tensor | tf.Tensor[] | tf.NamedTensorMap {
    if (!this.#release) throw disposedModel();
    if (inputs instanceof tf.Tensor) {
      const results = this.#runOn([inputs]);
      return results.length > 1 ? results : results[0];
    }
    if (Array.isArray(inputs)) return this.#runOn(inputs);
    if (!sameNames(this.#inputKeys, Object.keys(inputs))) {
      invalid(
        `The model signatureDef input names are ${this.#inputKeys}, however the provided input names are ${Object.keys(inputs)}.`,
      );
    }
    const results = this.#runOn(this.#inputKeys.map((key) => inputs[key]));
    return Object.fromEntries(
      Object.keys(this.outputNodeNames).map((key, at) => [key, results[at]]),
    );
  }

  execute(): never {
    return unsupported("A SavedModel has no execute(), as in tfjs-node. Use predict().");
  }

  dispose(): void {
    if (!this.#release) throw new TfnError("DISPOSED", "This SavedModel has already been deleted.");
    this.#run.dispose();
    this.#release();
    this.#release = undefined;
  }

  #runOn(inputs: tf.Tensor[]): tf.Tensor[] {
    if (inputs.length !== this.#inputKeys.length)
      invalid(`The model takes the inputs [${this.#inputKeys}], but got ${inputs.length} tensors.`);
    return scoped(() => this.#run(inputs.map(borrow)).map(temporary)).map(toTfjs);
  }
}

export async function loadSavedModel(
  path: string,
  tags: string[] = ["serve"],
  signature = "serving_default",
): Promise<TFSavedModel> {
  const metaGraphs = await getMetaGraphsFromSavedModel(path);
  const { signatureDefs } =
    metaGraphs.find((metaGraph) => sameNames(metaGraph.tags, tags)) ??
    invalid(`The SavedModel does not have tags: ${tags}`);
  if (!Object.hasOwn(signatureDefs, signature))
    invalid(`The SavedModel does not have signature: ${signature}`);

  startIfNeeded();
  const key = JSON.stringify([path, tags.toSorted()]);
  // libtensorflow's own loader runs only asynchronously, and `predict` cannot wait.
  const shared = loaded.get(key) ?? {
    model: loadModel(path, { tags, loader: "importer" }),
    users: 0,
  };
  loaded.set(key, shared);
  shared.users++;
  const model = await shared.model.catch((error) => {
    loaded.delete(key);
    throw error;
  });
  return new TFSavedModel(model, signature, signatureDefs[signature], () => {
    if (--shared.users > 0) return;
    loaded.delete(key);
    model.dispose();
  });
}
