/** What the type checker makes of a user's program, against the built packages. */
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as tfn from "tfn";
import { expect, test } from "vitest";
import { pathTo, runCli, start } from "../support/command-line.ts";
import { scratchFolder } from "../support/scratch.ts";
import { failure, fixture } from "./support.ts";

const PROGRAM = `
import * as tfn from "tfn";
import { types } from "./model.ts";

using model = await tfn.loadModel("model", { types });
using outputs = await model.run({ x: [[3, 4]] });
export const values: Float32Array = await outputs.output_0.data();
await model.run([[3, 4]], { signature: "serving_default", outputs: ["output_0"] });
// @ts-expect-error
await model.run({ y: [[3, 4]] });
// @ts-expect-error
outputs.output_1;
// @ts-expect-error
await model.run({ x: [[3, 4]] }, { signature: "other" });
// @ts-expect-error
await model.run({ x: tfn.zeros([1, 2], "int32") });

export const classes: Int32Array = await tfn.argMax(outputs.output_0, 1).data();
export const sums: Float32Array = tfn.sum(tfn.add(outputs.output_0, 1)).dataSync();
export const pixels: Uint8Array = await (await tfn.decodeImage(new Blob([]))).data();
export const words: string[] = await tfn.tensor(["a"]).data();
// @ts-expect-error
export const wrong: Int32Array = await tfn.cast([1], "float64").data();
(await tfn.loadLayersModel("model.keras")).summary();
`;

test("wrong names do not compile, data needs no cast, and the README's example is strict", async () => {
  const folder = scratchFolder();
  symlinkSync(pathTo("node_modules"), join(folder, "node_modules"));
  await runCli(["types", fixture("dense_exported"), "-o", join(folder, "model.ts")]);
  const compilerOptions = {
    strict: true,
    noUncheckedIndexedAccess: true,
    noEmit: true,
    skipLibCheck: true,
    allowImportingTsExtensions: true,
    module: "nodenext",
    target: "esnext",
    types: [],
  };
  for (const [name, text] of Object.entries({
    "program.ts": PROGRAM,
    "readme.ts": readFileSync(pathTo("README.md"), "utf8").match(/```ts\n(.*?)```/s)[1],
    "package.json": '{ "type": "module" }',
    "tsconfig.json": JSON.stringify({ compilerOptions }),
  }))
    writeFileSync(join(folder, name), text);
  const { status, stdout } = await start([pathTo("node_modules/.bin/tsc"), "-p", folder]).ended;
  expect([stdout, status]).toEqual(["", 0]);
});

test("a model that differs from its types, or is not of layers, is refused", async () => {
  await tfn.init();
  const path = fixture("dense_exported");
  const types = { serving_default: { inputs: { x: { dtype: "int32" } }, outputs: {} } };
  await expect(tfn.loadModel(path, { types })).rejects.toEqual(
    failure("INVALID_ARGUMENT", /input "x" is float32/),
  );
  await expect(tfn.loadLayersModel(path)).rejects.toEqual(failure(expect.any(String), /layers/));
});
