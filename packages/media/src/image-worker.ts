/** A worker's side of a Channel, in Node and in pages. A request with no job asks if it has started. */
import { doJob, type Job } from "./jobs.ts";

const port: MessagePort =
  (globalThis.process?.getBuiltinModule("node:worker_threads").parentPort as never) ?? globalThis;

port.onmessage = ({ data: { id, request } }: MessageEvent<{ id: number; request?: Job }>) => {
  try {
    const answer = request && doJob(request);
    port.postMessage(
      { id, answer },
      answer ? [(answer.data as Uint8Array<ArrayBuffer>).buffer] : [],
    );
  } catch (error) {
    const { code = "INTERNAL", message } = error as { code?: string; message: string };
    port.postMessage({ id, error: { code, message } });
  }
};
