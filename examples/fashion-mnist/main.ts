import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { gunzipSync } from "node:zlib";
import * as tfn from "tfn";
import { accuracyIn, type ReadFile, train } from "./train.ts";

const { values: options } = parseArgs({
  options: {
    backend: { type: "string", default: "auto" },
    threads: { type: "string" },
    data: { type: "string", default: "/usr/share/datasets/fashion-mnist" },
    epochs: { type: "string", default: "3" },
    precision: { type: "string" },
    save: { type: "string" },
    logs: { type: "string" },
  },
});

const { name } = await tfn.init({
  backend: options.backend as tfn.InitOptions["backend"],
  threads: options.threads ? Number(options.threads) : undefined,
});
const read: ReadFile = async (file) => gunzipSync(await readFile(join(options.data, file)));
const percent = (share: number): string => `${(100 * share).toFixed(2)}%`;
const { model, accuracy } = await train(read, {
  epochs: Number(options.epochs),
  callbacks: options.logs ? [tfn.tensorBoard(options.logs)] : [],
});
console.log(`Test accuracy on ${name}: ${percent(accuracy)}`);
const precision = options.precision as tfn.Precision | undefined;
if (precision) console.log(`In ${precision}: ${percent(await accuracyIn(precision, model, read))}`);
if (options.save) await tfn.saveModel(model, options.save);
model.dispose();
