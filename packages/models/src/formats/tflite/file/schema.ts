/** The tables of a .tflite file, with only the fields that tfn uses. */

import type { DType } from "@tfn/core";
import type { Schema } from "./flatbuffer.ts";

/** By their codes. */
export const TENSOR_TYPES: readonly (DType | "int4")[] = [
  "float32",
  "float16",
  "int32",
  "uint8",
  "int64",
  "string",
  "bool",
  "int16",
  "complex64",
  "int8",
  "float64",
  "complex128",
  "uint64",
  "resource",
  "variant",
  "uint32",
  "uint16",
  "int4",
  "bfloat16",
];

const QUANTIZATION = {
  scales: [2, ["float32"]],
  zeroPoints: [3, ["int64"]],
  detailsType: [4, "uint8"],
  axis: [6, "int32"],
} as const;

/** By the union's type, from 1. */
export const INDEX_VECTORS = [
  { values: [0, ["int32"]] },
  { values: [0, ["uint16"]] },
  { values: [0, ["uint8"]] },
] as const;

const DIMENSION = {
  isCompressed: [0, "bool"],
  size: [1, "int32"],
  segmentsType: [2, "uint8"],
  segments: [3, "table"],
  indicesType: [4, "uint8"],
  indices: [5, "table"],
} as const;

export const SPARSITY = {
  order: [0, ["int32"]],
  blockAxes: [1, ["int32"]],
  dimensions: [2, [DIMENSION]],
} as const;

export const TENSOR = {
  shape: [0, ["int32"]],
  type: [1, "uint8"],
  buffer: [2, "uint32"],
  name: [3, "string"],
  quantization: [4, QUANTIZATION],
  isVariable: [5, "bool"],
  sparsity: [6, SPARSITY],
  shapeSignature: [7, ["int32"]],
  hasRank: [8, "bool"],
} as const;

export const OPERATOR = {
  code: [0, "uint32"],
  inputs: [1, ["int32"]],
  outputs: [2, ["int32"]],
  optionsType: [3, "uint8"],
  options: [4, "table"],
  customOptions: [5, "bytes"],
  intermediates: [8, ["int32"]],
  largeOptionsOffset: [9, "uint64"],
  largeOptionsSize: [10, "uint64"],
  laterOptionsType: [11, "uint8"],
  laterOptions: [12, "table"],
} as const;

export const SUBGRAPH = {
  tensors: [0, [TENSOR]],
  inputs: [1, ["int32"]],
  outputs: [2, ["int32"]],
  operators: [3, [OPERATOR]],
  name: [4, "string"],
} as const;

const OPERATOR_CODE = {
  smallCode: [0, "int8"],
  customName: [1, "string"],
  version: [2, "int32", 1],
  code: [3, "int32"],
} as const;

const NAMED_INDEX = { name: [0, "string"], index: [1, "uint32"] } as const;

const SIGNATURE = {
  inputs: [0, [NAMED_INDEX]],
  outputs: [1, [NAMED_INDEX]],
  key: [2, "string"],
  subgraph: [4, "uint32"],
} as const;

/** In a file of over 2 GB, the data lies behind the FlatBuffer. */
const BUFFER = { data: [0, "bytes"], offset: [1, "uint64"], size: [2, "uint64"] } as const;

export const MODEL = {
  version: [0, "uint32"],
  operatorCodes: [1, [OPERATOR_CODE]],
  subgraphs: [2, [SUBGRAPH]],
  buffers: [4, [BUFFER]],
  metadata: [6, [NAMED_INDEX]],
  signatures: [7, [SIGNATURE]],
} as const satisfies Schema;
