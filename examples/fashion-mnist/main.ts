import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { gunzipSync } from "node:zlib";
import * as tfn from "tfn";
import { train } from "./train.ts";

const { values: options } = parseArgs({
  options: {
    backend: { type: "string", default: "auto" },
    threads: { type: "string" },
    data: { type: "string", default: "/usr/share/datasets/fashion-mnist" },
    epochs: { type: "string", default: "3" },
    save: { type: "string" },
    logs: { type: "string" },
  },
});

const { name } = await tfn.init({
  backend: options.backend as tfn.InitOptions["backend"],
  threads: options.threads ? Number(options.threads) : undefined,
});
const { model, accuracy } = await train(
  async (file) => gunzipSync(await readFile(join(options.data, file))),
  {
    epochs: Number(options.epochs),
    callbacks: options.logs ? [tfn.tensorBoard(options.logs)] : [],
  },
);
console.log(`Test accuracy on ${name}: ${(100 * accuracy).toFixed(2)}%`);
if (options.save) await tfn.saveModel(model, options.save);
model.dispose();
