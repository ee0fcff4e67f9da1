/** The package declares types only for its other entry, which has the same functions. */
declare module "crc-32/crc32c.js" {
  const crc32c: typeof import("crc-32");
  export default crc32c;
}

declare module "snappyjs" {
  const snappy: { uncompress(compressed: Uint8Array, maxLength: number): Uint8Array };
  export default snappy;
}
