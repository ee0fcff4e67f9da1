/** One peer in a process of its own, started in the benchmark's folder with its job on stdin. */
import { readFile } from "node:fs/promises";
import { json } from "node:stream/consumers";
import { measure } from "./measure.ts";
import { peakMiBOf } from "./peak.ts";
import type { Job } from "./work.ts";

const job = (await json(process.stdin)) as Job & { readonly adapterUrl: string };
const { open } = await import(job.adapterUrl);
await measure(open, job, {
  bytes: async (path) => new Uint8Array(await readFile(path)),
  report: (row) => console.log(`ROW ${JSON.stringify({ ...row, peakMiB: peakMiBOf("self") })}`),
});
