/** Measures tfn beside its peers. docs/performance.md has the method. */
import { writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { BENCH_FOLDER } from "../bootstrap/python.js";
import { chartOf } from "./chart.ts";
import { launch } from "./launch.ts";
import { median } from "./measure.ts";
import { errorsTable, tableOf } from "./report.ts";
import { PEERS } from "./roster.ts";
import { installPeers } from "./setup.ts";
import { sizesTable } from "./sizes-report.ts";
import { SUITES } from "./suites.ts";
import type { Result, Row, Work } from "./work.ts";

const { values: flags } = parseArgs({
  options: {
    suites: { type: "string" },
    peers: { type: "string" },
    tfjs: { type: "boolean" },
    work: { type: "string", default: "" },
    threads: { type: "string", default: "1,2" },
    chart: { type: "string" },
    budget: { type: "string", default: "500" },
    rounds: { type: "string", default: "1" },
  },
});
const LEAST_COLD_ROUNDS = 5;
/** With --tfjs, one TF.js program runs on @tfn/tfjs and on the backends that it replaces. */
const defaults = flags.tfjs
  ? { suites: "standard,fit,kernels", peers: "tfn-tfjs-native,tfjs-node,tfn-tfjs-wasm,tfjs-wasm" }
  : { suites: "standard,cold" };
/** Suites that measure tfn alone, and make their own tables. */
const TABLES: Readonly<Record<string, (folder: string) => Promise<string>>> = {
  scaling: async (folder) => (await import("./scaling.ts")).scalingTable(folder),
};

function chosen(list: string, known: object): string[] {
  const unknown = list.split(",").filter((name) => !Object.hasOwn(known, name));
  if (unknown.length === 0) return list.split(",");
  console.error(`Unknown: ${unknown.join(", ")}. Choose from: ${Object.keys(known).join(", ")}.`);
  return process.exit(2);
}

const folder = resolve(BENCH_FOLDER);
const suites = chosen(flags.suites ?? defaults.suites, { ...SUITES, ...TABLES });
const threadCounts = flags.threads.split(",").map(Number);
const wanted = new RegExp(flags.work);
installPeers(folder);

async function runPeer(
  name: string,
  threads: number,
  all: readonly Work[],
  cold: boolean,
): Promise<Row[]> {
  const peer = PEERS[name];
  const works = all
    .filter((work) => peer.kinds.includes(work.kind) && !peer.skips?.includes(work.name))
    .filter(({ adapters }) => adapters?.includes(peer.adapter) ?? true)
    .map((work) =>
      peer.isOurs && work.narrowed ? { ...work, tolerance: work.narrowed.tolerance } : work,
    );
  if (works.length === 0) return [];
  const job = {
    adapter: peer.adapter,
    options: peer.options,
    threads,
    works,
    budgetMs: Number(flags.budget),
    cold,
  };
  return launch(folder, peer, job);
}

/** For each peer, work and thread count: a failure if there was one, and else the median round. */
function medians(rounds: readonly Result[]): Result[] {
  const keyOf = ({ peer, work, threads }: Result): string => `${peer} ${work} ${threads}`;
  return [...new Set(rounds.map(keyOf))].map((key) => {
    const rows = rounds.filter((row) => keyOf(row) === key);
    rows.sort((a, b) => Number(a.ms) - Number(b.ms));
    const firstMs = median(rows.flatMap((row) => row.firstMs ?? []));
    return rows.find(({ error }) => error) ?? { ...rows[rows.length >> 1], firstMs };
  });
}

console.log(`${cpus()[0].model}, ${cpus().length} cores, Node ${process.version}`);
for (const suite of suites) {
  if (suite in TABLES) {
    console.log(`\n${await TABLES[suite](folder)}`);
    continue;
  }
  const named = flags.peers ?? defaults.peers ?? SUITES[suite].peers;
  const peers = named ? chosen(named, PEERS) : Object.keys(PEERS);
  const works = (await SUITES[suite].works(folder, wanted)).filter(({ name }) => wanted.test(name));
  const isCold = suite === "cold";
  const rounds = Math.max(Number(flags.rounds), isCold ? LEAST_COLD_ROUNDS : 1);
  const rows: Result[] = [];
  for (const threads of isCold ? threadCounts.slice(0, 1) : threadCounts) {
    // Peers take turns, so that a machine whose speed drifts favours none of them.
    for (const peer of Array.from({ length: rounds }, () => peers).flat()) {
      if (process.stderr.isTTY) console.error(`${suite}: ${peer}, ${threads} threads`);
      for (const row of await runPeer(peer, threads, works, isCold))
        rows.push({ ...row, peer, threads });
    }
  }
  const results = medians(rows);
  for (const side of ["wasm", "native"] as const) {
    const own = results.filter(({ peer }) => PEERS[peer].side === side);
    if (own.length === 0) continue;
    console.log(
      `\n${suite === "sizes" ? sizesTable(own, side) : tableOf(own, works, side, suite)}`,
    );
    if (SUITES[suite].showsErrors) console.log(`\n${errorsTable(own)}`);
  }
  for (const { peer, work, threads, error } of results) {
    if (error && threads === threadCounts[0])
      console.log(`- ${peer} fails ${work}: ${error.split("\n")[0]}`);
  }
  writeFileSync(join(folder, `${suite}.json`), JSON.stringify(results));
  if (suite === "standard" && flags.chart) writeFileSync(flags.chart, chartOf(results));
  if (results.some(({ peer, error }) => error && PEERS[peer].isOurs)) process.exitCode = 1;
}
