import type { Handle } from "@tfn/core/internal";
import type { Origin } from "./assembler.ts";
import type { CommandList, Fault } from "./device.ts";

/** One kernel command, timed on the clock of `performance.now`. */
export interface ProfileEvent {
  /** A registry op, or the name of a fused group. */
  readonly op: string;
  readonly node: string;
  readonly command: string;
  readonly startMs: number;
  readonly durationMs: number;
}

export let activeProfile: ProfileEvent[] | undefined;

/** Times every kernel command that runs before `work` settles. They run on the caller's thread. */
export async function profileKernels(work: () => unknown): Promise<ProfileEvent[]> {
  const outer = activeProfile;
  const events: ProfileEvent[] = [];
  activeProfile = events;
  try {
    await work();
    return events;
  } finally {
    activeProfile = outer;
  }
}

export function replayProfiled(
  list: CommandList,
  origins: readonly Origin[],
  slots: readonly Handle[],
): Fault | undefined {
  for (const [index, { op, node, command }] of origins.entries()) {
    const startMs = performance.now();
    const fault = list.replayPart(slots, index, index + 1);
    activeProfile?.push({ op, node, command, startMs, durationMs: performance.now() - startMs });
    if (fault) return fault;
  }
  return undefined;
}
