/** Checks the installed addon, with no libtensorflow: `program.js PART...`. */
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { deserialize } from "node:v8";
import { Worker } from "node:worker_threads";
import { activeBackend } from "@tfn/core/internal";
import * as tfn from "tfn";
import { checkAgainst, preloadKernels } from "../conformance/check.ts";
import { runCase } from "../models/case.ts";

async function conformance() {
  await preloadKernels();
  const complaints = [];
  for (const [family, answers] of Object.entries(deserialize(readFileSync("answers.bin")))) {
    const { cases } = await import(`../conformance/cases/${family}.ts`);
    const lines = checkAgainst(cases, answers, activeBackend());
    complaints.push(...lines.map((line) => `${family}: ${line}`));
  }
  return complaints;
}

async function models() {
  const complaints = [];
  for (const { name, folder, spec, path } of JSON.parse(readFileSync("models.json", "utf8"))) {
    const read = async (file) => readFileSync(join(folder, file));
    const lines = await runCase(spec, resolve(path), read).catch((error) => [error.stack]);
    complaints.push(...lines.map((line) => `${name}: ${line}`));
  }
  return complaints;
}

/** Each format is saved, trained, saved over itself and read back. */
async function saving() {
  const folder = resolve(`sävé 模型 ${process.pid}`);
  using model = tfn.sequential([tfn.input({ shape: [3] }), tfn.layers.dense({ units: 2 })]);
  model.compile({ optimizer: "adam", loss: "meanSquaredError" });
  const x = tfn.ones([4, 3]);
  const outputOf = async (each) => Object.values(await each.run(x))[0].arraySync();
  const complaints = [];
  for (const [name, format] of [["saved"], ["model.keras"], ["web", "tfjs_graph"]]) {
    const path = join(folder, name);
    await tfn.saveModel(model, path, { format });
    await model.fit(x, tfn.ones([4, 2]), { verbose: false });
    await tfn.saveModel(model, path, { format });
    for (const source of [path, pathToFileURL(path)]) {
      using loaded = await tfn.loadModel(source);
      const [got, wanted] = [await outputOf(loaded), await outputOf(model)];
      if (`${got}` !== `${wanted}`) complaints.push(`${source} gives ${got}, not ${wanted}`);
    }
  }
  const left = readdirSync(folder, { recursive: true }).filter((name) => /(^|[\\/])\./.test(name));
  return [...complaints, ...left.map((name) => `${name} is left behind`)];
}

/** It ends with a run in flight, and the addon must outlive it. */
async function worker() {
  const script = `import("tfn").then(async (tfn) => {
    await tfn.init({ backend: "native" });
    const running = tfn.jit((x) => tfn.matMul(x, x)).run([tfn.ones([400, 400])]);
    require("node:worker_threads").parentPort.postMessage("running");
    await running;
  })`;
  const other = new Worker(script, { eval: true });
  await new Promise((done, fail) => other.on("message", done).on("error", fail));
  await other.terminate();
  const sum = tfn.sum(tfn.matMul(tfn.ones([200, 200]), tfn.ones([200, 200]))).arraySync();
  return sum === 200 ** 3 ? [] : [`the sum is ${sum}`];
}

const info = await tfn.init({ backend: "native" });
const complaints = [];
for (const part of process.argv.slice(2))
  complaints.push(...(await { conformance, models, saving, worker }[part]()));
console.log(JSON.stringify({ info, complaints }, null, 1));
process.exitCode = Number(complaints.length > 0);
