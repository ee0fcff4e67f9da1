/** TensorFlow reads only uncompressed BMPs, which are plain rows after a header. */

import { unsupported } from "../support/errors.ts";
import { dataViewOf } from "../tensor/host-tensor.ts";
import type { Decoder } from "./codecs.ts";
import { checkSize, convert } from "./pixels.ts";

const PLAIN = 0;
const BIT_FIELDS = 3;

export const decode: Decoder = (bytes, options) => {
  const view = dataViewOf(bytes);
  const [start, width, signedHeight, compression] = [10, 18, 22, 30].map((offset) =>
    view.getInt32(offset, true),
  );
  const own = view.getUint16(28, true) / 8;
  if (![1, 3, 4].includes(own) || (compression !== PLAIN && compression !== BIT_FIELDS)) {
    unsupported("only uncompressed BMPs of 8, 24 or 32 bits a pixel can be decoded.");
  }
  const height = Math.abs(signedHeight);
  checkSize([height, width], options);
  const rowBytes = width * own;
  const stride = 4 * Math.ceil(rowBytes / 4);
  if (start < 0 || start + (height - 1) * stride + rowBytes > bytes.length) {
    throw new Error("it ends early");
  }
  const samples = new Uint8Array(height * rowBytes);
  for (let row = 0; row < height; row++) {
    const from = start + (signedHeight < 0 ? row : height - 1 - row) * stride;
    samples.set(bytes.subarray(from, from + rowBytes), row * rowBytes);
  }
  for (let at = 0; own > 1 && at < samples.length; at += own) {
    const blue = samples[at];
    samples[at] = samples[at + 2];
    samples[at + 2] = blue;
  }
  return convert({ shape: [height, width], samples, stored: own, own }, options);
};
