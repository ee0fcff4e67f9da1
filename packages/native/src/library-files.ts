/** What can be told of libtensorflow from its files, without opening it. */
import { join } from "node:path";
import { fs } from "./fs.ts";

/** The file in which native/stage-library.ts lists what it laid out. */
export const CONTENTS_FILE = "contents.json";

export interface Contents {
  readonly version: string;
  /** In bytes, by file name. */
  readonly sizes: Readonly<Record<string, number>>;
}

const ELF_64 = "\x7fELF\x02";
const SECTION_TABLE_FIELD = 40;

/** The system's loader would map the missing pages, and the process would die of SIGBUS. */
export function checkNotTruncated(path: string): void {
  const header = Buffer.alloc(SECTION_TABLE_FIELD + 8);
  const file = fs.openSync(path, "r");
  try {
    fs.readSync(file, header);
    const isElf = header.toString("latin1").startsWith(ELF_64);
    if (isElf && header.readBigUInt64LE(SECTION_TABLE_FIELD) > fs.fstatSync(file).size)
      throw new Error(`${path} is truncated. Install it again.`);
  } finally {
    fs.closeSync(file);
  }
}

function readableSize(path: string): number | undefined {
  try {
    fs.accessSync(path, fs.constants.R_OK);
    return fs.statSync(path).size;
  } catch {
    return undefined;
  }
}

/**
 * The packaged library's version, if its files are as they were laid out. It needs no more of the
 * system than Node does, so it will then load. Otherwise only trying can tell.
 */
export function soundVersionOf(folder: string): string | undefined {
  let contents: Contents;
  try {
    contents = JSON.parse(fs.readFileSync(join(folder, CONTENTS_FILE), "utf8"));
  } catch {
    return undefined;
  }
  let isSound = true;
  for (const name in contents.sizes) {
    const path = `${folder}/${name}`;
    const size = readableSize(path);
    if (size === contents.sizes[name]) continue;
    if (size !== undefined) checkNotTruncated(path);
    isSound = false;
  }
  return isSound ? contents.version : undefined;
}
