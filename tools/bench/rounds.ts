/** Which measurements are made again in later rounds, and what the rounds come to. */
import { median } from "./measure.ts";
import { onSide } from "./report.ts";
import { PEERS } from "./roster.ts";
import type { Result } from "./work.ts";

/** No drift of the machine's speed makes up for this. */
const FAR_BEHIND = 1.6;

type Trial = Pick<Result, "peer" | "work" | "threads">;

const msIn = (rows: readonly Result[]): number => Math.min(...rows.flatMap(({ ms }) => ms ?? []));

/** A failure would come again, and a hang costs many seconds. */
export const hasFailed = (earlier: readonly Result[], { peer, work }: Trial): boolean =>
  !PEERS[peer].isOurs && earlier.some((row) => row.peer === peer && row.work === work && row.error);

/** Whether a peer is so much slower than another that its time decides no ratio. */
export function isOutrun(earlier: readonly Result[], { peer, work, threads }: Trial): boolean {
  const rivals = onSide(earlier, PEERS[peer].side).filter(
    (row) => row.work === work && row.threads === threads && !PEERS[row.peer].isOurs,
  );
  const own = rivals.filter((row) => row.peer === peer);
  return own.length > 0 && msIn(own) > FAR_BEHIND * msIn(rivals);
}

/** For each peer, work and thread count: a failure if there was one, and else the median round. */
export function medians(rounds: readonly Result[]): Result[] {
  const keyOf = ({ peer, work, threads }: Result): string => `${peer} ${work} ${threads}`;
  return [...new Set(rounds.map(keyOf))].map((key) => {
    const rows = rounds.filter((row) => keyOf(row) === key);
    rows.sort((a, b) => Number(a.ms) - Number(b.ms));
    const firstMs = median(rows.flatMap((row) => row.firstMs ?? []));
    return rows.find(({ error }) => error) ?? { ...rows[rows.length >> 1], firstMs };
  });
}
