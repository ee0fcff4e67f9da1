/** Trains a GPT on text files and saves it, or continues a prompt. docs/training.md describes it. */
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import * as tfn from "tfn";
import { generate } from "./generate.ts";
import { decoderOf } from "./gpt.ts";
import { train } from "./train.ts";

const STEPS_PER_REPORT = 100;

const { values: flags, positionals: files } = parseArgs({
  allowPositionals: true,
  options: {
    model: { type: "string" },
    backend: { type: "string", default: "auto" },
    steps: { type: "string", default: "1500" },
    prompt: { type: "string", default: "The " },
    length: { type: "string", default: "320" },
    temperature: { type: "string", default: "0.6" },
  },
});
if (!flags.model) {
  console.error("Name the model's folder with --model. To train it first, also give text files.");
  process.exit(2);
}

await tfn.init({ backend: flags.backend as tfn.InitOptions["backend"] });
if (files.length > 0) {
  const text = Buffer.concat(files.map((file) => readFileSync(file)));
  using gpt = await train(text, Number(flags.steps), (step, loss) => {
    if (step % STEPS_PER_REPORT === 0) console.error(`Step ${step}: loss ${loss.toFixed(2)}`);
  });
  await tfn.saveModel(decoderOf(gpt), flags.model);
}

using decoder = await tfn.loadModel(flags.model);
const settings = { length: Number(flags.length), temperature: Number(flags.temperature) };
process.stdout.write(flags.prompt);
for await (const piece of generate(decoder, flags.prompt, settings)) process.stdout.write(piece);
console.log();
