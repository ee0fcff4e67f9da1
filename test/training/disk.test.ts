import {
  chmodSync,
  chownSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import fs from "node:fs/promises";
import { join } from "node:path";
import * as tfn from "tfn";
import { afterEach, beforeAll, expect, test, vi } from "vitest";
import { failure, valuesOf } from "../api/backends.ts";
import { scratchFolder } from "../support/scratch.ts";
import { beforeEachFileCall } from "./file-calls.ts";
import { runChildWith } from "./run-child.ts";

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
  for (const call of ["link", "symlink", "chmod", "lchown"])
    vi.spyOn(fs, call).mockRejectedValue(Object.assign(new Error("no"), { code: "EPERM" }));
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

test("a link to a place that does not exist yet is followed too", async () => {
  const folder = scratchFolder();
  symlinkSync("runs/1.zip", join(folder, "latest.zip"));
  await save([1], join(folder, "latest.zip"));
  expect(lstatSync(join(folder, "latest.zip")).isSymbolicLink()).toBe(true);
  expect(await weightsAt(join(folder, "runs/1.zip"))).toEqual([1]);
});

test.each(["model", "model.zip"])(
  "%s keeps its modes and owner, and is never laxer",
  async (name) => {
    const folder = scratchFolder();
    await save([1], join(folder, name));
    const statOf = (file) => statSync(join(folder, file));
    const describe = () =>
      listing(folder)
        .map(statOf)
        .map(({ mode, uid, gid }) => [mode, uid, gid]);
    for (const file of listing(folder)) {
      const forGroup = file.endsWith(".index") ? 0o060 : 0;
      chmodSync(join(folder, file), statOf(file).isFile() ? 0o600 | forGroup : 0o711);
      if (process.getuid() === 0) chownSync(join(folder, file), 1234, 5678);
    }
    const before = describe();
    const readable = new Set();
    const stop = beforeEachFileCall(() => {
      for (const file of listing(folder))
        if (statSync(join(folder, file), { throwIfNoEntry: false })?.mode & 0o004)
          readable.add(file);
    });
    await save([2, 2], join(folder, name)).finally(stop);
    expect([describe(), [...readable]]).toEqual([before, []]);
  },
);

test("a group that cannot be kept gets no more than everybody had", async () => {
  const path = join(scratchFolder(), "model.zip");
  await save([1], path);
  chmodSync(path, 0o664);
  vi.spyOn(fs, "lchown").mockRejectedValue(Object.assign(new Error("no"), { code: "EPERM" }));
  await save([2], path);
  expect(statSync(path).mode & 0o777).toBe(0o644);
});

test("saving again works under Node's permission model", () => {
  const folder = scratchFolder();
  const reads = [join(import.meta.dirname, "../.."), folder].map(
    (path) => `--allow-fs-read=${path}`,
  );
  const flags = ["--permission", ...reads, `--allow-fs-write=${folder}`];
  const { stdout, stderr } = runChildWith(flags, "savesTwice", folder);
  expect(stdout.trim(), stderr).toBe("2 2 PERMISSION_DENIED");
});
