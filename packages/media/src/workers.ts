/** The threads that decode images: at most one for each core, each started when it is first needed. */
import type { HostTensor } from "@tfn/core/internal";
import { throwIfAborted } from "@tfn/core/internal";
import { Channel, countCores, spawnerOf, type WorkerCode } from "@tfn/wasm";
import pLimit from "p-limit";
import type { Job } from "./jobs.ts";
import { fromFile } from "./worker-file.ts";

type Helper = Channel<Job | undefined>;

const MOST_WORKERS = 8;

const inTurn = pLimit(Math.min(countCores(), MOST_WORKERS));
const idle: Helper[] = [];

/** The script serves in Node, and where a bundler has left the file behind. One that fails is dropped. */
const ways: (() => Promise<WorkerCode>)[] = [
  async () => ({ fromFile }),
  () => import("./worker-script.ts"),
];

async function startHelper(): Promise<Helper | undefined> {
  for (const way of [...ways]) {
    const spawn = spawnerOf(await way());
    try {
      if (!spawn) continue;
      const helper: Helper = new Channel(spawn);
      await helper.ask(undefined);
      return helper;
    } catch {
      if (ways.includes(way)) ways.splice(ways.indexOf(way), 1);
    }
  }
  return undefined;
}

/** On the caller's thread only if the host allows no worker. It takes over `owned`, the job's bytes or frame. */
export const doElsewhere = (
  job: Job,
  owned: Transferable,
  signal?: AbortSignal,
): Promise<HostTensor> =>
  inTurn(async () => {
    throwIfAborted(signal);
    const helper = idle.pop() ?? (await startHelper());
    if (!helper) return (await import("./jobs.ts")).doJob(job);
    try {
      return await helper.ask<HostTensor>(job, [owned as ArrayBuffer]);
    } finally {
      if (!helper.hasFailed) idle.push(helper);
    }
  });
