/** Turns results into the Markdown tables that docs/performance.md holds. */
import { PEERS, type Side, TARGETS, TFJS_TARGETS } from "./roster.ts";
import type { Result, Work } from "./work.ts";

export interface Comparison {
  readonly work: string;
  readonly threads: number;
  /** The fastest peer's time over ours. */
  readonly ratio: number | undefined;
}

export const figure = (value: number): string =>
  value >= 100 ? value.toFixed(0) : `${Number(value.toPrecision(3))}`;
export const distinct = <T>(items: readonly T[]): T[] => [...new Set(items)];

export function compare(
  results: readonly Result[],
  side: Side,
  work: string,
  threads: number,
): Comparison {
  const rows = results.filter(
    (row) => PEERS[row.peer].side === side && row.work === work && row.threads === threads,
  );
  const own = rows.find(({ peer }) => PEERS[peer].isOurs)?.ms;
  const best = Math.min(...rows.flatMap(({ peer, ms }) => (PEERS[peer].isOurs ? [] : (ms ?? []))));
  return { work, threads, ratio: own && Number.isFinite(best) ? best / own : undefined };
}

export function markdownTable(rows: readonly (readonly string[])[]): string {
  const widths = rows[0].map((_, column) => Math.max(3, ...rows.map((row) => row[column].length)));
  const line = (row: readonly string[]): string =>
    `| ${row.map((cell, column) => (column ? cell.padStart(widths[column]) : cell.padEnd(widths[column]))).join(" | ")} |`;
  const rule = widths.map((width, column) => "-".repeat(width - 1) + (column ? ":" : "-"));
  return [rows[0], rule, ...rows.slice(1)].map(line).join("\n");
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

/** Of one side's results. A cell holds one figure for each thread count. */
export function tableOf(
  results: readonly Result[],
  all: readonly Work[],
  side: Side,
  suite: string,
): string {
  const own = splitPasses(results);
  const peers = distinct(own.map(({ peer }) => peer));
  const counts = distinct(own.map(({ threads }) => threads));
  const works = distinct(own.map(({ work }) => work));
  const each = (cell: (threads: number) => string): string =>
    counts.map(cell).filter(Boolean).join(" / ");
  const ratioOf = (work: string, threads: number): number | undefined =>
    compare(own, side, work, threads).ratio;
  const isTfjs =
    peers.map((peer) => PEERS[peer]).find(({ isOurs }) => isOurs)?.adapter === "tfn-tfjs";
  const hasTargets = suite === "standard" || (isTfjs && suite !== "cold");
  const targetOf = (work: string): number | undefined =>
    isTfjs
      ? TFJS_TARGETS[(all.find(({ name }) => name === work) as Work).kind]
      : TARGETS[side][work];

  const rows = works.map((work) => [
    work,
    ...peers.map((peer) =>
      each((threads) =>
        cellOf(
          own.find((row) => row.peer === peer && row.work === work && row.threads === threads),
          suite === "cold",
        ),
      ),
    ),
    each((threads) => ratioOf(work, threads)?.toFixed(2) ?? ""),
    ...(hasTargets ? [`${targetOf(work) ?? ""}`] : []),
  ]);
  const ratios = (threads: number): number[] =>
    works.flatMap((work) => ratioOf(work, threads) ?? []);
  const mean = each((threads) =>
    Math.exp(
      ratios(threads).reduce((sum, ratio, _, all) => sum + Math.log(ratio) / all.length, 0),
    ).toFixed(2),
  );
  const least = each((threads) => Math.min(...ratios(threads)).toFixed(2));
  const table = markdownTable([
    ["Work", ...peers, "Ratio", ...(hasTargets ? ["Target"] : [])],
    ...rows,
  ]);
  const summary =
    ratios(counts[0]).length > 0 ? `\n\nRatios: geometric mean ${mean}, least ${least}.` : "";
  return `### ${side}, ${suite}: median ms at ${counts.join(" / ")} threads\n\n${table}${summary}`;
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
