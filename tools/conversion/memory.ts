/** Prints the resident memory that a large narrow matrix takes once it has run. docs/precision.md has the command. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import * as tfn from "tfn";
import { NARROW_FILES } from "../../test/precision/narrow-files.ts";

const SIDE = 8192;
/** Large enough to take the same ways, so that the code which it loads is not counted. */
const WARM_UP_SIDE = 256;

async function residentBytes(): Promise<number> {
  for (let round = 0; round < 3; round++) {
    gc?.();
    await setTimeout(100);
  }
  return process.memoryUsage.rss();
}

async function loadAndRun(from: string, side: number, kind: string): Promise<tfn.Model> {
  const model = await tfn.loadModel(from, { precision: NARROW_FILES[kind].precision });
  using x = tfn.ones([1, side]);
  tfn.dispose(await model.run(x));
  return model;
}

async function measure(backend: string, kind: string, small: string, large: string): Promise<void> {
  await tfn.init({ backend: backend as "native" | "wasm", threads: 1 });
  using _warm = await loadAndRun(small, WARM_UP_SIDE, kind);
  const before = await residentBytes();
  using _model = await loadAndRun(large, SIDE, kind);
  console.log((((await residentBytes()) - before) / SIDE ** 2).toFixed(2));
}

async function folderOf(kind: string, side: number): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), "tfn-memory-"));
  for (const [name, bytes] of Object.entries(await NARROW_FILES[kind].make(side)))
    writeFileSync(join(folder, name), bytes);
  return folder;
}

/** Each figure is from a process of its own, since memory that was freed need not go back to the system. */
async function printTable(): Promise<void> {
  await tfn.init();
  console.log("| Bytes for each weight | Native | WASM |\n| --- | --- | --- |");
  for (const kind of Object.keys(NARROW_FILES)) {
    const folders = [await folderOf(kind, WARM_UP_SIDE), await folderOf(kind, SIDE)];
    const program = [...process.execArgv, "--expose-gc", import.meta.filename];
    const figures = ["native", "wasm"].map((backend) =>
      `${execFileSync(process.execPath, [...program, backend, kind, ...folders])}`.trim(),
    );
    console.log(`| ${kind} | ${figures.join(" | ")} |`);
    for (const folder of folders) rmSync(folder, { recursive: true });
  }
}

const [backend, kind, small, large] = process.argv.slice(2);
await (backend ? measure(backend, kind, small, large) : printTable());
