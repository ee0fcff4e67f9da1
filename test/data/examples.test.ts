/** examples/from-files, on small files. The benchmark has Python open what they save. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as tfn from "tfn";
import { describe, expect, test } from "vitest";
import { EXAMPLES } from "../../examples/from-files/examples.ts";
import { near, valuesOf } from "../api/backends.ts";
import { NODE, pathTo, start } from "../support/command-line.ts";
import { scratchFolder } from "../support/scratch.ts";
import { upTo } from "./support.ts";

function written(text) {
  const path = join(scratchFolder(), "data.txt");
  writeFileSync(path, text);
  return path;
}

async function pictures() {
  const folder = scratchFolder();
  for (const at of upTo(20)) {
    const name = at % 2 ? "light" : "dark";
    mkdirSync(join(folder, name), { recursive: true });
    using pixels = tfn.fill([20 + at, 30, 3], 200 * (at % 2) + at, "uint8");
    writeFileSync(join(folder, name, `${at}.png`), await tfn.encodePng(pixels));
  }
  return folder;
}

async function base() {
  const path = join(scratchFolder(), "base.keras");
  using model = tfn.sequential([
    tfn.input({ shape: [16, 16, 3] }),
    tfn.layers.conv2d({ filters: 32, kernelSize: 3 }),
    tfn.layers.batchNormalization(),
  ]);
  await tfn.saveModel(model, path);
  return path;
}

const penguin = (at) =>
  [
    ["Adelie", "Chinstrap", "Gentoo"][at % 3],
    at % 2 ? "Dream" : "Biscoe",
    35 + 7 * (at % 3),
    at % 11 ? 18 - (at % 3) : "NA",
    180 + at,
    3000 + 900 * (at % 3),
    at % 7 ? "male" : "",
  ].join();
const HEADER = "species,island,bill_length_mm,bill_depth_mm,flipper_length_mm,body_mass_g,sex";

const FILES = {
  table: () => [written([HEADER, ...upTo(60).map(penguin)].join("\n"))],
  transfer: async () => [await pictures(), await base()],
  vae: async () => [await pictures()],
  gpt: () => [
    written(
      upTo(20)
        .map((at) => "to and fro ".repeat(1 + (at % 3)))
        .join("\n"),
    ),
  ],
};

describe.each(["native", "wasm"])("on %s", (backend) => {
  test.each(Object.keys(EXAMPLES))("%s learns, and saves what it has learnt", async (name) => {
    await tfn.init({ backend, threads: 1 });
    tfn.setSeed(1);
    const { model, training, validation, saved } = await EXAMPLES[name](...(await FILES[name]()));
    const { history } = await model.fit(training, { epochs: 4, validationData: validation });
    expect(history.val_loss[3]).toBeLessThan(history.val_loss[0]);
    using loaded = await tfn.loadModel(await tfn.modelToBytes(saved, "keras"));
    const inputs = saved === model ? validation : [[0.5, -1]];
    expect(valuesOf(await loaded.predict(inputs))).toEqual(
      near(valuesOf(await saved.predict(inputs))),
    );
    model.dispose();
  });
});

test("the program trains one and saves it", async () => {
  const out = join(scratchFolder(), "table.keras");
  const main = pathTo("examples/from-files/main.ts");
  const { status } = await start([...NODE, main, "table", ...FILES.table(), "--out", out]).ended;
  using model = await tfn.loadLayersModel(out);
  expect([status, model.inputs.length]).toEqual([0, 6]);
});
