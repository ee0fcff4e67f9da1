/** The lifetime of a codec that is compiled to WebAssembly. */
import { bytesOfRaw } from "../tensor/host-tensor.ts";

/** An instance's memory never shrinks, so one that has grown past this is not kept. */
const MOST_KEPT_BYTES = 64 * 2 ** 20;

export const compileNow = (base64: string): WebAssembly.Module =>
  new WebAssembly.Module(bytesOfRaw(atob(base64)));

/** A C library that meets a bad file exits without cleaning up, so that instance is dropped too. */
export function reusing<Codec>(
  instantiate: () => Codec,
  bytesHeldBy: (codec: Codec) => number,
): <Result>(use: (codec: Codec) => Result) => Result {
  let idle: Codec | undefined;
  return (use) => {
    const codec = idle ?? instantiate();
    idle = undefined;
    const result = use(codec);
    if (bytesHeldBy(codec) <= MOST_KEPT_BYTES) idle = codec;
    return result;
  };
}
