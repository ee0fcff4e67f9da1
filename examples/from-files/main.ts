/** Trains one of the examples, and saves it. docs/data.md describes them. */
import { parseArgs } from "node:util";
import * as tfn from "tfn";
import { EXAMPLES } from "./examples.ts";

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    out: { type: "string", default: "model.keras" },
    epochs: { type: "string", default: "5" },
    backend: { type: "string", default: "auto" },
  },
});
const [name, ...files] = positionals;
if (!Object.hasOwn(EXAMPLES, name) || files.length !== EXAMPLES[name].length) {
  console.error(
    "Give one of: table FILE.csv, transfer FOLDER BASE.keras, vae FOLDER, gpt FILE.txt",
  );
  process.exit(2);
}

await tfn.init({ backend: flags.backend as tfn.InitOptions["backend"] });
const { model, training, validation, saved } = await EXAMPLES[name](...files);
await model.fit(training, {
  epochs: Number(flags.epochs),
  validationData: validation,
  verbose: true,
});
await tfn.saveModel(saved, flags.out);
