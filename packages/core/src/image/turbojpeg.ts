/** Calls libjpeg-turbo, whose binary has TurboJPEG's C interface and no glue. */
import { TfnError } from "../support/errors.ts";
import { keyOfBytes } from "../tensor/host-tensor.ts";
import type { Shape } from "../tensor/shape.ts";
import { reusing } from "./instances.ts";

interface TurboJpeg {
  readonly memory: WebAssembly.Memory;
  malloc(byteLength: number): number;
  free(address: number): void;
  tjInitDecompress(): number;
  tjDestroy(handle: number): void;
  tjDecompress2(...args: number[]): number;
}

/** TJPF_GRAY, TJPF_RGB and TJPF_CMYK, by their channels. */
const PIXEL_FORMATS = { 1: 6, 3: 0, 4: 11 } as const;
const ACCURATE_DCT = 4096;
/** `free` writes at both ends of a block. The file lies at one, and this much room at the other. */
const ALLOCATOR_BYTES = 16;

/** libjpeg's `jpeg_error_mgr`, which lies just before the buffer that `longjmp` is given. */
const ERROR_MANAGER = { bytes: 132, code: 20, parameters: 24, messages: 112 };

function messageBefore(jumpBuffer: number, { buffer }: WebAssembly.Memory): string {
  const { bytes, code, parameters, messages } = ERROR_MANAGER;
  const wordAt = (address: number): number => new DataView(buffer).getUint32(address, true);
  const manager = jumpBuffer - bytes;
  const text = new Uint8Array(
    buffer,
    wordAt(wordAt(manager + messages) + 4 * wordAt(manager + code)),
  );
  let used = 0;
  return keyOfBytes(text.subarray(0, text.indexOf(0))).replace(/%\d*l?([dux])/g, (_, kind) =>
    wordAt(manager + parameters + 4 * used++).toString(kind === "x" ? 16 : 10),
  );
}

function instantiate(module: WebAssembly.Module): TurboJpeg {
  const env = {
    setjmp: (): number => 0,
    longjmp(jumpBuffer: number): never {
      throw new Error(messageBefore(jumpBuffer, codec.memory));
    },
  };
  // The library asks the system only for its environment, which is empty.
  const system = new Proxy({}, { get: () => (): number => 0 });
  const { exports } = new WebAssembly.Instance(module, { env, wasi_snapshot_preview1: system });
  const codec = exports as unknown as TurboJpeg;
  return codec;
}

type Decompress = (file: Uint8Array, size: Shape, channels: 1 | 3 | 4) => Uint8Array;

/** The size is the file's own, or a half, quarter or eighth of it. The result is good until the next call. */
export function loadTurboJpeg(module: WebAssembly.Module): Decompress {
  const run = reusing(
    () => instantiate(module),
    ({ memory }) => memory.buffer.byteLength,
  );
  return (file, [height, width], channels) =>
    run(({ memory, malloc, free, tjInitDecompress, tjDecompress2, tjDestroy }) => {
      const length = height * width * channels;
      const needed = file.length + length + ALLOCATOR_BYTES;
      const block = needed < 2 ** 31 && malloc(needed) >>> 0;
      if (!block)
        throw new TfnError("RESOURCE_EXHAUSTED", `no memory for ${height} x ${width} pixels.`);
      const start = block + file.length;
      // Nothing of an earlier image may show through a bad file.
      new Uint8Array(memory.buffer).fill(0, start, start + length).set(file, block);
      const handle = tjInitDecompress();
      const format = PIXEL_FORMATS[channels];
      // Errors throw. What it returns tells only of warnings, which viewers and TensorFlow pass over.
      tjDecompress2(handle, block, file.length, start, width, 0, height, format, ACCURATE_DCT);
      tjDestroy(handle);
      free(block);
      return new Uint8Array(memory.buffer, start, length);
    });
}
