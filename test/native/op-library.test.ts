import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { executeOp } from "@tfn/core";
import { loadModel, loadOpLibrary } from "tfn";
import { expect, test } from "vitest";
import { TOOLCHAIN, tensorflowHeaders } from "../../native/paths.ts";
import { scratchFolder } from "../support/scratch.ts";
import { backend, take, withCode } from "./setup.ts";

const GRAPH = `
  node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
  node { name: "y" op: "Twice" input: "x" }`;

test("a custom op runs once its library is loaded", async () => {
  const library = join(scratchFolder(), "twice.so");
  const tensorflow =
    process.env.TFN_LIBTENSORFLOW ??
    join(import.meta.dirname, "../../native/lib/libtensorflow.so.2");
  const source = join(import.meta.dirname, "twice-op.cc");
  const flags = ["-shared", "-fPIC", "-nostdlib++", `-I${tensorflowHeaders()}`];
  execFileSync(join(TOOLCHAIN, "bin/clang++"), [...flags, source, tensorflow, "-o", library]);

  expect(() => executeOp("Twice", [21])).toThrow(withCode("UNKNOWN_OP"));
  const files = { "graph.pbtxt": Buffer.from(GRAPH) };
  await expect(loadModel(files)).rejects.toThrow(/no Twice.*loadOpLibrary/);
  loadOpLibrary(library);
  using model = await loadModel(files);
  expect(Object.values(await model.run(21)).map(take)).toEqual([42]);
  expect(executeOp("Twice", [21]).map(take)).toEqual([42]);
});

test("a library that does not exist", () => {
  expect(() => backend.loadOpLibrary("absent.so")).toThrow(withCode("NOT_FOUND", /^absent\.so: /));
});
