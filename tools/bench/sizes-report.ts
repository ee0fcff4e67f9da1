/** The tables of what a new size costs, over the same size again. */
import { figure, markdownTable, marked } from "./markdown.ts";
import { byThreads, distinct } from "./report.ts";
import { PEERS } from "./roster.ts";
import type { Result } from "./work.ts";

const [MOST_RATIO, ALLOWANCE_MS] = [1.25, 0.1];
const MOST_SAVED_OVER_KERAS = 1.2;
const RECURRENT = ["gru", "tagger", "reader"];

/** Of one side's results. The brief form leaves out `predict` and `jit` where they meet the target. */
export function sizesTable(results: readonly Result[]): { text: string; brief: string } {
  const peers = distinct(results.map(({ peer }) => peer));
  const ours = peers.find((peer) => PEERS[peer].isOurs);
  const find = (work: string, threads: number, peer = ours): Result | undefined =>
    results.find((row) => row.work === work && row.peer === peer && row.threads === threads);
  const cell = (work: string, show: (row: Required<Result>) => string, peer = ours): string =>
    byThreads(results, (threads) => {
      const row = find(work, threads, peer);
      return row?.error ? "fails" : row ? show(row as Required<Result>) : "";
    });

  const rivals = peers.filter((peer) => peer !== ours);
  const head = ["Work", "New", "Again", "New over again", ...rivals.map((peer) => `${peer}, new`)];
  const rows = distinct(results.map(({ work }) => work)).map((work) => [
    work,
    cell(work, ({ firstMs }) => figure(firstMs)),
    cell(work, ({ ms }) => figure(ms)),
    cell(work, ({ firstMs, ms }) =>
      marked((firstMs / ms).toFixed(2), firstMs <= MOST_RATIO * ms + ALLOWANCE_MS),
    ),
    ...rivals.map((peer) => cell(work, ({ firstMs }) => figure(firstMs), peer)),
  ]);
  const formats = RECURRENT.flatMap((name) => {
    const ratios = byThreads(results, (threads) => {
      const [saved, keras] = ["saved_model", "keras"].map((at) => find(`${name}/${at}`, threads));
      const ratio = Number(saved?.ms) / Number(keras?.ms);
      return ratio ? marked(ratio.toFixed(2), ratio <= MOST_SAVED_OVER_KERAS) : "";
    });
    return ratios ? `${name} ${ratios}` : [];
  });
  const line = formats.length > 0 ? `\n\nSavedModel over .keras: ${formats.join(", ")}.` : "";
  const notable = rows.filter((row) => !/predict|jit/.test(row[0]) || /\*|fails/.test(row.join()));
  return {
    text: markdownTable([head, ...rows]) + line,
    brief: markdownTable([head, ...notable]) + line,
  };
}
