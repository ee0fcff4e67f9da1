/** Runs one job in a fresh process or page, and collects its rows. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { buildSync } from "esbuild";
import type { Page } from "playwright-core";
import { openPage } from "../../test/browser/page.ts";
import { installPython } from "../bootstrap/python.js";
import { peakMiBOf } from "./peak.ts";
import type { Peer } from "./roster.ts";
import type { Job, Row } from "./work.ts";

const HERE = import.meta.dirname;
/** The browser gets tfn as Node does: built, unless the source's condition is on. */
const IS_BUILT = !import.meta.resolve("tfn").endsWith(".ts");

type Report = (row: Row) => void;

const adapterOf = ({ adapter }: Job): string => join(HERE, `peers/${adapter}.js`);

/** A cold row's time runs from the start of the process, or from navigation. */
const sinceStart = (row: Row, start: number): Row =>
  row.firstResultAt ? { ...row, ms: row.firstResultAt - start } : row;

/** As plain JavaScript, or a cold start would pay for loading Node's type stripper. */
function nodeChildIn(folder: string): string {
  const outfile = join(folder, "node-child.mjs");
  buildSync({
    entryPoints: [join(HERE, "node-child.ts")],
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
  });
  return outfile;
}

async function inProcess(
  folder: string,
  peer: Peer,
  job: Job,
  report: Report,
  signal: AbortSignal,
): Promise<void> {
  const [program, ...args] =
    peer.host === "python"
      ? [installPython(folder), join(HERE, "python/bench.py")]
      : [process.execPath, ...process.execArgv, nodeChildIn(folder)];
  const threads = `${job.threads}`;
  const env = {
    ...process.env,
    PYTHONDONTWRITEBYTECODE: "1",
    TF_NUM_INTEROP_THREADS: "1",
    TF_NUM_INTRAOP_THREADS: threads,
    OMP_NUM_THREADS: threads,
  };
  const start = Date.now();
  const child = spawn(program, args, {
    cwd: folder,
    signal,
    killSignal: "SIGKILL",
    env: peer.isOurs ? process.env : env,
  });
  child.stdin.end(JSON.stringify({ ...job, adapterUrl: pathToFileURL(adapterOf(job)) }));
  createInterface({ input: child.stdout }).on("line", (line) => {
    if (line.startsWith("ROW ")) report(sinceStart(JSON.parse(line.slice(4)), start));
  });
  const [log, [code, killer]] = await Promise.all([text(child.stderr), once(child, "close")]);
  if (code !== 0) throw new Error(`exit ${code ?? killer}: ${log.slice(-300)}`);
}

/** Of the page and its workers: the busiest renderer, but for that of Chromium's own interface. Linux only. */
async function peakMiB(page: Page): Promise<number> {
  const session = await page.context().browser()?.newBrowserCDPSession();
  const processes = (await session?.send("SystemInfo.getProcessInfo"))?.processInfo ?? [];
  const [{ id }] = processes
    .filter(({ type }) => type === "renderer")
    .filter(({ id }) => !readFileSync(`/proc/${id}/cmdline`, "utf8").includes("--top-chrome-webui"))
    .sort((a, b) => b.cpuTime - a.cpuTime);
  return peakMiBOf(id);
}

async function inBrowser(
  folder: string,
  job: Job,
  report: Report,
  signal: AbortSignal,
): Promise<void> {
  // Written beside the peers' packages, with one adapter in it, so that a page downloads only its own.
  const entry = join(folder, `page-${process.pid}.js`);
  const imports = `import { measure } from ${JSON.stringify(join(HERE, "measure.ts"))};
    import { open } from ${JSON.stringify(adapterOf(job))};`;
  const bytes = "async (path) => new Uint8Array(await (await fetch(path)).arrayBuffer())";
  writeFileSync(
    entry,
    `${imports}\nexport const run = (job) => measure(open, job, { report, bytes: ${bytes} });`,
  );
  const folders = Object.fromEntries(
    ["models", "sizes", "quantized", "works", "node_modules"].map((name) => [
      name,
      join(folder, name),
    ]),
  );
  const { page, call, close } = await openPage({
    entry: pathToFileURL(entry),
    isolated: true,
    folders,
    minify: true,
    built: IS_BUILT,
    nodePaths: [folders.node_modules],
  }).finally(() => rmSync(entry));
  try {
    let start = 0;
    await page.exposeFunction("report", async (row: Row) => {
      report(sinceStart(job.cold ? { ...row, peakMiB: await peakMiB(page) } : row, start));
    });
    // jax-js sizes its pool from this.
    await page.addInitScript(
      `Object.defineProperty(navigator, "hardwareConcurrency", { value: ${job.threads}, configurable: true })`,
    );
    // Chromium is still busy starting.
    if (job.cold) await sleep(700);
    start = Date.now();
    await page.reload();
    signal.throwIfAborted();
    await Promise.race([call("run", job), once(signal, "abort")]);
    signal.throwIfAborted();
  } finally {
    await close();
  }
}

/** Some peers spin for ever on some files. */
const MOST_SILENT_MS = 20_000;
const TRAINING_MS = 120_000;

/** Ends early if the peer crashes or hangs, with that as its last row. */
async function attempt(folder: string, peer: Peer, job: Job): Promise<Row[]> {
  const [rows, stopper] = [[] as Row[], new AbortController()];
  const patience =
    (job.works[0].kind === "lengths" ? TRAINING_MS : MOST_SILENT_MS) + 2 * job.budgetMs;
  const watchdog = setTimeout(() => stopper.abort(), patience);
  const report = (row: Row): void => {
    rows.push(row);
    watchdog.refresh();
  };
  try {
    await (peer.host === "browser"
      ? inBrowser(folder, job, report, stopper.signal)
      : inProcess(folder, peer, job, report, stopper.signal));
  } catch (error) {
    const reason = stopper.signal.aborted ? "it hangs" : (error as Error).message.slice(0, 400);
    if (rows.length < job.works.length)
      report({ work: job.works[rows.length].name, error: reason });
  } finally {
    clearTimeout(watchdog);
  }
  return rows;
}

/** A crash or a hang costs the peer only that work. */
export async function launch(folder: string, peer: Peer, job: Job): Promise<Row[]> {
  const rows: Row[] = [];
  while (rows.length < job.works.length)
    rows.push(...(await attempt(folder, peer, { ...job, works: job.works.slice(rows.length) })));
  return rows;
}
