// The example server in a process of its own, which measures its event loop and its memory.
import { monitorEventLoopDelay } from "node:perf_hooks";
import { serve } from "../../../examples/server/server.ts";
import { Versions } from "../../../examples/server/versions.ts";
import { CLASSIFIERS } from "./classifiers.js";

const RESOLUTION_MS = 1;

const [peer, model] = process.argv.slice(2);
const server = await serve(new Versions(model, CLASSIFIERS[peer]), 0);
const delays = monitorEventLoopDelay({ resolution: RESOLUTION_MS });

process.on("message", (request) => {
  if (request === "begin") delays.enable();
  process.send({
    rssMiB: process.memoryUsage.rss() / 2 ** 20,
    // Node records the whole interval between two ticks.
    delayMs: delays.percentile(99) / 1e6 - RESOLUTION_MS,
  });
});
process.on("disconnect", () => process.exit());
process.send(server.address().port);
