/** The local disk, for the callbacks that write files. */
import { existsSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { Disk } from "@tfn/keras/internal";
import { loadCheckpoint, saveCheckpoint, saveModel } from "./save.ts";

export const disk: Disk = {
  saveModel,
  saveCheckpoint,
  loadCheckpoint,
  exists: async (path) => existsSync(path),
  remove: (path) => rm(path, { force: true }),
  readText: async (path) => (existsSync(path) ? readFile(path, "utf8") : undefined),
  async writeText(path, text, appends) {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text, { flag: appends ? "a" : "w" });
  },
};
