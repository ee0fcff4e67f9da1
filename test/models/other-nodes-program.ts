/** Runs the cases that stdin lists on WebAssembly, and prints what was wrong with each. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { init } from "tfn";
import { runCase } from "./case.ts";

const problems = {};
await init({ backend: "wasm" });
for (const { name, folder, spec, path } of await json(process.stdin)) {
  const read = (file) => readFile(join(folder, file));
  problems[name] = await runCase(spec, path, read).catch((error) => [error.stack]);
}
console.log(JSON.stringify(problems));
