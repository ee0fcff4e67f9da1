import { resolve } from "node:path";
import { type Tensor, TfnError } from "@tfn/core";
import { type Session, timedAsync, unsupported, untracked, WHOLE_GRAPH } from "@tfn/core/internal";
import type { Descriptions, JobCallback, JobId } from "./addon.ts";
import { type DeviceSettings, sessionConfig } from "./config.ts";
import { InFlight, runJob } from "./jobs.ts";
import type { Runtime } from "./runtime.ts";

const canonical = (name: string): string => (name.includes(":") ? name : `${name}:0`);

/** Opens a SavedModel with libtensorflow's own loader, off this thread. */
export async function loadSession(
  { addon, tensors, place }: Runtime,
  directory: string,
  tags: readonly string[],
  settings: DeviceSettings,
): Promise<Session> {
  if (place.worker || (place.type === "gpu" && place.name !== "gpu:0"))
    unsupported(`libtensorflow's loader cannot put a model on ${place.name}. Use the importer.`);
  const config = sessionConfig(addon.threads, { ...settings, hidesGpus: place.type === "cpu" });
  // An absolute path cannot be taken for a URL, which TensorFlow would fetch.
  const folder = resolve(directory);
  const model = await runJob<number>(addon, (done) =>
    addon.loadSavedModel(folder, tags, config, done),
  ).catch(({ code, message, cause }: TfnError) => {
    const isMalformed = code === "INVALID_ARGUMENT" || code === "INTERNAL";
    throw new TfnError(isMalformed ? "INVALID_FILE" : code, message, { file: directory, cause });
  });

  const life = new InFlight("model", () => addon.deleteSavedModel(model));

  const run: Session["run"] = async (feeds, fetches, signal) => {
    // TensorFlow refuses to fetch a tensor that is also fed, as a signature may well ask.
    const fed = new Map([...feeds].map(([name, tensor]) => [canonical(name), tensor]));
    const echoes = untracked(() => fetches.map((name) => fed.get(canonical(name))?.share()));
    const computed = fetches.filter((_, index) => !echoes[index]);
    const start = (done: JobCallback<Descriptions>): JobId =>
      tensors.withIds([...feeds.values()], (ids) =>
        addon.runSavedModel(model, [...feeds.keys()], ids, computed, done),
      );
    try {
      const results =
        computed.length > 0
          ? tensors.adopt(await runJob(addon, start, signal), computed.length)
          : [];
      return echoes.map((echo) => echo ?? (results.shift() as Tensor));
    } catch (error) {
      for (const echo of echoes) echo?.dispose();
      throw error;
    }
  };
  return {
    run: (feeds, fetches, signal) =>
      life.hold(() => timedAsync(WHOLE_GRAPH, () => run(feeds, fetches, signal))),
    dispose: () => life.dispose(),
  };
}
