import { readFileSync } from "node:fs";

/** A process's peak RSS in MiB, on Linux. `maxRSS` will not do: a child inherits its parent's. */
export const peakMiBOf = (id: number | "self"): number =>
  Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))?.[1]) / 1024;
