/** The package declares types only for its other entry, which has the same functions. */
declare module "crc-32/crc32c.js" {
  const crc32c: typeof import("crc-32");
  export default crc32c;
}

declare module "snappyjs/snappy_decompressor.js" {
  interface Decompressor {
    /** -1 if the stream is spoilt. */
    readUncompressedLength(): number;
    uncompressToBuffer(into: Uint8Array): boolean;
  }
  const snappy: { SnappyDecompressor: new (compressed: Uint8Array) => Decompressor };
  export default snappy;
}
