/**
 * What a save keeps beside its destination while it works.
 *
 * It writes a stage, which nothing reads. To replace the files of a folder, it renames the stage to
 * a commit in that folder, which is the moment of the save. Readers prefer the latest commit to the
 * folder's own files, so those can be replaced one by one. Then the commit is discarded.
 */
import fs from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Layout } from "./layouts.ts";

const STAGE = ".tfn-saving-";
const SHELTERED_STAGE = ".tfn-resaving-";
const COMMIT = ".tfn-saved-";
/** Release 0.1 made a folder's files into links that lead here. */
export const LINKED_STAGE = ".tfn-replacing-";

/** Longer than any save takes. */
const SHELTER_MS = 3_600_000;
const COMMIT_DIGITS = 10;

export const isTemporary = (name: string): boolean =>
  [STAGE, SHELTERED_STAGE, COMMIT, LINKED_STAGE].some((start) => name.startsWith(start));

export const newStage = (parent: string, isSheltered = false): string =>
  join(parent, (isSheltered ? SHELTERED_STAGE : STAGE) + crypto.randomUUID());

const numberOf = (name: string, { id }: Layout): number =>
  name.startsWith(`${COMMIT}${id}-`) ? Number(name.split("-")[3]) : Number.NaN;

/** The commits among a folder's names, the latest last. */
export const commitsIn = (names: readonly string[], layout: Layout): string[] =>
  names.filter((name) => numberOf(name, layout) > 0).sort();

/** A name that sorts after those of the commits among `names`. */
export function nextCommit(names: readonly string[], layout: Layout): string {
  const numbers = commitsIn(names, layout).map((name) => numberOf(name, layout));
  const next = `${Math.max(0, ...numbers) + 1}`.padStart(COMMIT_DIGITS, "0");
  return `${COMMIT}${layout.id}-${next}-${crypto.randomUUID()}`;
}

export const remove = (path: string): Promise<void> =>
  fs.rm(path, { recursive: true, force: true });

/** Renames it first, so that its owner or a reader finds all of it or nothing. */
export async function discard(path: string): Promise<void> {
  const unwanted = newStage(dirname(path));
  await fs.rename(path, unwanted);
  await remove(unwanted);
}

/**
 * Removes what killed saves left. Nothing tells their stages from those of saves under way: process
 * ids repeat, and mean nothing in another container. So all go, and a save that loses its stage
 * starts again in a sheltered one.
 */
export async function sweep(parent: string): Promise<void> {
  const isAbandoned = async (name: string): Promise<boolean> =>
    name.startsWith(STAGE) ||
    (name.startsWith(SHELTERED_STAGE) &&
      (await fs.stat(join(parent, name))).mtimeMs < Date.now() - SHELTER_MS);
  for (const name of await fs.readdir(parent).catch(() => [])) {
    try {
      if (await isAbandoned(name)) await discard(join(parent, name));
    } catch {
      // It has gone, or is another user's. Neither is a reason not to save.
    }
  }
}
