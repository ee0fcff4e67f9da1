/** Files of `y = x · w` for a square `w`, in each way that a file can hold `w` narrow. */

import {
  type Attrs,
  encodeMessage,
  type HostTensor,
  hostTensor,
  SAVED_MODEL,
} from "@tfn/core/internal";
import * as tfn from "tfn";
import { attrEntries } from "../../packages/models/src/formats/tensorflow/encode-attr.ts";
import { typedAttrs } from "../../packages/models/src/formats/tensorflow/encode-function.ts";

type Files = Record<string, Uint8Array>;

/** The files of a TF.js graph model of `y = x · w`, where `w` has these bytes and this manifest entry. */
export function tfjsProduct(bytes: Uint8Array, entry: object): Files {
  const node = [
    { name: "x", op: "Placeholder", attr: { dtype: { type: "DT_FLOAT" } } },
    { name: "w", op: "Const", attr: { dtype: { type: "DT_FLOAT" } } },
    { name: "product", op: "MatMul", input: ["x", "w"] },
    { name: "y", op: "Neg", input: ["product"] },
  ];
  const weights = [{ name: "w", dtype: "float32", ...entry }];
  const json = { modelTopology: { node }, weightsManifest: [{ paths: ["w.bin"], weights }] };
  return { "model.json": Buffer.from(JSON.stringify(json)), "w.bin": bytes };
}

/** Below 0x3c, so that two of them are a small half. */
const bytesFor = (count: number): Uint8Array =>
  new Uint8Array(count).map((_, at) => 0x20 + ((at * 7 + (at >> 9)) % 23));

function tfjsFiles(side: number, dtype: string, width: number) {
  const quantization = { dtype, scale: 1e-4, min: -0.00123 };
  return tfjsProduct(bytesFor(side * side * width), { shape: [side, side], quantization });
}

/** As TensorFlow 1's `quantize_weights` writes it. */
function dequantizingGraph(side: number, mode: string) {
  type Node = [op: string, input: string[], attrs: Attrs];
  const constant = (value: HostTensor): Node => ["Const", [], { dtype: value.dtype, value }];
  const levels = { dtype: "quint8", shape: [side, side], data: bytesFor(side * side) } as const;
  const nodes: Record<string, Node> = {
    x: ["Placeholder", [], { dtype: "float32", shape: [-1, side] }],
    levels: constant(levels),
    min: constant(hostTensor(-0.3)),
    max: constant(hostTensor(0.7)),
    w: ["Dequantize", ["levels", "min", "max"], { T: "quint8", mode }],
    y: ["MatMul", ["x", "w"], { T: "float32" }],
  };
  const node = Object.entries(nodes).map(([name, [op, input, attrs]]) => ({
    name,
    op,
    input,
    attr: attrEntries(typedAttrs(op, attrs), String),
  }));
  return { "model.pb": encodeMessage(SAVED_MODEL, "GraphDef", { node }) };
}

async function written(side: number, format: tfn.SaveFormat, precision: tfn.Precision) {
  using model = tfn.sequential([
    tfn.input({ shape: [side], name: "x" }),
    tfn.layers.dense({ units: side, useBias: false, name: "y" }),
  ]);
  // The random state then holds nothing on a backend, where it would count as a leak.
  tfn.setSeed(1);
  const name = format === "keras" ? "model.keras" : "model.zip";
  return { [name]: await tfn.modelToBytes(model, format, { precision }) };
}

interface NarrowFile {
  /** The bytes of one weight, once loaded. */
  readonly width: number;
  readonly precision?: tfn.Precision;
  make(side: number): Files | Promise<Files>;
}

export const NARROW_FILES: Readonly<Record<string, NarrowFile>> = {
  "float32 .keras": { width: 4, make: (side) => written(side, "keras", "float32") },
  "TF.js uint8": { width: 1, make: (side) => tfjsFiles(side, "uint8", 1) },
  "TF.js uint16": { width: 2, make: (side) => tfjsFiles(side, "uint16", 2) },
  "TF.js float16": { width: 2, make: (side) => tfjsFiles(side, "float16", 2) },
  "Dequantize, MIN_FIRST": { width: 1, make: (side) => dequantizingGraph(side, "MIN_FIRST") },
  "Dequantize, SCALED": { width: 1, make: (side) => dequantizingGraph(side, "SCALED") },
  "int8 .keras": { width: 1, make: (side) => written(side, "keras", "int8") },
  "float16 .keras": { width: 2, make: (side) => written(side, "keras", "float16") },
  "int8 SavedModel": { width: 1, make: (side) => written(side, "saved_model", "int8") },
  "int8 TF.js": { width: 1, make: (side) => written(side, "tfjs_graph", "int8") },
  "float32 .keras, loaded as int8": {
    width: 1,
    precision: "int8",
    make: (side) => written(side, "keras", "float32"),
  },
};
