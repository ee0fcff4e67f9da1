/** Turns results into the Markdown tables that docs/performance.md holds. */
import { PEERS, type Side, TARGETS, TFJS_TARGETS } from "./roster.ts";
import type { Result, Work } from "./work.ts";

export interface Comparison {
  readonly work: string;
  readonly threads: number;
  /** The fastest peer's time over ours. */
  readonly ratio: number | undefined;
}

const figure = (value: number): string =>
  value >= 100 ? value.toFixed(0) : `${Number(value.toPrecision(3))}`;
const distinct = <T>(items: readonly T[]): T[] => [...new Set(items)];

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

/** A cell holds one figure for each thread count. */
export function tableOf(
  results: readonly Result[],
  all: readonly Work[],
  side: Side,
  suite: string,
): string | undefined {
  const own = results.filter(({ peer }) => PEERS[peer].side === side);
  if (own.length === 0) return undefined;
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
  return `### ${side}, ${suite}: median ms at ${counts.join(" / ")} threads\n\n${table}\n\nRatios: geometric mean ${mean}, least ${least}.`;
}
