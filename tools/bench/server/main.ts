/** Saturates the example server with ResNet50 requests, on loopback. docs/servers.md has the method. */
import { fork } from "node:child_process";
import { once } from "node:events";
import { cpus } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import autocannon from "autocannon";
import * as tfn from "tfn";
import { exportStandard, installPeers } from "../setup.ts";

const { values: flags } = parseArgs({
  options: {
    peers: { type: "string", default: "tfn-native,tfn-wasm,tfjs-node,ort-node" },
    duration: { type: "string", default: "20" },
    connections: { type: "string", default: "8" },
  },
});
const [duration, connections] = [Number(flags.duration), Number(flags.connections)];
if (!(duration >= 1 && duration <= 3600 && connections >= 1 && connections <= 256)) {
  console.error("--duration takes 1 to 3600 seconds, and --connections 1 to 256.");
  process.exit(2);
}
const MEMORY_SAMPLES = 5;

const folder = resolve(
  process.env.TFN_BENCH_FOLDER ?? join(import.meta.dirname, "../../../.toolchain/bench"),
);
installPeers(folder);
exportStandard(folder);

/** A smooth picture of 320 by 240, which compresses about as a photograph does. */
async function makeJpeg(): Promise<Buffer<ArrayBuffer>> {
  await tfn.init({ backend: "wasm", threads: 1 });
  tfn.setSeed(0);
  using image = tfn.tidy(() =>
    tfn.cast(tfn.image.resize(tfn.randomUniform([30, 40, 3], 0, 255), [240, 320]), "uint8"),
  );
  return Buffer.from(await tfn.encodeJpeg(image, { quality: 85 }));
}

interface Health {
  readonly rssMiB: number;
  readonly delayMs: number;
}

async function measure(peer: string, body: Buffer<ArrayBuffer>): Promise<string[]> {
  const child = fork(join(import.meta.dirname, "child.js"), [peer, "models/resnet50"], {
    cwd: folder,
    env: { ...process.env, TF_CPP_MIN_LOG_LEVEL: "3" },
  });
  const died = once(child, "exit").then(([code]) =>
    Promise.reject(new Error(`${peer}: exit ${code}`)),
  );
  const heard = async <Reply>(): Promise<Reply> =>
    (await Promise.race([once(child, "message"), died]))[0];
  const ask = (request: string): Promise<Health> => {
    child.send(request);
    return heard();
  };
  try {
    const url = `http://127.0.0.1:${await heard<number>()}/classify`;
    const load = { url, method: "POST", body, connections, timeout: 60 } as const;
    const expectBody = await (await fetch(url, { method: "POST", body })).text();
    await Promise.all([1, 2].map(async () => (await fetch(url, { method: "POST", body })).text()));

    const samples = [ask("begin")];
    await samples[0];
    const sampler = setInterval(
      () => samples.push(ask("look")),
      (duration * 1000) / MEMORY_SAMPLES,
    );
    const result = await autocannon({ ...load, duration, expectBody });
    clearInterval(sampler);
    const memory = (await Promise.all(samples)).map(({ rssMiB }) => Math.round(rssMiB));
    const { delayMs } = await ask("look");
    const lost = result.errors + result.non2xx + result.mismatches;
    if (lost > 0 && peer.startsWith("tfn")) process.exitCode = 1;
    const perSecond = (result["2xx"] / result.duration).toFixed(1);
    const { p50, p99 } = result.latency;
    return [
      peer,
      perSecond,
      `${p50} / ${p99}`,
      delayMs.toFixed(1),
      `${lost} of ${result["2xx"]}`,
      memory.join(", "),
    ];
  } finally {
    child.kill();
    await died.catch(() => {});
  }
}

const printRow = (cells: readonly string[]): void => console.log(`| ${cells.join(" | ")} |`);
const COLUMNS = [
  "Server",
  "Requests/s",
  "Latency p50 / p99, ms",
  "Event-loop delay p99, ms",
  "Lost or wrong",
  "RSS over time, MiB",
];

const jpeg = await makeJpeg();
console.log(`${cpus()[0].model}, ${cpus().length} cores, Node ${process.version}`);
console.log(`${connections} connections for ${duration} s, posting ${jpeg.length} bytes\n`);
printRow(COLUMNS);
printRow(COLUMNS.map(() => "---"));
for (const peer of flags.peers.split(",")) printRow(await measure(peer, jpeg));
