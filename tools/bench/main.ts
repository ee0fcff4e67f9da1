/** Measures tfn beside its peers. docs/performance.md has the method. */
import { readFileSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { BENCH_FOLDER } from "../bootstrap/python.js";
import { chartOf } from "./chart.ts";
import { launch } from "./launch.ts";
import { type Section, writeInto } from "./markdown.ts";
import { PEERS } from "./roster.ts";
import { hasFailed, isOutrun, medians } from "./rounds.ts";
import { sectionsOf } from "./sections.ts";
import { installPeers } from "./setup.ts";
import { SUITES } from "./suites.ts";
import type { Result, Row, Work } from "./work.ts";

const { values: flags } = parseArgs({
  options: {
    suites: { type: "string" },
    peers: { type: "string" },
    tfjs: { type: "boolean" },
    work: { type: "string", default: "" },
    threads: { type: "string", default: "1,2" },
    budget: { type: "string", default: "500" },
    rounds: { type: "string", default: "1" },
    /** The page whose tables to replace. Its chart has the same name, and ends in .svg. */
    write: { type: "string" },
    /** Shows each suite's last results again, and measures nothing. */
    last: { type: "boolean" },
  },
});
/** With --tfjs, one TF.js program runs on @tfn/tfjs and on the backends that it replaces. */
const defaults = flags.tfjs
  ? { suites: "standard,fit,kernels", peers: "tfn-tfjs-native,tfjs-node,tfn-tfjs-wasm,tfjs-wasm" }
  : { suites: "standard,cold" };
/** Those whose tables docs/performance.md has places for. */
const ALL =
  "standard,cold,sizes,generate,lengths,quantized,tflite,precision,serving,many-threads,photos,frames,files";

const folder = resolve(BENCH_FOLDER);
const threadCounts = flags.threads.split(",").map(Number);
/** The places in it are for tfn's own interface. */
const page = flags.tfjs ? undefined : flags.write;
const wanted = new RegExp(flags.work);

/** Suites that make their own tables. */
const TABLES: Readonly<Record<string, () => Promise<string>>> = {
  scaling: async () => (await import("./scaling.ts")).scalingTable(folder),
  "many-threads": async () =>
    (await import("./many-threads/main.ts")).manyThreadsTable(folder, wanted),
  photos: async () => (await import("./media/photos.ts")).photosTable(folder),
  frames: async () => (await import("./media/frames.ts")).framesTable(),
  files: async () =>
    (await import("./from-files/main.ts")).filesTable(folder, threadCounts, wanted),
  serving: async () =>
    (await import("./serving/main.ts")).servingTable(folder, threadCounts, wanted),
};

function chosen(list: string, known: object): string[] {
  const unknown = list.split(",").filter((name) => !Object.hasOwn(known, name));
  if (unknown.length === 0) return list.split(",");
  console.error(`Unknown: ${unknown.join(", ")}. Choose from: ${Object.keys(known).join(", ")}.`);
  return process.exit(2);
}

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
    adapter: (cold && peer.coldAdapter) || peer.adapter,
    options: peer.options,
    threads,
    works,
    budgetMs: Number(flags.budget),
    cold,
  };
  return launch(folder, peer, job);
}

async function measureSuite(suite: string, works: readonly Work[]): Promise<Result[]> {
  const { peers: usual, leastRounds = 1 } = SUITES[suite];
  const named = flags.peers ?? defaults.peers ?? usual;
  const peers = named ? chosen(named, PEERS) : Object.keys(PEERS);
  const isCold = suite === "cold";
  const rows: Result[] = [];
  // Peers and thread counts take turns, so that a machine whose speed drifts favours none of them.
  for (let round = 0; round < Math.max(Number(flags.rounds), leastRounds); round++) {
    for (const peer of peers) {
      for (const threads of isCold ? threadCounts.slice(0, 1) : threadCounts) {
        if (process.stderr.isTTY) console.error(`${suite}: ${peer}, ${threads} threads`);
        const open = works.filter(({ name: work }) => {
          const trial = { peer, work, threads };
          return !hasFailed(rows, trial) && (leastRounds > 1 || !isOutrun(rows, trial));
        });
        for (const row of await runPeer(peer, threads, open, isCold))
          rows.push({ ...row, peer, threads });
      }
    }
  }
  return medians(rows);
}

function show(section: Section): void {
  console.log(`\n### ${section.title}\n\n${section.text}`);
  if (page) writeInto(page, section);
}

/** Measures and keeps what it finds, or with --last, reads that. */
async function kept<T>(suite: string, measure: () => Promise<T>): Promise<T> {
  const path = join(folder, `${suite}.json`);
  if (flags.last) return JSON.parse(readFileSync(path, "utf8"));
  const found = await measure();
  writeFileSync(path, JSON.stringify(found));
  return found;
}

async function runSuite(suite: string): Promise<void> {
  if (suite in TABLES) {
    show({ name: suite, title: suite, text: await kept(suite, TABLES[suite]) });
    return;
  }
  const works = (await SUITES[suite].works(folder, wanted)).filter(({ name }) => wanted.test(name));
  const results = await kept(suite, () => measureSuite(suite, works));
  for (const section of sectionsOf(suite, works, results)) show(section);
  for (const { peer, work, threads, error } of results) {
    if (error && (threads === threadCounts[0] || PEERS[peer].isOurs))
      console.log(`- ${peer} fails ${work} at ${threads} threads: ${error.split("\n")[0]}`);
  }
  if (suite === "standard" && page)
    writeFileSync(page.replace(/(\.md)?$/, ".svg"), chartOf(results));
  if (results.some(({ peer, error }) => error && PEERS[peer].isOurs)) process.exitCode = 1;
}

const listed = flags.suites === "all" ? ALL : (flags.suites ?? defaults.suites);
const suites = chosen(listed, { ...SUITES, ...TABLES });
installPeers(folder);
console.log(`${cpus()[0].model}, ${cpus().length} cores, Node ${process.version}`);
for (const suite of suites) {
  const start = performance.now();
  await runSuite(suite);
  console.log(`\n${suite} took ${((performance.now() - start) / 1000).toFixed(0)} s.`);
}
