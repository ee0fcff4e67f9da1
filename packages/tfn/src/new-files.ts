/** Makes files and folders that are as private as those that they are going to replace. */
import type { Stats } from "node:fs";
import fs from "node:fs/promises";

const PERMISSIONS = 0o7777;
const GROUP = 0o070;
const OTHERS = 0o007;
const KEEP_OWNER = -1;

/** Only root may give a file away, and some file systems have neither owners nor modes. */
function ifRefused(error: NodeJS.ErrnoException): false {
  if (/^(EPERM|EACCES|EINVAL|ENOTSUP|EOPNOTSUPP|ENOSYS)$/.test(`${error.code}`)) return false;
  throw error;
}

async function inherit(path: string, { uid, gid, mode }: Stats): Promise<void> {
  const giveTo = (owner: number): Promise<boolean> =>
    fs.lchown(path, owner, gid).then(() => true, ifRefused);
  const hasGroup = (await giveTo(uid)) || (await giveTo(KEEP_OWNER));
  // Another group gets no more than everybody had.
  const allowed = hasGroup ? PERMISSIONS : (PERMISSIONS & ~GROUP) | ((mode & OTHERS) << 3);
  await fs.chmod(path, mode & allowed).catch(ifRefused);
}

export async function makeFolder(path: string, replaced: Stats | undefined): Promise<void> {
  await fs.mkdir(path, { mode: replaced ? 0o700 : 0o777 });
  if (replaced) await inherit(path, replaced);
}

export async function makeFile(
  path: string,
  parts: readonly Uint8Array[],
  replaced: Stats | undefined,
): Promise<void> {
  const file = await fs.open(path, "wx", replaced ? replaced.mode & 0o600 : 0o666);
  try {
    await fs.writeFile(file, parts);
    if (replaced) await inherit(path, replaced);
    await file.sync();
  } finally {
    await file.close();
  }
}

/** Makes a folder's names outlast a power cut, where the system can: Windows cannot. */
export async function syncFolder(path: string): Promise<void> {
  const folder = await fs.open(path).catch(() => undefined);
  await folder?.sync().catch(() => {});
  await folder?.close();
}
