/** Collects a TF.js model's constants: their entries in the manifest, and their bytes. */

import type { TypedArray } from "@tfn/core";
import {
  bytesOfArray,
  DTYPES,
  type HostTensor,
  NarrowTensor,
  type NumberArray,
  unsupported,
} from "@tfn/core/internal";
import type { WeightEntry } from "../../formats/tfjs/weights.ts";

type Stored = readonly [entry: Pick<WeightEntry, "dtype" | "quantization">, parts: Uint8Array[]];

/** Whether the manifest can say all of it. It has one scale for a weight, and none for halves. */
export function fitsManifest({ levels, quantization }: NarrowTensor): boolean {
  if (!quantization) return true;
  const { scales, zeroPoints = [], offsets = [] } = quantization;
  return (
    levels.dtype !== "float16" && [scales, zeroPoints, offsets].every(({ length }) => length < 2)
  );
}

const halves = ({ data }: HostTensor): Stored => [
  { dtype: "float32", quantization: { dtype: "float16" } },
  [bytesOfArray(data as Uint16Array)],
];

function narrowForm({ levels, quantization }: NarrowTensor): Stored {
  if (levels.dtype === "float16") return halves(levels);
  const { kind, bytes } = DTYPES[levels.dtype];
  const dtype = bytes === 1 ? "uint8" : "uint16";
  const shift = kind === "int" ? 2 ** (8 * bytes - 1) : 0;
  const signed = levels.data as NumberArray;
  const unsigned = bytes === 1 ? new Uint8Array(signed.length) : new Uint16Array(signed.length);
  for (let at = 0; at < signed.length; at++) unsigned[at] = signed[at] + shift;
  const { scales: { 0: scale } = [1], zeroPoints, offsets } = quantization ?? {};
  const min = (offsets?.[0] ?? 0) - (shift + (zeroPoints?.[0] ?? 0)) * scale;
  return [{ dtype: "float32", quantization: { dtype, scale, min } }, [bytesOfArray(unsigned)]];
}

function storedForm(name: string, value: HostTensor): Stored {
  if (value instanceof NarrowTensor) return narrowForm(value);
  const { dtype, data } = value;
  if (dtype === "float16") return halves(value);
  if (dtype === "string") {
    const withLength = (text: Uint8Array) => [bytesOfArray(Uint32Array.of(text.length)), text];
    return [{ dtype }, (data as Uint8Array[]).flatMap(withLength)];
  }
  if (/^(float32|int32|bool|complex64)$/.test(dtype))
    return [{ dtype }, [bytesOfArray(data as TypedArray)]];
  const wide = Float64Array.from(data as NumberArray, Number);
  const stored = dtype === "float64" ? Float32Array.from(wide) : Int32Array.from(wide);
  const isLost = (number: number, at: number): boolean =>
    dtype === "float64"
      ? Number.isFinite(number) && !Number.isFinite(stored[at])
      : number !== stored[at];
  const lost = wide.findIndex(isLost);
  if (lost >= 0)
    unsupported(
      `TF.js has only 32 bits for ${name}, which holds ${data[lost]}. Save a SavedModel instead.`,
    );
  return [{ dtype: dtype === "float64" ? "float32" : "int32" }, [bytesOfArray(stored)]];
}

export class WeightsFile {
  readonly entries: WeightEntry[] = [];
  readonly parts: Uint8Array[] = [];

  add(name: string, value: HostTensor): void {
    const [entry, parts] = storedForm(name, value);
    this.entries.push({ name, shape: value.shape, ...entry });
    for (const part of parts) this.parts.push(part);
  }
}
