/** Only this name, so that a bundler can leave the library's reader out. */
export { ZipWriter } from "@zip.js/zip.js/lib/zip-core-custom.js";
