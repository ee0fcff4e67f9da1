/** Writes that either happen whole or not at all, whenever the process is killed. */
import fs from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { TfnError } from "@tfn/core";
import type { Files } from "@tfn/models/internal";
import { ifMissing } from "./missing.ts";
import { makeFile, makeFolder, syncFolder } from "./new-files.ts";
import {
  commitFiles,
  type FolderKind,
  finishCommit,
  foldersOf,
  syncFolders,
} from "./replace-files.ts";
import { commitsIn, isTemporary, newStage, remove, sweep } from "./stages.ts";

/** Another process's save has swept the stage away, or has made the folder first. */
const OVERTAKEN = /^(ENOENT|ENOTEMPTY|EEXIST)$/;
/** A sheltered stage is not swept, so a save is seldom overtaken twice. */
const ATTEMPTS = 5;

/** Lends `write` a free path in `parent`, which it fills and renames. */
type Staging = <T>(parent: string, write: (stage: string) => Promise<T>) => Promise<T>;

const staging =
  (isSheltered: boolean): Staging =>
  async (parent, write) => {
    await fs.mkdir(parent, { recursive: true });
    // Before writing, or a program that is always killed while it saves would fill the disk.
    await sweep(parent);
    const stage = newStage(parent, isSheltered);
    try {
      return await write(stage);
    } catch (error) {
      await remove(stage);
      throw error;
    }
  };

/** Where a path leads, even if nothing is there yet. */
async function followLinks(path: string): Promise<string> {
  const real = await fs.realpath(path).catch(ifMissing);
  const target = real ? undefined : await fs.readlink(path).catch(() => undefined);
  if (target === undefined) return real ?? path;
  return followLinks(resolve(await fs.realpath(dirname(path)), target));
}

let lastSave: Promise<unknown> = Promise.resolve();

/** Saves take turns, so the last one asked for is the one that stays. */
function saving<Contents>(
  given: string,
  contents: Promise<Contents>,
  write: (path: string, contents: Contents, staged: Staging) => Promise<void>,
): Promise<void> {
  const absolute = resolve(given);
  // It is awaited when its turn comes.
  contents.catch(() => {});
  const save = lastSave.then(async () => {
    for (let attempt = 1; ; attempt++) {
      try {
        return await write(await followLinks(absolute), await contents, staging(attempt > 1));
      } catch (cause) {
        if (cause instanceof TfnError) throw cause;
        const { code, message } = cause as NodeJS.ErrnoException;
        if (attempt < ATTEMPTS && OVERTAKEN.test(`${code}`)) continue;
        throw new TfnError("IO", `cannot be written (${message}).`, { file: given, cause });
      }
    }
  });
  lastSave = save.catch(() => {});
  return save;
}

const occupied = (file: string, what: string): TfnError =>
  new TfnError("FAILED_PRECONDITION", `this is ${what}, and is left alone. Save to another path.`, {
    file,
  });

export const writeFileAtomically = (
  given: string,
  contents: Promise<Uint8Array[]>,
): Promise<void> =>
  saving(given, contents, async (path, parts, staged) => {
    const replaced = await fs.stat(path).catch(ifMissing);
    if (replaced?.isFile() === false) throw occupied(given, "not a file");
    await staged(dirname(path), async (stage) => {
      await makeFile(stage, parts, replaced);
      await fs.rename(stage, path);
    });
    await syncFolder(dirname(path));
  });

async function writeNewFolder(
  path: string,
  files: Files,
  kind: FolderKind,
  staged: Staging,
): Promise<void> {
  await staged(dirname(path), async (stage) => {
    for (const inner of foldersOf(kind)) await makeFolder(join(stage, inner), undefined);
    for (const [name, parts] of files) await makeFile(join(stage, name), parts, undefined);
    await syncFolders(stage, kind);
    await fs.rename(stage, path);
  });
  await syncFolder(dirname(path));
}

/** The names that a folder has, or will have once its commit is finished. */
async function namesIn(folder: string, { layout }: FolderKind): Promise<string[]> {
  const names = await fs.readdir(folder);
  const commit = commitsIn(names, layout).at(-1);
  const coming = commit ? await fs.readdir(join(folder, commit)) : [];
  return [...names.filter((name) => !isTemporary(name)), ...coming];
}

export const writeFolderAtomically = (
  given: string,
  contents: Promise<Files>,
  kind: FolderKind,
): Promise<void> =>
  saving(given, contents, async (path, files, staged) => {
    const stats = await fs.stat(path).catch(ifMissing);
    if (!stats) return writeNewFolder(path, files, kind, staged);
    if (!stats.isDirectory()) throw occupied(given, "not a folder");
    const names = await namesIn(path, kind);
    if (names.length > 0 && !kind.matches(names))
      throw occupied(given, `a folder that is not ${kind.name}`);
    const commit = await staged(path, (stage) => commitFiles(path, stage, files, kind));
    await finishCommit(path, commit, [...files.keys()], kind);
  });
