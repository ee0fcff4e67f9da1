import {
  cpSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import fs from "node:fs/promises";
import { join } from "node:path";
import * as tfn from "tfn";
import { afterEach, beforeAll, expect, test, vi } from "vitest";
import { failure, valuesOf } from "../api/backends.ts";
import { scratchFolder } from "../support/scratch.ts";
import { runChild } from "./run-child.ts";

const PLAIN_FILES = [
  "saved_model.pb",
  "variables",
  "variables/variables.data-00000-of-00001",
  "variables/variables.index",
];

beforeAll(() => tfn.init({ backend: "wasm", threads: 1 }));
afterEach(() => vi.restoreAllMocks());

/** Weights of different shapes make different graphs, so that a mix of two saves cannot run. */
async function save(weights, path) {
  using w = tfn.variable(weights);
  await tfn.saveModel({ inputs: { x: { shape: [] } }, call: ({ x }) => tfn.mul(x, w) }, path);
}

async function weightsAt(path) {
  using model = await tfn.loadModel(path);
  const { output } = valuesOf(await model.run(1));
  expect(model.signatures.serving_default.outputs.output.shape).toEqual([output.length]);
  return output;
}

const listing = (folder) => readdirSync(folder, { recursive: true }).sort();

test.each(["model", "model.zip"])("after every change to the disk, %s is whole", async (name) => {
  const [folder, copies] = [scratchFolder(), scratchFolder()];
  await save([1], join(folder, name));
  let moments = 0;
  for (const call of ["mkdir", "open", "writeFile", "symlink", "link", "rename", "rm"]) {
    const original = fs[call];
    vi.spyOn(fs, call).mockImplementation(async (...args) => {
      const result = await original(...args);
      cpSync(folder, join(copies, `${moments++}`), { recursive: true, verbatimSymlinks: true });
      return result;
    });
  }
  await save([2, 2], join(folder, name));
  vi.restoreAllMocks();
  const seen = [];
  for (let moment = 0; moment < moments; moment++)
    seen.push(String(await weightsAt(join(copies, `${moment}`, name))));
  expect(seen.filter((value, index) => value !== seen[index - 1])).toEqual(["1", "2,2"]);
});

test.each([
  ["model", 3, [1]],
  ["model", 8, [1]],
  ["model", 11, [2, 2]],
  ["model.zip", 2, [1]],
])(
  "%s survives a kill after %d changes, and the next save tidies up",
  async (name, changes, kept) => {
    const folder = scratchFolder();
    const path = join(folder, name);
    await save([1], path);
    const { signal, stderr } = runChild("killedWhileSaving", path, changes);
    expect(signal, stderr).toBe("SIGKILL");
    expect(await weightsAt(path)).toEqual(kept);
    await save([3, 3, 3], path);
    expect(await weightsAt(path)).toEqual([3, 3, 3]);
    const inside = name === "model" ? PLAIN_FILES.map((file) => join(name, file)) : [];
    expect(listing(folder)).toEqual([name, ...inside]);
    expect(inside.some((file) => lstatSync(join(folder, file)).isSymbolicLink())).toBe(false);
  },
);

test("a full disk leaves the previous model, and nothing else", async () => {
  const path = join(scratchFolder(), "model");
  await save([1], path);
  vi.spyOn(fs, "writeFile").mockRejectedValue(new Error("ENOSPC: no space left"));
  await expect(save([2, 2], path)).rejects.toEqual(failure("IO", /no space left/));
  expect([listing(path), await weightsAt(path)]).toEqual([PLAIN_FILES, [1]]);
});

test("a file system without links is still saved to", async () => {
  const path = join(scratchFolder(), "model");
  await save([1], path);
  vi.spyOn(fs, "symlink").mockRejectedValue(Object.assign(new Error("no"), { code: "EPERM" }));
  await save([2, 2], path);
  expect([listing(path), await weightsAt(path)]).toEqual([PLAIN_FILES, [2, 2]]);
});

test("what is not a model is left alone", async () => {
  const folder = scratchFolder();
  const refusal = failure("FAILED_PRECONDITION", /left alone/);
  writeFileSync(join(folder, "notes.txt"), "mine");
  mkdirSync(join(folder, "folder.zip"));
  await save([1], join(folder, "model"));
  const before = listing(folder);
  for (const name of ["", "notes.txt", "folder.zip"])
    await expect(save([2], join(folder, name))).rejects.toEqual(refusal);
  await expect(tfn.saveCheckpoint({}, join(folder, "model"))).rejects.toEqual(refusal);
  expect(listing(folder)).toEqual(before);
});

test("other files in a model's folder stay, a link is followed, and the last save wins", async () => {
  const folder = scratchFolder();
  const [real, link] = [join(folder, "real"), join(folder, "link")];
  mkdirSync(real);
  symlinkSync(real, link);
  await save([1], link);
  writeFileSync(join(real, "README"), "mine");
  writeFileSync(join(real, "fingerprint.pb"), "of the old model");
  await Promise.all([save([2, 2], link), save([3, 3, 3], `file://${real}`)]);
  expect(listing(real)).toEqual(["README", ...PLAIN_FILES]);
  expect([readFileSync(join(link, "README"), "utf8"), await weightsAt(link)]).toEqual([
    "mine",
    [3, 3, 3],
  ]);
});
