/** Runs the codecs that Emscripten has compiled. */
import { reusing } from "./instances.ts";

export function loadCodec<Codec extends object>(
  factory: unknown,
  module: WebAssembly.Module,
): <Result>(use: (codec: Codec) => Result) => Result {
  function instantiate(): Codec {
    // The factory fills this object in, and does so at once when instantiation is synchronous.
    const codec = {
      noInitialRun: true,
      locateFile: (name: string): string => name,
      print(): void {},
      printErr(): void {},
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

  return reusing(instantiate, (codec) => (codec as { HEAPU8: Uint8Array }).HEAPU8.length);
}
