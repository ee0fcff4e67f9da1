import { type Handle, type ProfileEvent, recordInto, timed } from "@tfn/core/internal";
import type { Origin } from "./assembly.ts";
import type { CommandList, Fault } from "./device.ts";

/** Times every kernel command that runs before `work` settles. They run on the caller's thread. */
export async function profileKernels(work: () => unknown): Promise<ProfileEvent[]> {
  const events: ProfileEvent[] = [];
  await recordInto(events, work);
  return events.filter(({ engine }) => engine === "kernel");
}

export function replayProfiled(
  list: CommandList,
  origins: readonly Origin[],
  slots: readonly Handle[],
): Fault | undefined {
  for (const [index, { op, node, command }] of origins.entries()) {
    const fault = timed({ op, engine: "kernel", node, command }, () =>
      list.replayPart(slots, index, index + 1),
    );
    if (fault) return fault;
  }
  return undefined;
}
