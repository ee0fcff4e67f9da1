/** Only these two names, so that a bundler can leave the library's writer out. */
export { Uint8ArrayReader, ZipReader } from "@zip.js/zip.js/lib/zip-core-custom.js";
