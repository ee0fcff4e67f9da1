import { getFloat16, setFloat16 } from "@petamoriken/float16";
import type { DType } from "./dtype.ts";

const scratch = new DataView(new ArrayBuffer(4));

/** The nearest float16 or bfloat16, as its bits. */
export function halfBits(dtype: DType, value: number): number {
  if (dtype === "float16") {
    setFloat16(scratch, 0, value);
    return scratch.getUint16(0);
  }
  if (Number.isNaN(value)) return 0x7fc0;
  scratch.setFloat32(0, value);
  const bits = scratch.getUint32(0);
  return (bits + 0x7fff + ((bits >>> 16) & 1)) >>> 16;
}

function halfValue(dtype: DType, bits: number): number {
  scratch.setUint32(0, bits << 16);
  return dtype === "float16" ? getFloat16(scratch, 0) : scratch.getFloat32(0);
}

let float16Values: Float32Array | undefined;

/** Exact: float32 holds every float16 and bfloat16. */
export function widenHalves(dtype: DType, bits: Uint16Array): Float32Array {
  const values = new Float32Array(bits.length);
  if (dtype === "float16" && bits.length > 0x10000) {
    float16Values ??= new Float32Array(0x10000).map((_, pattern) => halfValue(dtype, pattern));
    for (let i = 0; i < bits.length; i++) values[i] = float16Values[bits[i]];
  } else {
    for (let i = 0; i < bits.length; i++) values[i] = halfValue(dtype, bits[i]);
  }
  return values;
}
