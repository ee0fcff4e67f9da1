/** Pictures in a folder for each class. */
import { type Tensor, TfnError } from "@tfn/core";
import { checkOptions, checkType, invalid, refuseName } from "@tfn/core/internal";
import { type DecodeImageOptions, decodeImage } from "@tfn/media";
import { Dataset, READ_AHEAD } from "../pipeline/dataset.ts";
import { Pending } from "../pipeline/elements.ts";
import { derive, shuffleInPlace } from "../pipeline/random.ts";
import { inPieces } from "../pipeline/steps.ts";
import { nodeFiles } from "./disk.ts";
import { onDisk, unreadable } from "./files.ts";

/** How a folder's pictures are decoded, as by `decodeImage` but with 3 channels by default, and ordered. */
export interface ImageFolderOptions
  extends Omit<DecodeImageOptions, "batch" | "expandAnimations" | "signal"> {
  /** The subfolders to read, in the order of their numbers. By default all, sorted. */
  readonly classNames?: readonly string[] | undefined;
  /** Whether each pass has a new order. True unless said otherwise. */
  readonly shuffle?: boolean | undefined;
}

/** Each `x` is a picture, and each `y` its class's number. */
export interface ImageFolder extends Dataset<{ x: Tensor; y: number }> {
  /** By their numbers. */
  readonly classNames: readonly string[];
  /** In the order of a pass that is not shuffled. */
  readonly paths: readonly string[];
}

interface Picture {
  readonly path: string;
  /** Its path's parts, from its class's folder on. */
  readonly parts: readonly string[];
  read(): Promise<Uint8Array> | Blob;
}

/** Those that cannot be decoded are listed too, so that they are reported and not left out. */
const PICTURE = /\.(jpe?g|jfif|png|gif|bmp|webp|hei[cf]|avif|tiff?)$/i;
const isHidden = (name: string): boolean => name.startsWith(".") || name === "__MACOSX";

async function picturesOnDisk(folder: string | URL): Promise<Picture[]> {
  if (!nodeFiles())
    invalid(
      "A page cannot list a folder. Give the files of <input webkitdirectory>, or a Map of Blobs by path.",
    );
  const { readdir, realpath, stat } = nodeFiles().promises;
  // The one in `promises` makes a FileHandle, which costs more than decoding a small picture.
  const readFile = process.getBuiltinModule("node:util").promisify(nodeFiles().readFile);
  const pictures: Picture[] = [];
  /** `above` has the real paths of the folders that it lies in, since a link may lead back to one. */
  async function visit(
    path: string,
    parts: readonly string[],
    above: readonly string[],
  ): Promise<void> {
    const real = await realpath(path);
    if (above.includes(real)) return;
    for (const entry of await readdir(path, { withFileTypes: true })) {
      const [inner, own] = [`${path}/${entry.name}`, [...parts, entry.name]];
      if (isHidden(entry.name)) continue;
      if ((entry.isSymbolicLink() ? await stat(inner) : entry).isDirectory())
        await visit(inner, own, [...above, real]);
      else pictures.push({ path: inner, parts: own, read: () => readFile(inner) });
    }
  }
  const where = onDisk(folder);
  const root =
    where instanceof URL ? process.getBuiltinModule("node:url").fileURLToPath(where) : where;
  await visit(root.replace(/(?<=.)[/\\]$/, ""), [], []).catch((cause) =>
    Promise.reject(unreadable(cause.path ?? root, cause)),
  );
  return pictures;
}

function picturesGiven(files: Iterable<File> | ReadonlyMap<string, Blob>): Picture[] {
  if (!(Symbol.iterator in Object(files)))
    invalid("imageFolder takes a folder's path, a list of Files, or a Map of Blobs by path.");
  if (files instanceof Map)
    return Array.from(files, ([path, blob]) => ({
      path,
      parts: path.split("/"),
      read: () => blob,
    }));
  // The first part is the folder that was picked.
  return Array.from(files as Iterable<File>, (file) => ({
    path: file.webkitRelativePath || file.name,
    parts: `${file.webkitRelativePath}`.split("/").slice(1),
    read: () => file,
  }));
}

async function decode({ path, read }: Picture, options: DecodeImageOptions): Promise<Tensor> {
  try {
    return await decodeImage(await read(), options);
  } catch (cause) {
    if (!(cause instanceof TfnError)) throw unreadable(path, cause);
    throw new TfnError(cause.code, cause.message, { file: path, cause });
  }
}

/** Pictures are decoded on other threads, and only when they are needed. */
export async function imageFolder(
  folder: string | URL | Iterable<File> | ReadonlyMap<string, Blob>,
  options: ImageFolderOptions = {},
): Promise<ImageFolder> {
  const {
    classNames: chosen,
    shuffle = true,
    ...decoding
  } = checkOptions("imageFolder", options, {
    classNames: true,
    shuffle: true,
    size: true,
    fit: true,
    channels: true,
    dtype: true,
    range: true,
    background: true,
    padding: true,
    antialias: true,
    orient: true,
    maxPixels: true,
  });
  checkType("shuffle", shuffle, "boolean");
  const isPath = typeof folder === "string" || folder instanceof URL;
  const found = (isPath ? await picturesOnDisk(folder) : picturesGiven(folder))
    .filter(
      ({ parts }) =>
        parts.length > 1 && !parts.some(isHidden) && PICTURE.test(parts[parts.length - 1]),
    )
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  const present = [...new Set(found.map(({ parts }) => parts[0]))].sort();
  if (present.length === 0)
    throw new TfnError(
      "NOT_FOUND",
      "it has no pictures in subfolders. Each class needs one, as in photos/cats/1.jpg.",
      { file: isPath ? `${folder}` : "the given files" },
    );
  const classNames = chosen === undefined ? present : checkType("classNames", chosen, "array");
  for (const name of classNames)
    if (!present.includes(name)) refuseName("folder of pictures", name, present);
  const pictures = found.filter(({ parts }) => classNames.includes(parts[0]));
  const settings = { ...decoding, channels: decoding.channels ?? 3, expandAnimations: false };
  const dataset = new Dataset<{ x: Tensor; y: number }>(({ seed, number }) => {
    const elements = pictures.map(
      (picture) =>
        new Pending(async () => ({
          x: await decode(picture, settings),
          y: classNames.indexOf(picture.parts[0]),
        })),
    );
    return inPieces([shuffle ? shuffleInPlace(elements, derive(seed, number)) : elements]);
  }, READ_AHEAD);
  return Object.assign(dataset, { classNames, paths: pictures.map(({ path }) => path) });
}
