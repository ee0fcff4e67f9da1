/** Runs the codecs that are compiled to WebAssembly. */
import { bytesOfRaw } from "../tensor/host-tensor.ts";

/** An instance's memory never shrinks, so one that has grown past this is not kept. */
const MOST_KEPT_BYTES = 64 * 2 ** 20;

/**
 * Compiles a codec from base64. The binaries are embedded because no other way of finding a
 * dependency's .wasm file works in every host and bundler.
 *
 * A C library that meets a bad file exits without cleaning up, so that instance is dropped too.
 */
export function loadCodec<Codec extends object>(
  factory: unknown,
  base64: string,
  onMessage: (message: string) => void = () => {},
): <Result>(use: (codec: Codec) => Result) => Result {
  const binary = bytesOfRaw(atob(base64));
  const module = new WebAssembly.Module(binary);
  let idle: Codec | undefined;

  function instantiate(): Codec {
    // The factory fills this object in, and does so at once when instantiation is synchronous.
    const codec = {
      noInitialRun: true,
      locateFile: (name: string): string => name,
      print: onMessage,
      printErr: onMessage,
      instantiateWasm(imports: WebAssembly.Imports, receive: (instance: unknown) => void): unknown {
        const instance = new WebAssembly.Instance(module, imports);
        receive(instance);
        return instance.exports;
      },
    };
    // It rejects on a failure that `use` also throws.
    (factory as (codec: object) => Promise<unknown>)(codec).catch(() => {});
    return codec as Codec;
  }

  return (use) => {
    const codec = idle ?? instantiate();
    idle = undefined;
    const result = use(codec);
    if ((codec as { HEAPU8: Uint8Array }).HEAPU8.length <= MOST_KEPT_BYTES) idle = codec;
    return result;
  };
}
