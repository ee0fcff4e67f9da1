/** Says what a file is that is no model of ours, and what to do. It loads only then. */
import { TfnError } from "@tfn/core";
import { keyOfBytes } from "@tfn/core/internal";
import type { ModelFile } from "./source.ts";

const foreign = (what: string, runner: string): string =>
  `this is ${what}, not a TensorFlow model. Run it with ${runner}, or load the SavedModel, Keras or TF.js form of the model.`;

const META_GRAPH =
  "this is the MetaGraph of a TensorFlow 1 checkpoint, which does not say what its inputs and outputs are. In Python, restore it with tf.compat.v1.train.import_meta_graph, and write a SavedModel with tf.compat.v1.saved_model.simple_save.";
const CHECKPOINT =
  "this is part of a TensorFlow checkpoint, which holds weights but no model. If a saved_model.pb lies in the folder above, load that. Otherwise restore the checkpoint in Python and save the whole model, or for one of tfn's own use loadCheckpoint.";
const NUMPY =
  "this holds NumPy arrays, not a model. If they are a Keras model's weights, save it as .keras with the default weights_format.";
const PYTORCH = foreign("a PyTorch file", "PyTorch");
const BESIDE_SAVED_MODEL = "this only goes with a SavedModel. Load the folder that it lies in.";

type Table = readonly (readonly [pattern: RegExp, advice: string])[];

const BY_START: Table = [
  // A protocol buffer that starts with a version of 3 to 26. A SavedModel's is 1.
  [/^[\b][\cC-\cZ][\cR\cZ"(2:]/, foreign("an ONNX file", "ONNX Runtime")],
  [/^\x80[\cB-\cE]/, foreign("a PyTorch or other pickle file", "PyTorch")],
  [
    /^.{4}\0{4}\{"/s,
    foreign("a safetensors file, of PyTorch weights most likely", "the library that saved it"),
  ],
  [/^GGUF/, foreign("a GGUF file", "llama.cpp")],
  [/^\x93NUMPY/, NUMPY],
  // Its first message starts with a list of ops, where a graph's starts with a node's name.
  [/^\n[\x80-\xff]*[^\x80-\xff]\cR[\x80-\xff]*[^\x80-\xff]\n|^meta_info_def \{/, META_GRAPH],
  [/^model_checkpoint_path:/, CHECKPOINT],
  [/^.{24}brain\.Event/s, "this is a TensorBoard log, not a model."],
];

const BY_NAME: Table = [
  [/\.meta$/, META_GRAPH],
  [/\.(index|ckpt(-\d+)?|data-\d+-of-\d+)$/, CHECKPOINT],
  [/^(keras_metadata|fingerprint)\.pb$/, BESIDE_SAVED_MODEL],
  [
    /^group\d+-shard\d+of\d+|weights\.bin$/,
    "this is a shard of weights. Load the model.json that lists it.",
  ],
  [/\.(mlmodel|mlpackage)$/, foreign("a Core ML model", "Core ML")],
];

/** What gives a folder or an archive away. */
const BY_MEMBER: Table = [
  [/^data\.pkl$/, PYTORCH],
  [/\.meta$/, META_GRAPH],
  [/\.index$|^checkpoint$/, CHECKPOINT],
  [/\.np[yz]$/, NUMPY],
];

function refusal(file: string, table: Table, texts: readonly string[]): TfnError | undefined {
  const row = table.find(([pattern]) => texts.some((text) => pattern.test(text)));
  return row && new TfnError("UNSUPPORTED", row[1], { file });
}

export function explainFile({ source, name, bytes }: ModelFile): TfnError | undefined {
  const file = source.locate(name);
  const start = keyOfBytes(bytes.subarray(0, 64));
  return refusal(file, BY_START, [start]) ?? refusal(file, BY_NAME, [name]);
}

export const explainFolder = (file: string, names: readonly string[]): TfnError | undefined =>
  refusal(file, BY_MEMBER, names);

export function explainJson(file: string, json: unknown): TfnError {
  const keys = Object.keys(Array.isArray(json) ? Object(json[0]) : Object(json));
  const table: Table = [
    [
      /^(model_type|transformers_version)$/,
      "this configures a Hugging Face model, whose architecture is Python code. In Python, save it with save_pretrained(path, saved_model=True), and load that.",
    ],
    [
      /^(paths|weightsManifest|weight_map)$/,
      "this lists weights, but holds no model. Load the model's own file, or build the model and call loadWeights.",
    ],
  ];
  const otherwise =
    "this JSON has no modelTopology and no class_name, so it is not a TF.js model.json or a Keras architecture. Load the model's own file or folder.";
  return refusal(file, table, keys) ?? new TfnError("INVALID_FILE", otherwise, { file });
}
