/** From one JPEG to 224×224 pixels, over and over, in a fresh process. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { monitorEventLoopDelay } from "node:perf_hooks";
import * as tfn from "tfn";

const ROUNDS = 15;
const [side, path] = process.argv.slice(2);
const file = readFileSync(path);

async function start(): Promise<() => Promise<unknown>> {
  if (side === "sharp") {
    const sharp = createRequire(`${process.cwd()}/`)("sharp");
    sharp.cache(false);
    return () => sharp(file).autoOrient().resize(224, 224, { fit: "fill" }).raw().toBuffer();
  }
  await tfn.init({ backend: side as "native" });
  return async () => (await tfn.decodeImage(file, { size: [224, 224], range: [-1, 1] })).dispose();
}

const decode = await start();
const before = process.memoryUsage.rss();
const delays = monitorEventLoopDelay({ resolution: 1 });
delays.enable();
const times: number[] = [];
while (times.length < ROUNDS) {
  const startMs = performance.now();
  await decode();
  times.push(performance.now() - startMs);
}
const megabytes = (1024 * process.resourceUsage().maxRSS - before) / 1e6;
const ms = times.toSorted((a, b) => a - b)[ROUNDS >> 1];
console.log(JSON.stringify({ ms, firstMs: times[0], stallMs: delays.max / 1e6, megabytes }));
