/** Writes that either happen whole or not at all, whenever the process is killed. */
import fs from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import { type Files, TfnError } from "@tfn/core/internal";

const STAGE = /^\.tfn-(saving|replacing)-(\d+)-/;
/** What file systems without links answer. */
const NO_LINKS = /^(EPERM|ENOTSUP|EOPNOTSUPP|ENOSYS|EXDEV)$/;

/** What a folder of one kind holds. Any other files in it are the user's, and stay. */
export interface FolderKind {
  readonly name: string;
  /** Whether a folder that holds these names is of this kind. */
  matches(names: readonly string[]): boolean;
  readonly ownFiles: RegExp;
}

type Job = "saving" | "replacing";

const codeOf = (error: unknown): string => `${(error as NodeJS.ErrnoException).code}`;

function ifMissing(error: unknown): undefined {
  if (codeOf(error) === "ENOENT") return undefined;
  throw error;
}

const remove = (path: string): Promise<void> => fs.rm(path, { recursive: true, force: true });

async function withParent(path: string): Promise<string> {
  await fs.mkdir(dirname(path), { recursive: true });
  return path;
}

async function writeFiles(folder: string, files: Files): Promise<void> {
  for (const [name, parts] of files) {
    const file = await fs.open(await withParent(join(folder, name)), "wx");
    try {
      await fs.writeFile(file, parts);
      await file.sync();
    } finally {
      await file.close();
    }
  }
}

async function makeStage(parent: string, job: Job): Promise<string> {
  const stage = join(parent, `.tfn-${job}-${process.pid}-${crypto.randomUUID()}`);
  await fs.mkdir(stage, { recursive: true });
  return stage;
}

export function hasEnded(pid: number): boolean {
  try {
    // Signal 0 only asks whether the process exists.
    return !process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}

/** Removes what killed processes left. A model may link into a "replacing" stage until it is replaced. */
async function removeAbandonedStages(parent: string, job: Job): Promise<void> {
  for (const name of await fs.readdir(parent)) {
    const [, kind, pid] = STAGE.exec(name) ?? [];
    if (kind === job && hasEnded(Number(pid))) await remove(join(parent, name));
  }
}

/** Writes beside `path`, and renames. A rename replaces a file or an empty folder in one step. */
async function writeThenRename(path: string, files: Files, staged: string): Promise<void> {
  const stage = await makeStage(dirname(path), "saving");
  try {
    await writeFiles(stage, files);
    await fs.rename(join(stage, staged), path);
  } finally {
    await remove(stage);
  }
}

/**
 * No call swaps two folders, so the files change together by way of a link: each becomes a link
 * through `current`, which leads to the old ones; `current` is pointed at the new ones, which is the
 * moment of the save; and the links become plain files again.
 */
async function replaceFiles(folder: string, files: Files, old: readonly string[]): Promise<void> {
  const stage = await makeStage(folder, "replacing");
  const [current, next] = [join(stage, "current"), join(stage, "next")];
  const names = new Set([...old, ...files.keys()]);
  const put = async (path: string, make: () => Promise<void>): Promise<void> => {
    await make();
    await fs.rename(next, await withParent(path));
  };
  let hasLinks = true;
  try {
    await writeFiles(join(stage, "new"), files);
    try {
      await fs.symlink("old", current);
      for (const name of old) {
        const file = await fs.realpath(join(folder, name)).catch(ifMissing);
        if (file) await fs.link(file, await withParent(join(stage, "old", name)));
      }
    } catch (error) {
      if (!NO_LINKS.test(codeOf(error))) throw error;
      hasLinks = false;
    }
  } catch (error) {
    await remove(stage);
    throw error;
  }
  // From here on the model may depend on the stage, so a failure leaves it.
  if (hasLinks) {
    for (const name of names) {
      const path = await withParent(join(folder, name));
      const target = relative(await fs.realpath(dirname(path)), join(current, name));
      await put(path, () => fs.symlink(target, next));
    }
    await put(current, () => fs.symlink("new", next));
  }
  for (const name of names) {
    const [path, fresh] = [join(folder, name), join(stage, "new", name)];
    if (!files.has(name)) await fs.rm(path);
    else await put(path, () => (hasLinks ? fs.link : fs.rename)(fresh, next));
  }
  await remove(stage);
  await removeAbandonedStages(folder, "replacing");
}

let lastSave: Promise<unknown> = Promise.resolve();

/** Saves take turns, so the last one asked for is the one that stays. */
function saving(given: string, write: (path: string) => Promise<void>): Promise<void> {
  const absolute = resolve(given);
  const save = lastSave.then(async () => {
    try {
      await write((await fs.realpath(absolute).catch(ifMissing)) ?? absolute);
    } catch (cause) {
      if (cause instanceof TfnError) throw cause;
      const message = `cannot be written (${(cause as Error).message}).`;
      throw new TfnError("IO", message, { file: given, cause });
    }
  });
  lastSave = save.catch(() => {});
  return save;
}

const occupied = (file: string, what: string): TfnError =>
  new TfnError("FAILED_PRECONDITION", `this is ${what}, and is left alone. Save to another path.`, {
    file,
  });

export function writeFileAtomically(given: string, parts: Promise<Uint8Array[]>): Promise<void> {
  // It is awaited when its turn comes.
  parts.catch(() => {});
  return saving(given, async (path) => {
    const content = await parts;
    if ((await fs.stat(path).catch(ifMissing))?.isFile() === false)
      throw occupied(given, "not a file");
    await writeThenRename(path, new Map([[basename(path), content]]), basename(path));
    await removeAbandonedStages(dirname(path), "saving");
  });
}

export function writeFolderAtomically(
  given: string,
  contents: Promise<Files>,
  kind: FolderKind,
): Promise<void> {
  contents.catch(() => {});
  return saving(given, async (path) => {
    const files = await contents;
    const stats = await fs.stat(path).catch(ifMissing);
    if (!stats) {
      const staged = new Map(Array.from(files, ([name, parts]) => [join("new", name), parts]));
      await writeThenRename(path, staged, "new");
      return removeAbandonedStages(dirname(path), "saving");
    }
    if (!stats.isDirectory()) throw occupied(given, "not a folder");
    const names = (await fs.readdir(path)).filter((name) => !STAGE.test(name));
    const inner = (await fs.readdir(join(path, "variables")).catch(() => [])) as string[];
    if (names.length > 0 && !kind.matches(names))
      throw occupied(given, `a folder that is not ${kind.name}`);
    const all = [...names, ...inner.map((name) => `variables/${name}`)];
    const own = all.filter((name) => kind.ownFiles.test(name));
    return replaceFiles(path, files, own);
  });
}
