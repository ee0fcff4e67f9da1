/** All that a worker does. */
import type { HostTensor } from "@tfn/core/internal";
import { type FrameJob, renderFrame } from "./frame.ts";
import { decodePicture, type FileJob } from "./picture.ts";

export type Job = FileJob | FrameJob;

/** It takes over the file's bytes or the frame. */
export function doJob(job: Job): HostTensor {
  try {
    return "bytes" in job ? decodePicture(job) : renderFrame(job);
  } finally {
    // A worker makes little other garbage, so files would pile up. Node 20 cannot free one.
    if ("bytes" in job) (job.bytes.buffer as { transfer?(length: number): unknown }).transfer?.(0);
    else if ("close" in job.source) job.source.close();
  }
}
