/** Compares WASM with libtensorflow on drawn cases, and carries on after a crash. */
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface DifferentialOptions {
  readonly families: readonly string[];
  readonly count: number;
  readonly seed: number;
  readonly op?: string | undefined;
  /** Also asks libtensorflow about the calls that a rule refuses. */
  readonly strict?: boolean | undefined;
  /** Also compiles each case on native, where our kernels use the CPU's own vectors. */
  readonly full?: boolean | undefined;
  readonly onFailure?: (report: string) => void;
}

export interface Job extends DifferentialOptions {
  /** A file in which the worker keeps the op, the stage and the case that it is running. */
  readonly journal: string;
  readonly failedOps: string[];
  round: number;
  done: number;
}

export interface Progress {
  readonly round: number;
  readonly draws: number;
  readonly failure: { readonly op: string; readonly report: string } | undefined;
}

export const JOURNAL_BYTES = 4096;
const STALL_MILLISECONDS = 120_000;

export async function runDifferential(options: DifferentialOptions) {
  const folder = mkdtempSync(join(tmpdir(), "tfn-differential-"));
  const job: Job = {
    ...options,
    journal: join(folder, "journal"),
    failedOps: [],
    round: 0,
    done: 0,
  };
  const failures: string[] = [];
  const fail = (op: string, report: string): void => {
    job.failedOps.push(op);
    failures.push(report);
    options.onFailure?.(report);
  };
  try {
    for (;;) {
      writeFileSync(job.journal, "");
      const worker = fork(
        new URL("differential-worker.ts", import.meta.url),
        [JSON.stringify(job)],
        {
          execArgv: ["--conditions=tfn-source"],
        },
      );
      const watchdog = setTimeout(() => worker.kill("SIGKILL"), STALL_MILLISECONDS);
      worker.on("message", ({ round, draws, failure }: Progress) => {
        watchdog.refresh();
        job.round = round + 1;
        job.done += draws;
        if (failure) fail(failure.op, failure.report);
      });
      const [status, signal] = await once(worker, "close");
      clearTimeout(watchdog);
      if (status === 0) return { draws: job.done, failures };
      const [op, stage, text] = readFileSync(job.journal, "utf8").trim().split("\n");
      if (!signal || !op)
        throw new Error(`The differential worker ended with ${signal ?? status}.`);
      fail(op, `${text}\n    ${signal === "SIGKILL" ? "stalled" : signal} in ${stage}`);
      job.round++;
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}
