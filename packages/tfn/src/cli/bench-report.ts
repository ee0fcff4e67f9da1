/** What `tfn bench` prints. */
import type { BackendInfo, OpTime, Profile } from "@tfn/core";
import { describeTensor, type Precision, type TensorInfo } from "@tfn/models/internal";
import { formatError, type OutputError } from "./bench-precision.ts";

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
  readonly precision?: Precision;
  /** The same model in float32, where `precision` is narrower. */
  readonly float32?:
    | { readonly p50Ms: number; readonly errors: readonly OutputError[] }
    | undefined;
}

/** By nearest rank, so it is a time that some run took. */
export const percentileOf = (times: readonly number[], rank: number): number =>
  times.toSorted((a, b) => a - b)[Math.max(Math.ceil((rank * times.length) / 100) - 1, 0)];

/** The profile's result is the time of each of its runs. */
export function summarize(
  times: readonly number[],
  { result, totalMs, ops, otherMs }: Profile<readonly number[]>,
): Pick<BenchReport, "runs" | "latencyMs" | "perRun"> {
  const percentile = (rank: number): number => percentileOf(times, rank);
  const runs = result.length;
  return {
    runs: times.length,
    latencyMs: {
      min: percentile(0),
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

function comparison({ float32, latencyMs }: BenchReport): string[] {
  if (!float32) return [];
  const ratio = (float32.p50Ms / latencyMs.p50).toFixed(2);
  return [
    `Float32    p50 ${milliseconds(float32.p50Ms)}, which is ${ratio} times as long`,
    ...float32.errors.map((error) => `Error      ${error.output}  ${formatError(error)}`),
  ];
}

export function formatReport(report: BenchReport): string {
  const { backend, inputs, latencyMs, perRun } = report;
  const traits = [backend.name, backend.device, backend.simd, plural(backend.threads, "thread")];
  const latencies = Object.entries(latencyMs).map(([name, ms]) => `${name} ${milliseconds(ms)}`);
  return [
    `Backend    ${traits.filter(Boolean).join(", ")}`,
    `Signature  ${report.signature}`,
    ...(report.precision ? [`Precision  ${report.precision}`] : []),
    ...inputs.map(
      (input) =>
        `Input      ${input.name}  ${describeTensor(input)}${input.isMadeUp ? " (made up)" : ""}`,
    ),
    "",
    `Load       ${milliseconds(report.loadMs)}`,
    `First run  ${milliseconds(report.firstRunMs)}, compiling included`,
    `${plural(report.runs, "run").padEnd(9)}  ${latencies.join("   ")}`,
    ...comparison(report),
    "",
    `Time per op, as the mean of ${plural(perRun.runs, "profiled run")} of ${milliseconds(perRun.totalMs)}`,
    ...opTable(perRun),
  ].join("\n");
}
