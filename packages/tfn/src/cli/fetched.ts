import { activeBackend, whenReadable } from "@tfn/core/internal";
import type { RunResults } from "@tfn/models/internal";

/** On a GPU, a run resolves once it has been submitted. This waits for its results too. */
export async function fetched(running: Promise<RunResults>): Promise<RunResults> {
  const results = await running;
  await whenReadable(Object.values(results));
  // CUDA's count as readable, since they can be copied at once.
  if (activeBackend().info.device.startsWith("gpu:"))
    await Promise.all(Object.values(results).map((tensor) => tensor.data()));
  return results;
}
