import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  utimesSync,
} from "node:fs";
import { dirname, join, relative } from "node:path";
import * as tfn from "tfn";
import { beforeAll, describe, expect, test } from "vitest";
import { scratchFolder } from "../support/scratch.ts";
import { beforeEachFileCall } from "./file-calls.ts";
import { childArguments, runChild } from "./run-child.ts";
import { CHECKPOINT, KINDS, MODEL } from "./versions.ts";

const BUNDLE = ["variables/variables.index", "variables/variables.data-00000-of-00001"];

beforeAll(() => tfn.init({ backend: "native", threads: 1 }));

const listing = (folder) => readdirSync(folder, { recursive: true }).sort();
const changes = (values) => values.filter((value, index) => value !== values[index - 1]);
const orNone = (error) => (error.code === "NOT_FOUND" ? "none" : Promise.reject(error));

const bytesOf = (at, names) => new Map(names.map((name) => [name, readFileSync(join(at, name))]));

/** The version that a reader of the folder's own files finds. */
const modelInPlace = (folder) =>
  existsSync(join(folder, "saved_model.pb"))
    ? MODEL.versionAt(bytesOf(folder, ["saved_model.pb", ...BUNDLE]))
    : "none";

/** Copies of what a kill before each file call of `work` would leave in `folder`, and of the end. */
async function remainsOf(folder, work) {
  const copies = scratchFolder();
  const remains = new Map();
  const copy = () => {
    const describe = (name) => {
      const { ino, size } = lstatSync(join(folder, name));
      return [name, ino, size];
    };
    // Most calls change nothing.
    const state = listing(folder).map(describe).join();
    const path = join(copies, `${remains.size}`);
    if (remains.has(state)) return;
    cpSync(folder, path, { recursive: true, verbatimSymlinks: true });
    remains.set(state, path);
  };
  const stop = beforeEachFileCall(copy);
  await work().finally(stop);
  return [...remains.values(), folder];
}

describe.each(Object.entries(KINDS))("%s", (name, { save, versionAt }) => {
  const starts = {
    nothing: [() => {}, "none"],
    "an earlier save": [(path) => save(1, path), 1],
    ...(!name.endsWith(".zip") && { "an empty folder": [mkdirSync, "none"] }),
  };

  test.each(Object.keys(starts))("killed anywhere over %s, is old or new", async (start) => {
    const [prepare, old] = starts[start];
    const folder = scratchFolder();
    await prepare(join(folder, name));
    const versions = [];
    for (const remains of await remainsOf(folder, () => save(2, join(folder, name)))) {
      const path = join(remains, name);
      versions.push(await versionAt(path).catch(orNone));
      await save(3, path);
      expect([await versionAt(path), listing(remains)]).toEqual([3, listing(folder)]);
    }
    expect(changes(versions)).toEqual([old, 2]);
  });

  test.each(["open", "rename"])("is saved though its stage is swept before %s", async (call) => {
    const folder = scratchFolder();
    await save(1, join(folder, name));
    const before = listing(folder);
    const stop = beforeEachFileCall((made) => {
      const stages = listing(folder).filter((file) => /\.tfn-saving-[^/]*$/.test(file));
      if (made === call)
        for (const stage of stages) rmSync(join(folder, stage), { recursive: true });
    });
    await save(2, join(folder, name)).finally(stop);
    expect([await versionAt(join(folder, name)), listing(folder)]).toEqual([2, before]);
  });
});

test("a second kill, in the save that was to tidy up, loses nothing either", async () => {
  const path = join(scratchFolder(), "checkpoint");
  await CHECKPOINT.save(1, path);
  const { signal, stderr } = runChild("killedWhileSaving", path);
  expect(signal, stderr).toBe("SIGKILL");
  const versions = [];
  for (const remains of await remainsOf(path, () => CHECKPOINT.save(3, path)))
    versions.push(await CHECKPOINT.versionAt(remains));
  expect(changes(versions)).toEqual([2, 3]);
});

test("whoever knows nothing of commits finds the old save or the new", async () => {
  const folder = scratchFolder();
  const [checkpoint, model] = [join(folder, "checkpoint"), join(folder, "model")];
  await Promise.all([CHECKPOINT.save(1, checkpoint), MODEL.save(1, model)]);

  const pointedTo = [];
  for (const remains of await remainsOf(checkpoint, () => CHECKPOINT.save(2, checkpoint))) {
    const [, prefix] = /"(.*)"/.exec(readFileSync(join(remains, "checkpoint"), "utf8"));
    const files = bytesOf(join(remains, prefix, "../.."), BUNDLE);
    pointedTo.push(await CHECKPOINT.versionAt(files));
  }
  expect(changes(pointedTo)).toEqual([1, 2]);

  const [inPlace, byLibtensorflow] = [[], []];
  for (const remains of await remainsOf(model, () => MODEL.save(2, model))) {
    inPlace.push(await modelInPlace(remains));
    byLibtensorflow.push(await MODEL.versionAt(remains, { loader: "libtensorflow" }));
  }
  expect([changes(inPlace), changes(byLibtensorflow)]).toEqual([
    [1, 2],
    [1, 2],
  ]);
});

test("where links are refused, others find a whole SavedModel or none", async () => {
  const model = join(scratchFolder(), "model");
  await MODEL.save(1, model);
  const stop = beforeEachFileCall((call) => {
    if (call === "symlink") throw Object.assign(new Error("refused"), { code: "EPERM" });
  });
  const [inPlace, byTfn] = [[], []];
  for (const remains of await remainsOf(model, () => MODEL.save(2, model)).finally(stop)) {
    inPlace.push(await modelInPlace(remains));
    byTfn.push(await MODEL.versionAt(remains));
  }
  expect(changes(inPlace)).toEqual([1, "none", 2]);
  expect(changes(byTfn)).toEqual([1, 2]);
});

test("leftovers go, whatever process made them, but a sheltered stage only once it is old", async () => {
  const folder = scratchFolder();
  const names = [`saving-${process.pid}-a`, "saving-1-b", "resaving-old", "resaving-new"];
  for (const name of names) mkdirSync(join(folder, `.tfn-${name}`));
  utimesSync(join(folder, ".tfn-resaving-old"), 0, 0);
  await CHECKPOINT.save(1, join(folder, "other.zip"));
  expect(listing(folder)).toEqual([".tfn-resaving-new", "other.zip"]);
});

describe.each([
  ["checkpoint", CHECKPOINT, ["checkpoint", ...BUNDLE]],
  ["model", MODEL, ["saved_model.pb", ...BUNDLE]],
])("a %s that release 0.1 was killed while saving", (_, { save, versionAt }, files) => {
  // It turned the files into links one by one, switched `current`, and turned them back.
  test.each([0b001, 0b010, 0b011, 0b100, 0b101, 0b110, 0b111])("opens (%i)", async (linked) => {
    const folder = scratchFolder();
    const stage = join(folder, `.tfn-replacing-${process.pid}-a`);
    await save(1, join(stage, "old"));
    symlinkSync("old", join(stage, "current"));
    mkdirSync(join(folder, "variables"));
    for (const [index, name] of files.entries()) {
      const path = join(folder, name);
      if (linked & (1 << index))
        symlinkSync(relative(dirname(path), join(stage, "current", name)), path);
      else cpSync(join(stage, "old", name), path);
    }
    expect(await versionAt(folder)).toBe(1);
    await save(2, folder);
    expect([await versionAt(folder), listing(folder)]).toEqual([2, [...files, "variables"].sort()]);
  });
});

test("loads are whole while two other processes save to the same paths", async () => {
  const folder = scratchFolder();
  const stdio = ["pipe", "pipe", "inherit"];
  const writers = [1, 2].map(() =>
    spawn(process.execPath, childArguments("keepsSaving", folder), { stdio }),
  );
  const exits = Promise.all(writers.map((writer) => once(writer, "exit")));
  let rounds = 0;
  try {
    await Promise.all(writers.map(({ stdout }) => once(stdout, "data")));
    for (const { stdout } of writers) stdout.on("data", () => rounds++);
    while (rounds < 30 && writers.every(({ exitCode }) => exitCode === null)) {
      const loads = Object.entries(KINDS).map(([name, kind]) => kind.versionAt(join(folder, name)));
      await Promise.all(loads);
    }
  } finally {
    for (const { stdin } of writers) stdin.end();
  }
  expect((await exits).map(([code]) => code)).toEqual([0, 0]);
});
