/** Reading what was saved. The readers load on first use, since few pages need them. */
import type { Checkpoint } from "../formats/tensorflow/checkpoint.ts";
import type { Source } from "../sources/source.ts";

export const openCheckpoint = async (source: Source): Promise<Checkpoint> =>
  (await import("../formats/tensorflow/checkpoint.ts")).Checkpoint.open(source);

export async function unzip(source: Source, name: string): Promise<Source> {
  const { unpack } = await import("../sources/archive.ts");
  return unpack({ source, name, bytes: await source.read(name) }, "zip");
}
