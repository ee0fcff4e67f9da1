import { gzipSync } from "node:zlib";
import { zipSync } from "fflate";
import { packTar } from "modern-tar";

export const zipOf = (files, level = 6) => zipSync(files, { level });

/** As MediaPipe writes a bundle: stored, behind two zero bytes. */
export const taskOf = (files) => Buffer.concat([Buffer.alloc(2), zipOf(files, 0)]);

export const tarOf = (files) =>
  packTar(
    Object.entries(files).map(([name, body]) => ({ header: { name, size: body.length }, body })),
  );

export const tarGzOf = async (files) => gzipSync(await tarOf(files));
