/** What `tfn bench` prints. */
import type { BackendInfo, OpTime, Profile } from "@tfn/core";
import { describeTensor, type TensorInfo } from "@tfn/models/internal";

export interface BenchReport {
  readonly backend: BackendInfo;
  readonly signature: string;
  readonly inputs: readonly (TensorInfo & { readonly name: string; readonly isMadeUp: boolean })[];
  readonly loadMs: number;
  readonly firstRunMs: number;
  readonly runs: number;
  readonly latencyMs: Readonly<Record<"min" | "p50" | "p90" | "p99" | "max" | "mean", number>>;
  /** The mean of the profiled runs. */
  readonly perRun: Pick<Profile, "totalMs" | "ops" | "otherMs"> & { readonly runs: number };
}

/** The profile's result is the time of each of its runs. */
export function summarize(
  times: readonly number[],
  { result, totalMs, ops, otherMs }: Profile<readonly number[]>,
): Pick<BenchReport, "runs" | "latencyMs" | "perRun"> {
  const sorted = times.toSorted((a, b) => a - b);
  // By nearest rank, so each is a time that some run took.
  const percentile = (rank: number): number => sorted[Math.ceil((rank * times.length) / 100) - 1];
  const runs = result.length;
  return {
    runs: times.length,
    latencyMs: {
      min: sorted[0],
      p50: percentile(50),
      p90: percentile(90),
      p99: percentile(99),
      max: percentile(100),
      mean: times.reduce((sum, time) => sum + time) / times.length,
    },
    perRun: {
      runs,
      totalMs: totalMs / runs,
      ops: ops.map((op): OpTime => ({ ...op, count: op.count / runs, totalMs: op.totalMs / runs })),
      otherMs: otherMs / runs,
    },
  };
}

export const milliseconds = (ms: number): string =>
  `${ms >= 100 ? ms.toFixed(0) : ms.toPrecision(3)} ms`;

const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

const BAR_WIDTH = 24;
const TEXT_COLUMNS = 2;

function opTable({ ops, otherMs, totalMs }: BenchReport["perRun"]): string[] {
  const timeCells = (ms: number): string[] => [
    ms.toFixed(3),
    `${((100 * ms) / totalMs).toFixed(1)}%`,
    "█".repeat(Math.round((BAR_WIDTH * ms) / totalMs)).padEnd(BAR_WIDTH),
  ];
  const rows = [
    ["Op", "Run by", "Calls", "ms", "Share", ""],
    ...ops.map(({ op, engine, command, count, totalMs: ms }) => [
      op,
      command ? `${engine} ${command}` : engine,
      `${Number(count.toFixed(1))}`,
      ...timeCells(ms),
    ]),
    ["(between ops)", "", "", ...timeCells(otherMs)],
  ];
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  return rows.map((row) =>
    row
      .map((cell, at) => (at < TEXT_COLUMNS ? cell.padEnd(widths[at]) : cell.padStart(widths[at])))
      .join("  ")
      .trimEnd(),
  );
}

export function formatReport(report: BenchReport): string {
  const { backend, inputs, latencyMs, perRun } = report;
  const traits = [backend.name, backend.device, backend.simd, plural(backend.threads, "thread")];
  const latencies = Object.entries(latencyMs).map(([name, ms]) => `${name} ${milliseconds(ms)}`);
  return [
    `Backend    ${traits.filter(Boolean).join(", ")}`,
    `Signature  ${report.signature}`,
    ...inputs.map(
      (input) =>
        `Input      ${input.name}  ${describeTensor(input)}${input.isMadeUp ? " (made up)" : ""}`,
    ),
    "",
    `Load       ${milliseconds(report.loadMs)}`,
    `First run  ${milliseconds(report.firstRunMs)}, compiling included`,
    `${plural(report.runs, "run").padEnd(9)}  ${latencies.join("   ")}`,
    "",
    `Time per op, as the mean of ${plural(perRun.runs, "profiled run")} of ${milliseconds(perRun.totalMs)}`,
    ...opTable(perRun),
  ].join("\n");
}
