/** Tensors as NumPy's .npy files. */
import { type Tensor, type TypedArray, tensor, tidy, transpose, type Values } from "@tfn/core";
import { DTYPES, invalid, isComplex, unsupported } from "@tfn/core/internal";
import type { TensorInfo } from "@tfn/models/internal";
import { dump, type DType as NumpyType, parse } from "npyjs";

/** npyjs would call such a file malformed. */
function checkDType(bytes: Uint8Array): void {
  const header = new TextDecoder().decode(bytes.subarray(0, 128));
  const [, stored] = /'descr': ?('[^']*'|\[)/.exec(header) ?? [];
  if (!stored || /^'[<|]([biuf][1248]|c(8|16)|U\d+)'/.test(stored)) return;
  const kind = stored === "[" ? "records" : `the NumPy dtype ${stored}`;
  unsupported(`it holds ${kind}. Save array.astype("float32"), or "int64" or "str", instead.`);
}

/** The values take the input's dtype, since NumPy's own default to 64 bits. */
export function tensorFromNpy(bytes: Uint8Array, info: TensorInfo): Tensor {
  checkDType(bytes);
  const { data, shape, dtype, fortranOrder } = parse(new Uint8Array(bytes).buffer);
  if (dtype.startsWith("c") && !isComplex(info.dtype))
    invalid(`complex numbers cannot be held as ${info.dtype}.`);
  // npyjs cuts such text in the wrong places.
  if (dtype.startsWith("U") && /[\u{10000}-\u{10ffff}]/u.test(String(data))) {
    unsupported("its text has characters beyond U+FFFF. Give it as JSON.");
  }
  const values = data as unknown as Values;
  if (!fortranOrder) return tensor(values, shape, info.dtype);
  return tidy(() => transpose(tensor(values, shape.toReversed(), info.dtype)));
}

const LETTERS: Partial<Record<string, string>> = {
  float: "f",
  int: "i",
  uint: "u",
  bool: "b",
  complex: "c",
};

function textToNpy(texts: readonly string[], shape: number[]): ArrayBuffer {
  const points = texts.map((text) =>
    Array.from(text, (character) => character.codePointAt(0) as number),
  );
  const width = points.reduce((most, { length }) => Math.max(most, length), 1);
  const data = new Uint32Array(width * texts.length);
  for (const [index, text] of points.entries()) data.set(text, index * width);
  return dump(data, shape, { dtype: `U${width}` });
}

export function tensorToNpy(value: Tensor): Uint8Array {
  const shape = [...value.shape];
  if (value.dtype === "string")
    return new Uint8Array(textToNpy(value.dataSync() as string[], shape));
  const { kind, bytes } = DTYPES[value.dtype];
  // NumPy has neither bfloat16 nor quantised types, so those go as the arrays that hold them.
  const letter = value.dtype === "bfloat16" ? undefined : LETTERS[kind];
  const data = (letter ? value.host() : value.dataSync()) as TypedArray;
  return new Uint8Array(
    dump(data, shape, letter ? { dtype: `${letter}${bytes}` as NumpyType } : {}),
  );
}
