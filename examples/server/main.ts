/** Classifies posted images. docs/servers.md describes it. */
import type { AddressInfo } from "node:net";
import { parseArgs } from "node:util";
import * as tfn from "tfn";
import { loadClassifier } from "./classifier.ts";
import { serve } from "./server.ts";
import { Versions } from "./versions.ts";

const POLL_MS = 1000;

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    port: { type: "string", default: "8080" },
    backend: { type: "string", default: "auto" },
    device: { type: "string" },
    "max-queue": { type: "string", default: "64" },
    "max-batch": { type: "string", default: "1" },
    "pixel-range": { type: "string", default: "0,1" },
  },
});
if (positionals.length !== 1) {
  console.error("Give one path: a model, or a folder of numbered versions of one.");
  process.exit(2);
}

await tfn.init({ backend: flags.backend as tfn.InitOptions["backend"], device: flags.device });
const maxBatchSize = Number(flags["max-batch"]);
const versions = new Versions(positionals[0], (path) =>
  loadClassifier(path, {
    pixelRange: flags["pixel-range"].split(",").map(Number),
    maxQueue: Number(flags["max-queue"]),
    batching: maxBatchSize === 1 ? undefined : { maxBatchSize, maxDelayMs: 5 },
  }),
);
const server = await serve(versions, Number(flags.port));
console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}/classify`);

let lastComplaint = "";
const poll = setTimeout(async () => {
  const before = versions.name;
  await versions.refresh().catch(({ message }: Error) => {
    if (message !== lastComplaint) console.error(`Keeping version ${before}: ${message}`);
    lastComplaint = message;
  });
  if (versions.name !== before) console.log(`Serving version ${versions.name}.`);
  poll.refresh();
}, POLL_MS).unref();

for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => server.close());
