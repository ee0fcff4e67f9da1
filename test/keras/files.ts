/** Reads what tools/fixtures/keras_files.py wrote. */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unzipSync } from "fflate";
import { loadModel } from "tfn";
import { expect } from "vitest";
import { near, valuesOf } from "../api/backends.ts";
import { scratchFolder } from "../support/scratch.ts";

/** TFN_KERAS_FILES names a larger archive, with random models. */
const archive =
  process.env.TFN_KERAS_FILES ?? new URL("../fixtures/keras/files.zip", import.meta.url);
export const FILES = unzipSync(readFileSync(archive));

export const jsonAt = (path) => JSON.parse(new TextDecoder().decode(FILES[path]));

/** Some of a model's files, by their last names. */
export const filesOf = (folder, ...names) =>
  Object.fromEntries(names.map((name) => [name.split("/").at(-1), FILES[`${folder}/${name}`]]));

export function onDisk(files) {
  const folder = scratchFolder();
  for (const [name, bytes] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), bytes);
  }
  return folder;
}

export async function expectOutput(model, folder) {
  const results = await model.run([
    [
      [1, -2],
      [0.5, 3],
    ],
  ]);
  expect(Object.values(valuesOf(results))).toEqual(near([jsonAt(`${folder}/expected.json`)]));
}

export async function expectLoads(from, folder, options?) {
  using model = await loadModel(from, options);
  await expectOutput(model, folder);
}
