import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tensor } from "@tfn/core";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/scratch.ts";
import { backend, take, withCode } from "./setup.ts";
import { writeTinySavedModel } from "./tiny-saved-model.ts";

async function load() {
  const folder = scratchFolder();
  writeTinySavedModel(folder);
  const session = await backend.loadSavedModel(folder, ["serve"]);
  const run = (feeds, ...rest) => session.run(new Map(Object.entries(feeds)), ...rest);
  return { run, [Symbol.dispose]: session.dispose };
}

test("feeds and fetches by tensor name", async () => {
  using model = await load();
  using x = tensor([3, 3, 2]);
  using text = tensor("ab");
  const results = await model.run({ "x:0": x, text }, ["square", "unique:1", "joined:0", "x"]);
  expect(results.map(take)).toEqual([[9, 9, 4], [0, 0, 1], "abab", [3, 3, 2]]);
  expect(backend.counts().sessions).toBe(1);
});

test("runs in flight outlive the model and their inputs", async () => {
  const model = await load();
  const runs = Array.from({ length: 50 }, (_, value) => {
    using x = tensor(value);
    return model.run({ x }, ["square"]);
  });
  model[Symbol.dispose]();
  expect((await Promise.all(runs)).flat().map(take)).toEqual(runs.map((_, value) => value ** 2));
  await expect(model.run({}, ["x"])).rejects.toEqual(withCode("DISPOSED"));
});

test("a cancelled run leaves nothing behind", async () => {
  using model = await load();
  using x = tensor(2);
  const controller = new AbortController();
  const run = model.run({ x }, ["square"], controller.signal);
  controller.abort();
  await expect(run).rejects.toEqual(withCode("CANCELLED"));
  expect((await model.run({ x }, ["square"])).map(take)).toEqual([4]);
});

test.each(["absent", "square:1", "square:-1", "square:x", "square:", "", "variable"])(
  "refuses to fetch %j",
  async (name) => {
    using model = await load();
    await expect(model.run({}, [name])).rejects.toEqual(
      withCode("INVALID_ARGUMENT", new RegExp(`"${name}"`)),
    );
  },
);

test("refuses missing feeds and feeds of the wrong dtype", async () => {
  using model = await load();
  using x = tensor("2");
  await expect(model.run({}, ["square"])).rejects.toEqual(withCode("INVALID_ARGUMENT", /feed/));
  await expect(model.run({ x }, ["square"])).rejects.toEqual(withCode("INVALID_ARGUMENT", /float/));
});

test("a missing model, an unknown tag and a truncated file", async () => {
  const folder = scratchFolder();
  await expect(backend.loadSavedModel(folder, ["serve"])).rejects.toEqual(withCode("NOT_FOUND"));
  const bytes = writeTinySavedModel(folder);
  await expect(backend.loadSavedModel(folder, ["train"])).rejects.toEqual(
    withCode("NOT_FOUND", /train/),
  );
  writeFileSync(join(folder, "saved_model.pb"), bytes.subarray(0, 40));
  await expect(backend.loadSavedModel(folder, ["serve"])).rejects.toEqual(withCode("INVALID_FILE"));
});

test("200 loads leave threads and open files flat", async () => {
  const folder = scratchFolder();
  writeTinySavedModel(folder);
  const cycle = async () => (await backend.loadSavedModel(folder, ["serve"])).dispose();
  const usage = () => ["task", "fd"].map((kind) => readdirSync(`/proc/self/${kind}`).length);
  await cycle();
  const before = usage();
  for (let round = 0; round < 200; round++) await cycle();
  expect(usage()).toEqual(before);
});
