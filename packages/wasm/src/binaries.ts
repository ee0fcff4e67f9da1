import { TfnError } from "@tfn/core";

export type SimdLevel = "simd" | "relaxed";

/** One of the .wasm files. */
export interface Binary {
  readonly stem: string;
  readonly level: SimdLevel;
  readonly threaded: boolean;
  /** Where it lies beside the script. */
  locate(level: SimdLevel, threaded: boolean): URL;
}

/** Spelled out, so that bundlers see the files and copy them. */
export function binaryUrl(level: SimdLevel, threaded: boolean): URL {
  if (level === "relaxed") {
    return threaded
      ? new URL("../binaries/tfn-relaxed-threads.wasm", import.meta.url)
      : new URL("../binaries/tfn-relaxed.wasm", import.meta.url);
  }
  return threaded
    ? new URL("../binaries/tfn-simd-threads.wasm", import.meta.url)
    : new URL("../binaries/tfn-simd.wasm", import.meta.url);
}

/** Whether a module validates whose one function makes three vectors, then runs `instruction`. */
function accepts(...instruction: number[]): boolean {
  const vector = [0x41, 0, 0xfd, 0x0f];
  const body = [0, ...vector, ...vector, ...vector, ...instruction, 0x0b];
  const header = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
  const declaration = [1, 5, 1, 0x60, 0, 1, 0x7b, 3, 2, 1, 0];
  return WebAssembly.validate(
    Uint8Array.of(...header, ...declaration, 10, body.length + 2, 1, body.length, ...body),
  );
}

const F32X4_RELAXED_MADD = [0xfd, 0x85, 0x02];
const V128_BITSELECT = [0xfd, 0x52];

export function bestSimdLevel(): SimdLevel {
  if (typeof WebAssembly !== "undefined") {
    if (accepts(...F32X4_RELAXED_MADD)) return "relaxed";
    if (accepts(...V128_BITSELECT)) return "simd";
  }
  throw new TfnError("BACKEND_UNAVAILABLE", "This host lacks WebAssembly with SIMD.");
}
