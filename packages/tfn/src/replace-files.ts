/** Replaces several files of a folder in one step, by way of a commit: see stages.ts. */

import type { Stats } from "node:fs";
import fs from "node:fs/promises";
import { dirname, join, posix } from "node:path";
import type { Files } from "@tfn/models/internal";
import type { Layout } from "./layouts.ts";
import { ifMissing } from "./missing.ts";
import { makeFile, makeFolder, syncFolder } from "./new-files.ts";
import { commitsIn, discard, LINKED_STAGE, nextCommit, remove } from "./stages.ts";
import { switchByLinks } from "./switch-by-links.ts";

/** What a folder of one kind holds. Any other files in it are the user's, and stay. */
export interface FolderKind {
  readonly name: string;
  readonly layout: Layout;
  /** Whether a folder that holds these names is of this kind. */
  matches(names: readonly string[]): boolean;
  readonly ownFiles: RegExp;
  /** The file that other programs read first. */
  readonly entry: string;
  /** Contents for that file that send them to a subfolder, if the format has any. */
  redirect?(subfolder: string): Uint8Array;
}

const REDIRECT = ".redirect";

/** A commit must stay whole, so each file is moved out of it by a second name. */
const spareOf = (name: string): string => `${name}.spare`;

const statIfAny = (path: string): Promise<Stats | undefined> => fs.stat(path).catch(ifMissing);

/** "." and the subfolders of a save, which are one deep. */
export const foldersOf = ({ layout }: FolderKind): string[] => [
  ...new Set(layout.files.map(dirname)),
];

async function ownFilesIn(folder: string, kind: FolderKind): Promise<string[]> {
  const all: string[] = [];
  for (const inner of foldersOf(kind)) {
    const names = (await fs.readdir(join(folder, inner)).catch(ifMissing)) ?? [];
    for (const name of names) all.push(posix.join(inner, name));
  }
  return all.filter((name) => kind.ownFiles.test(name));
}

export async function syncFolders(root: string, kind: FolderKind): Promise<void> {
  await Promise.all(foldersOf(kind).map((inner) => syncFolder(join(root, inner))));
}

/** Finds what a name replaces. A new name takes after the old files, the weights first. */
async function predecessors(
  folder: string,
  kind: FolderKind,
): Promise<(name: string) => Promise<Stats | undefined>> {
  const commit = commitsIn(await fs.readdir(folder), kind.layout).at(-1);
  const old = await ownFilesIn(folder, kind);
  const weights = old.find((name) => name.includes(".data-")) ?? old[0];
  return async (name) => {
    const paths = [name, commit && join(commit, name), kind.ownFiles.test(name) && weights];
    for (const path of paths) {
      const stats = path && (await statIfAny(join(folder, path)));
      if (stats) return stats;
    }
    return undefined;
  };
}

/** Every step leads into or out of the commit, so none can be taken once a later save discards it. */
async function install(
  folder: string,
  commit: string,
  names: readonly string[],
  kind: FolderKind,
): Promise<void> {
  const moveIn = (from: string, to: string) => fs.rename(join(commit, from), join(folder, to));
  const moveOut = (name: string) =>
    fs.rename(join(folder, name), join(commit, crypto.randomUUID())).catch(ifMissing);
  const stale = (await ownFilesIn(folder, kind)).filter((name) => !names.includes(name));
  for (const inner of foldersOf(kind)) await fs.mkdir(join(folder, inner), { recursive: true });
  await syncFolder(folder);

  // Other programs know nothing of commits. They are led to this one, or find no model: never a mix.
  if (kind.redirect) await moveIn(REDIRECT, kind.entry);
  else if (!(await switchByLinks(folder, commit, [...names, ...stale]))) await moveOut(kind.entry);
  for (const name of stale) await moveOut(name);
  for (const name of names) if (name !== kind.entry) await moveIn(spareOf(name), name);
  await moveIn(spareOf(kind.entry), kind.entry);

  await syncFolders(folder, kind);
}

/** Writes the files into `stage`, and gives the name of the commit that it has become. */
export async function commitFiles(
  folder: string,
  stage: string,
  files: Files,
  kind: FolderKind,
): Promise<string> {
  const replacedBy = await predecessors(folder, kind);
  for (const name of foldersOf(kind)) await makeFolder(join(stage, name), await replacedBy(name));
  for (const [name, parts] of files) {
    const [path, replaced] = [join(stage, name), await replacedBy(name)];
    await makeFile(path, parts, replaced);
    // FAT has no hard links.
    await fs.link(path, spareOf(path)).catch(() => makeFile(spareOf(path), parts, replaced));
  }
  const commit = nextCommit(await fs.readdir(folder), kind.layout);
  const redirect = kind.redirect?.(`${commit}/`);
  if (redirect) await makeFile(join(stage, REDIRECT), [redirect], await replacedBy(kind.entry));
  await syncFolders(stage, kind);
  await fs.rename(stage, join(folder, commit));
  return commit;
}

/** Puts a commit's files in their places, and removes it. A failure leaves it for readers. */
export async function finishCommit(
  folder: string,
  commit: string,
  names: readonly string[],
  kind: FolderKind,
): Promise<void> {
  const present = await fs.readdir(folder);
  const commits = commitsIn(present, kind.layout);
  // This also stops whoever may still be installing one of those.
  for (const older of commits.slice(0, -1)) await discard(join(folder, older)).catch(ifMissing);
  if (commits.at(-1) !== commit) return;
  const path = join(folder, commit);
  try {
    await install(folder, path, names, kind);
    await discard(path);
  } catch (error) {
    const isSuperseded = !(await statIfAny(path));
    if (isSuperseded) return;
    throw error;
  }
  for (const name of present) if (name.startsWith(LINKED_STAGE)) await remove(join(folder, name));
}
