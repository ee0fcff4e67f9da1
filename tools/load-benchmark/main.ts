/**
 * Measures the time and peak memory of loading models, each in a process of its own.
 *
 * Usage: npm run tool -- node tools/load-benchmark/main.ts MODEL...
 */
import { execFileSync } from "node:child_process";
import * as tfn from "tfn";

const MEASURE = "--measure";
const megabytes = (bytes: number): number => Math.round(bytes / 1e5) / 10;
const peakBytes = (): number => process.resourceUsage().maxRSS * 1024;

async function measure(backend: "native" | "wasm", path: string): Promise<void> {
  await tfn.init({ backend, threads: 1 });
  tfn.tidy(() => void tfn.add(1, 1));
  const idleBytes = process.memoryUsage.rss();
  const start = performance.now();
  using model = await tfn.loadModel(path);
  const ms = Math.round(performance.now() - start);
  const peak = peakBytes() - idleBytes;
  const weights = model.variables.reduce((sum, { spec }) => sum + spec.byteLength, 0);
  const ratio = Math.round((100 * peak) / weights) / 100;
  console.log(
    JSON.stringify({
      path,
      backend,
      "weights MB": megabytes(weights),
      ms,
      "peak MB": megabytes(peak),
      ratio,
    }),
  );
}

const args = process.argv.slice(2);
if (args[0] === MEASURE) await measure(args[1] as "native" | "wasm", args[2]);
else {
  const inChild = (backend: string, path: string): unknown =>
    JSON.parse(
      execFileSync(
        process.execPath,
        [...process.execArgv, import.meta.filename, MEASURE, backend, path],
        { encoding: "utf8" },
      ),
    );
  console.table(args.flatMap((path) => [inChild("native", path), inChild("wasm", path)]));
}
