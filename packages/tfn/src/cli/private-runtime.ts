/**
 * Lets a conda environment's library load in any Node. Node has loaded the system's libstdc++,
 * which may be too old, so the environment's own gets another name and lives beside it.
 */
import { execFileSync } from "node:child_process";
import { copyFile, type FileHandle, open, realpath, rename } from "node:fs/promises";
import { dirname, join } from "node:path";

export const RUNTIME = "libstdc++.so.6";
/** As long as the true name, so that nothing in a file has to move. */
export const PRIVATE_RUNTIME = "libtfnc++.so.6";

interface Section {
  readonly offset: number;
  readonly bytes: Buffer;
}

async function readAt(file: FileHandle, offset: number, size: number): Promise<Section> {
  return { offset, bytes: (await file.read(Buffer.alloc(size), 0, size, offset)).buffer };
}

/** A 64-bit ELF file's table of dynamic symbols, and the names that it and the loader use. */
async function dynamicSections(file: FileHandle): Promise<{ symbols: Section; names: Section }> {
  const [HEADER_BYTES, SHT_DYNSYM] = [64, 11];
  const { bytes: elf } = await readAt(file, 0, HEADER_BYTES);
  const [start, count] = [Number(elf.readBigUInt64LE(0x28)), elf.readUInt16LE(0x3c)];
  const { bytes: table } = await readAt(file, start, count * HEADER_BYTES);
  const headers = Array.from({ length: count }, (_, at) => table.subarray(at * HEADER_BYTES));
  const contentsOf = (header: Buffer): Promise<Section> =>
    readAt(file, Number(header.readBigUInt64LE(0x18)), Number(header.readBigUInt64LE(0x20)));
  const symbols = headers.find((header) => header.readUInt32LE(4) === SHT_DYNSYM) as Buffer;
  const names = headers[symbols.readUInt32LE(0x28)];
  return { symbols: await contentsOf(symbols), names: await contentsOf(names) };
}

/** The loader keeps one of each unique symbol for the whole process, and that would be Node's. */
function demoteUniqueSymbols(symbols: Buffer): void {
  const [SYMBOL_BYTES, INFO_OFFSET, STB_GLOBAL, STB_GNU_UNIQUE] = [24, 4, 1, 10];
  for (let info = INFO_OFFSET; info < symbols.length; info += SYMBOL_BYTES) {
    if (symbols[info] >> 4 === STB_GNU_UNIQUE)
      symbols[info] = (STB_GLOBAL << 4) | (symbols[info] & 0xf);
  }
}

async function renameRuntimeIn(path: string, isRuntime: boolean): Promise<void> {
  const source = await open(path);
  const { symbols, names } = await dynamicSections(source).finally(() => source.close());
  const at = names.bytes.indexOf(`${RUNTIME}\0`);
  if (at < 0) return;
  names.bytes.write(PRIVATE_RUNTIME, at);
  if (isRuntime) demoteUniqueSymbols(symbols.bytes);
  // The file is a hard link into conda's cache, which other environments share.
  const draft = `${path}.draft`;
  await copyFile(path, draft);
  const copy = await open(draft, "r+");
  try {
    for (const { bytes, offset } of [symbols, names])
      await copy.write(bytes, 0, bytes.length, offset);
  } finally {
    await copy.close();
  }
  await rename(draft, isRuntime ? join(dirname(path), PRIVATE_RUNTIME) : path);
}

/** `prefix` is the real path of the environment that holds `library`. */
export async function usePrivateRuntime(prefix: string, library: string): Promise<void> {
  const env = { ...process.env, LD_LIBRARY_PATH: "" };
  const lines = execFileSync("ldd", [library], { encoding: "utf8", env });
  const needed = [...lines.matchAll(/^\s*(\S+) => (\/.+) \(0x/gm)];
  const runtime = needed.find(([, name]) => name === RUNTIME)?.[2];
  if (!runtime?.startsWith(prefix)) return;
  const files = await Promise.all(
    [library, ...needed.map((line) => line[2])].map((path) => realpath(path)),
  );
  const runtimeFile = await realpath(runtime);
  for (const file of new Set(files))
    if (file.startsWith(prefix)) await renameRuntimeIn(file, file === runtimeFile);
}
