/**
 * TensorFlow's strings are bytes. Kernels work on them as "raw" strings, with one character for
 * each byte, so that JavaScript's own string methods apply and no byte is ever reinterpreted.
 */

import { type Implementation, implement } from "../../dispatch/implementation.ts";
import type { Call } from "../../rules/rule.ts";
import { TfnError } from "../../support/errors.ts";
import { bytesOfRaw, encodeText, keyOfBytes } from "../../tensor/host-tensor.ts";
import type { Shape } from "../../tensor/shape.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { tensorOf } from "../elements.ts";

export { bytesOfRaw };

/** Of text, or of a string attribute. */
export const rawOf = (value: string | Uint8Array): string =>
  keyOfBytes(typeof value === "string" ? encodeText(value) : value);

export const rawsIn = (tensor: Tensor): string[] => tensor.host<Uint8Array[]>().map(keyOfBytes);

export const strings = (raws: readonly string[], shape: Shape = [raws.length]): Tensor =>
  tensorOf("string", shape, raws.map(bytesOfRaw));

/** Reports a string that outgrows JavaScript's limit as a TfnError. */
export const textOp = <A, Geometry = unknown>(
  run: (inputs: readonly Tensor[], call: Call<Geometry, A>) => Tensor[],
): Implementation =>
  implement((inputs, call: Call<Geometry, A>) => {
    try {
      return run(inputs, call);
    } catch (cause) {
      if (!(cause instanceof RangeError)) throw cause;
      throw new TfnError("RESOURCE_EXHAUSTED", "a string is too long.", { cause });
    }
  });

/** An op that maps each string of its first input. `prepare` gets the other inputs. */
export const mapsStrings = <A>(
  prepare: (attrs: A, inputs: Tensor[]) => (raw: string) => string,
): Implementation =>
  textOp<A>(([input, ...rest], { attrs }) => [
    strings(rawsIn(input).map(prepare(attrs, rest)), input.shape),
  ]);

/**
 * The code point at `at`, or -1 if it is malformed, and how many bytes it takes. As in ICU, a
 * malformed sequence ends before the first byte that could not continue it.
 */
export function readUtf8(raw: string, at: number): [codePoint: number, width: number] {
  const lead = raw.charCodeAt(at);
  if (lead < 0x80) return [lead, 1];
  if (!(lead >= 0xc2 && lead <= 0xf4)) return [-1, 1];
  const width = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  let codePoint = lead & (0xff >> (width + 1));
  // These bounds on the second byte rule out overlong forms, surrogates and values past U+10FFFF.
  let low = lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80;
  let high = lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf;
  for (let taken = 1; taken < width; taken++, low = 0x80, high = 0xbf) {
    const byte = raw.charCodeAt(at + taken);
    if (!(byte >= low && byte <= high)) return [-1, taken];
    codePoint = (codePoint << 6) | (byte & 0x3f);
  }
  return [codePoint, width];
}
