/** Shows programs that know nothing of commits all of a commit's files at once. */
import fs from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { ifMissing } from "./missing.ts";
import { makeFolder, syncFolder } from "./new-files.ts";

const OLD = ".old";
const NEW = ".new";
const CURRENT = ".current";
const NEXT = ".next";

const linkOf = (name: string): string => `${name}.link`;

/** Hard-links those of `names` that `source` has into `copy`, which is as private as `folder`. */
async function mirror(
  source: string,
  copy: string,
  folder: string,
  names: readonly string[],
): Promise<void> {
  const folders = new Set([".", ...names.map(dirname)]);
  for (const inner of folders)
    await makeFolder(join(copy, inner), await fs.stat(join(folder, inner)));
  for (const name of names) {
    const file = await fs.realpath(join(source, name)).catch(ifMissing);
    if (file) await fs.link(file, join(copy, name));
  }
  await Promise.all(Array.from(folders, (inner) => syncFolder(join(copy, inner))));
}

/** Changes nothing outside the commit, so it may fail at any point. */
async function prepare(folder: string, commit: string, names: readonly string[]): Promise<void> {
  await mirror(folder, join(commit, OLD), folder, names);
  // A link to the commit itself would send whatever walks the folder round in circles.
  await mirror(commit, join(commit, NEW), folder, names);
  await fs.symlink(OLD, join(commit, CURRENT), "dir");
  await fs.symlink(NEW, join(commit, NEXT), "dir");
  for (const name of names) {
    const parent = await fs.realpath(dirname(join(folder, name)));
    const target = relative(parent, join(commit, CURRENT, name));
    await fs.symlink(target, join(commit, linkOf(name)), "file");
  }
  await syncFolder(commit);
}

/**
 * Makes each name a link that leads, through one more link, to its old file, and then turns that one
 * link to the new files. Gives false, with the folder untouched, where links cannot be made.
 */
export async function switchByLinks(
  folder: string,
  commit: string,
  names: readonly string[],
): Promise<boolean> {
  // Even where it can make links, it cannot rename one over another that leads to a folder.
  if (process.platform === "win32") return false;
  try {
    await prepare(folder, commit, names);
  } catch {
    // FAT and Node's permission model each refuse in their own way.
    return false;
  }
  for (const name of names) await fs.rename(join(commit, linkOf(name)), join(folder, name));
  await fs.rename(join(commit, NEXT), join(commit, CURRENT));
  return true;
}
