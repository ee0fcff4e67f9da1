/** Turns results into the tables that docs/performance.md holds. */
import { figure, markdownTable, marked } from "./markdown.ts";
import { PEERS, type Side } from "./roster.ts";
import { type Goal, goalsOf, THREAD_GAIN } from "./targets.ts";
import type { Result, Work } from "./work.ts";

export const distinct = <T>(items: readonly T[]): T[] => [...new Set(items)];

export const onSide = (results: readonly Result[], side: Side): Result[] =>
  results.filter(({ peer }) => PEERS[peer].side === side);

/** A cell with one figure for each thread count. */
export const byThreads = (results: readonly Result[], cell: (threads: number) => string): string =>
  distinct(results.map(({ threads }) => threads))
    .map(cell)
    .filter(Boolean)
    .join(" / ");

/** Of one side's results: a peer's time over ours. By default, the fastest peer's. */
export function ratioOf(
  results: readonly Result[],
  work: string,
  threads: number,
  against?: string,
): number | undefined {
  const rows = results.filter((row) => row.work === work && row.threads === threads && !row.error);
  const own = rows.find(({ peer }) => PEERS[peer].isOurs)?.ms;
  const rivals = rows.filter(({ peer }) => (against ? peer === against : !PEERS[peer].isOurs));
  const best = Math.min(...rivals.flatMap(({ ms }) => ms ?? []));
  return own && Number.isFinite(best) ? best / own : undefined;
}

function cellOf(row: Result | undefined, isCold: boolean): string {
  if (!row) return "";
  if (row.ms === undefined || row.error) return "fails";
  if (isCold) return `${figure(row.ms)} (${figure(row.peakMiB ?? 0)} MiB)`;
  return row.ms < 0.1 ? `${figure(row.ms * 1000)} µs` : figure(row.ms);
}

/** A work that is timed the first time and again gets a row for each. */
function splitPasses(results: readonly Result[]): Result[] {
  const inPasses = new Set(results.filter(({ firstMs }) => firstMs).map(({ work }) => work));
  return results.flatMap((row) =>
    inPasses.has(row.work)
      ? [
          { ...row, work: `${row.work}, first`, ms: row.firstMs },
          { ...row, work: `${row.work}, again` },
        ]
      : row,
  );
}

/** A ratio is judged as it is shown. */
export const ratioCell = (ratio: number | undefined, least = 0): string =>
  ratio ? marked(ratio.toFixed(2), Number(ratio.toFixed(2)) >= least) : "";

function meanLine(results: readonly Result[], works: readonly string[], goal: Goal): string {
  const ratios = (threads: number): number[] =>
    works.flatMap((work) => ratioOf(results, work, threads, goal.against) ?? []);
  const count = ratios(results[0].threads).length;
  if (count === 0) return "";
  const mean = byThreads(results, (threads) => {
    const logs = ratios(threads).map(Math.log);
    return ratioCell(Math.exp(logs.reduce((sum, log) => sum + log, 0) / logs.length), goal.mean);
  });
  const least = byThreads(results, (threads) => ratioCell(Math.min(...ratios(threads))));
  const target = goal.mean ? `, for a target of ${goal.mean}` : "";
  return `Of ${count} ratios, the geometric mean is ${mean}${target}. The least is ${least}.`;
}

/** Of one side's results. The brief form has only the works in which tfn misses or fails. */
export function tableOf(
  results: readonly Result[],
  all: readonly Work[],
  suite: string,
): { text: string; brief: string } {
  const own = splitPasses(results);
  const peers = distinct(own.map(({ peer }) => peer));
  const works = distinct(own.map(({ work }) => work));
  const isTfjs = peers.find((peer) => PEERS[peer].isOurs)?.startsWith("tfn-tfjs") === true;
  const goals = goalsOf(suite, PEERS[peers[0]].side, isTfjs);

  const timeCell = (work: string, peer: string): string =>
    byThreads(own, (threads) =>
      cellOf(
        own.find((row) => row.peer === peer && row.work === work && row.threads === threads),
        suite === "cold",
      ),
    );
  const goalCells = (name: string, { against, least }: Goal): string[] => {
    const work = all.find((each) => each.name === name.split(", ")[0]) as Work;
    const ratios = byThreads(own, (threads) =>
      ratioCell(ratioOf(own, name, threads, against), least?.(work, threads)),
    );
    return least ? [ratios, `${least(work, 1) ?? ""}`] : [ratios];
  };
  const goalTitles = ({ against, least }: Goal): string[] => [
    against ? `Against ${against}` : "Ratio",
    ...(least ? ["Target"] : []),
  ];
  const head = ["Work", ...peers, ...goals.flatMap(goalTitles)];
  const rows = works.map((work) => [
    work,
    ...peers.map((peer) => timeCell(work, peer)),
    ...goals.flatMap((goal) => goalCells(work, goal)),
  ]);
  const means = goals.filter(({ mean }) => mean || suite === "kernels");
  const summary = means.map((goal) => meanLine(own, works, goal));
  const withRows = (shown: readonly string[][]): string =>
    [shown.length > 0 && markdownTable([head, ...shown]), ...summary].filter(Boolean).join("\n\n");
  const missed = rows.filter((row) => row[1].includes("fails") || row.join().includes("**"));
  return { text: withRows(rows), brief: withRows(missed) };
}

/** Each peer's time on one thread over its time on two. Empty unless both were measured. */
export function threadGainTable(results: readonly Result[]): string {
  const msOf = (work: string, peer: string, threads: number): number =>
    Number(
      results.find((row) => row.work === work && row.peer === peer && row.threads === threads)?.ms,
    );
  const rows = distinct(results.map(({ peer }) => peer)).map((peer) => [
    peer,
    ...THREAD_GAIN.works.map((work) =>
      ratioCell(
        msOf(work, peer, 1) / msOf(work, peer, 2),
        PEERS[peer].isOurs ? THREAD_GAIN.least : 0,
      ),
    ),
  ]);
  const filled = rows.filter((row) => row.slice(1).some(Boolean));
  return filled.length > 0 ? markdownTable([["Peer", ...THREAD_GAIN.works], ...filled]) : "";
}

/** Each peer's largest difference from TensorFlow's float32 result, over that result's largest value. */
export function errorsTable(results: readonly Result[]): string {
  const peers = distinct(results.map(({ peer }) => peer));
  const errorOf = (work: string, peer: string): string =>
    results.find((row) => row.work === work && row.peer === peer)?.offBy?.toPrecision(2) ?? "";
  const rows = distinct(results.map(({ work }) => work)).map((work) => [
    work,
    ...peers.map((peer) => errorOf(work, peer)),
  ]);
  return markdownTable([["Error", ...peers], ...rows]);
}
