/** A worker's side of a Channel, in Node and in pages. A request with no job asks if it has started. */
import { decodePicture, type Job } from "./picture.ts";

const port: MessagePort =
  (globalThis.process?.getBuiltinModule("node:worker_threads").parentPort as never) ?? globalThis;

port.onmessage = ({ data: { id, request } }: MessageEvent<{ id: number; request?: Job }>) => {
  try {
    const answer = request && decodePicture(request);
    port.postMessage(
      { id, answer },
      answer ? [(answer.data as Uint8Array<ArrayBuffer>).buffer] : [],
    );
  } catch (error) {
    const { code = "INTERNAL", message } = error as { code?: string; message: string };
    port.postMessage({ id, error: { code, message } });
  }
  // A worker makes little other garbage, so files would pile up. Node 20 cannot free one.
  (request?.bytes.buffer as { transfer?(length: number): unknown } | undefined)?.transfer?.(0);
};
