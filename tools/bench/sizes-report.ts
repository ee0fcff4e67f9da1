/** The table of what a new size costs, over the same size again. */
import { distinct, figure, markdownTable } from "./report.ts";
import { PEERS, type Side } from "./roster.ts";
import type { Result } from "./work.ts";

const [MOST_RATIO, ALLOWANCE_MS] = [1.25, 0.1];
const MOST_SAVED_OVER_KERAS = 1.2;
const RECURRENT = ["gru", "tagger"];

const marked = (value: number, isMet: boolean): string =>
  isMet ? value.toFixed(2) : `**${value.toFixed(2)}**`;

function cellOf(row: Result | undefined): string {
  if (!row) return "";
  return row.error ? "fails" : `${figure(row.firstMs!)} / ${figure(row.ms!)}`;
}

function ratioOf({ firstMs, ms }: Partial<Result> = {}): string {
  if (!firstMs || !ms) return "";
  return marked(firstMs / ms, firstMs <= MOST_RATIO * ms + ALLOWANCE_MS);
}

function tableAt(results: readonly Result[]): string {
  const peers = distinct(results.map(({ peer }) => peer));
  const ours = peers.find((peer) => PEERS[peer].isOurs);
  const find = (work: string, peer = ours): Result | undefined =>
    results.find((row) => row.work === work && row.peer === peer);
  const rows = distinct(results.map(({ work }) => work)).map((work) => [
    work,
    ...peers.map((peer) => cellOf(find(work, peer))),
    ratioOf(find(work)),
  ]);
  const formats = RECURRENT.flatMap((name) => {
    const ratio = Number(find(`${name}/saved_model`)?.ms) / Number(find(`${name}/keras`)?.ms);
    return ratio ? `${name} ${marked(ratio, ratio <= MOST_SAVED_OVER_KERAS)}` : [];
  });
  const table = markdownTable([["Work", ...peers, "Ours, new over again"], ...rows]);
  return formats.length > 0 ? `${table}\n\nSavedModel over .keras: ${formats.join(", ")}.` : table;
}

/** Of one side's results. Bold marks a missed target. */
export const sizesTable = (results: readonly Result[], side: Side): string =>
  distinct(results.map(({ threads }) => threads))
    .map((count) => {
      const table = tableAt(results.filter(({ threads }) => threads === count));
      return `### ${side}, sizes, ${count} threads: median ms at a new size / again\n\n${table}`;
    })
    .join("\n\n");
