/** The callbacks that write files. */
import { checkType, invalid, unsupported } from "@tfn/core/internal";
import { withDefaults } from "../train/options.ts";
import { type Disk, hostIfAny } from "./host.ts";
import { overall } from "./progress.ts";
import type { Callback, FitRun, Logs } from "./types.ts";
import { type MonitorOptions, Watch } from "./watch.ts";

/** When `modelCheckpoint` saves. */
export interface ModelCheckpointOptions extends Pick<MonitorOptions, "monitor" | "mode"> {
  /** Saves only after an epoch in which `monitor` is the best so far. */
  readonly saveBestOnly?: boolean;
  /** Saves a checkpoint, for `loadCheckpoint`, and not a model. */
  readonly saveWeightsOnly?: boolean;
}

/** When `backupAndRestore` saves. */
export interface BackupOptions {
  /** "epoch", the default, or after every so many batches, which needs a `tfn.data` pipeline. */
  readonly saveFreq?: "epoch" | number;
  /** Removes the backup once training has ended. True unless said otherwise. */
  readonly deleteCheckpoint?: boolean;
}

/** How `csvLogger` writes. */
export interface CsvLoggerOptions {
  readonly separator?: string;
  /** Adds to a file that is there. That is the default for a run that resumes. */
  readonly append?: boolean | null;
}

const diskFor = (name: string): Promise<Disk> =>
  hostIfAny()?.disk?.() ??
  unsupported(
    `${name} writes files, so it needs Node. In a page, call modelToBytes or checkpointToBytes from a callback.`,
  );

/** Python's "{epoch:02d}" and "{val_loss:.2f}". */
function fillIn(path: string, values: Logs): string {
  return path.replace(/\{(\w+)(?::([^}]*))?\}/g, (field, name, format = "") => {
    const [, width, decimals] =
      /^(?:0(\d+)d|d|\.(\d)f|)$/.exec(format) ??
      invalid(`${field} is not like {epoch:02d} or {loss:.2f}.`);
    if (!Object.hasOwn(values, name))
      invalid(`${field} names none of ${Object.keys(values).join(", ")}.`);
    const value = overall(values[name]);
    return decimals
      ? value.toFixed(Number(decimals))
      : `${value}`.padStart(Number(width ?? 0), "0");
  });
}

/** Saves the model after each epoch, in Node. The path may hold `{epoch}`, from 1, and figures such as `{val_loss:.2f}`. */
export function modelCheckpoint(path: string, given: ModelCheckpointOptions = {}): Callback {
  const defaults = {
    monitor: "val_loss",
    mode: "auto",
    saveBestOnly: false,
    saveWeightsOnly: false,
  } as const;
  const options = withDefaults<Required<ModelCheckpointOptions>>(
    "modelCheckpoint",
    given,
    defaults,
  );
  checkType("modelCheckpoint's path", path, "string");
  const watch = new Watch({ ...options, minDelta: 0, patience: 0 });
  return {
    onTrainBegin: () => diskFor("modelCheckpoint"),
    memory: watch,
    async onEpochEnd(epoch, logs, { model, validates }) {
      if (options.saveBestOnly && !watch.improves(logs, validates)) return;
      const [disk, where] = [
        await diskFor("modelCheckpoint"),
        fillIn(path, { ...logs, epoch: epoch + 1 }),
      ];
      await (options.saveWeightsOnly
        ? disk.saveCheckpoint({ model }, where, { metadata: { epoch } })
        : disk.saveModel(model, where));
    },
  };
}

/**
 * Lets a run that was cut short go on, in Node: the same call of `fit` resumes from the backup in
 * `folder`, and gives the weights that an unbroken run would.
 */
export function backupAndRestore(folder: string, given: BackupOptions = {}): Callback {
  const defaults = { saveFreq: "epoch", deleteCheckpoint: true } as const;
  const { saveFreq, deleteCheckpoint } = withDefaults<Required<BackupOptions>>(
    "backupAndRestore",
    given,
    defaults,
  );
  if (saveFreq !== "epoch" && !(Number.isInteger(saveFreq) && saveFreq > 0))
    invalid(`saveFreq must be "epoch" or a whole number above 0, but is ${saveFreq}.`);
  const path = `${checkType("backupAndRestore's folder", folder, "string")}/backup.zip`;
  const disk = (): Promise<Disk> => diskFor("backupAndRestore");
  const stateOf = ({ model, dataset }: FitRun) => ({ model, ...(dataset && { dataset }) });
  const save = async (run: FitRun): Promise<void> =>
    (await disk()).saveCheckpoint(stateOf(run), path, { metadata: run.progress });
  let batches = 0;
  return {
    async onTrainBegin(_logs, run) {
      if (saveFreq !== "epoch" && !run.dataset)
        invalid("A backup within an epoch needs a tfn.data pipeline, whose position it can keep.");
      const { exists, loadCheckpoint } = await disk();
      if (await exists(path)) run.progress = await loadCheckpoint(stateOf(run), path);
    },
    onStepDone: (run, isEpochEnd) =>
      isEpochEnd || (saveFreq !== "epoch" && ++batches % saveFreq === 0) ? save(run) : undefined,
    onTrainEnd: async () => deleteCheckpoint && (await disk()).remove(path),
  };
}

/** Writes a row of figures for each epoch, in Node. As in Keras, epochs count from 0 and a missing figure is NA. */
export function csvLogger(path: string, given: CsvLoggerOptions = {}): Callback {
  const { separator, append } = withDefaults<Required<CsvLoggerOptions>>("csvLogger", given, {
    separator: ",",
    append: null,
  });
  checkType("csvLogger's path", path, "string");
  const cell = (text: string): string =>
    text.includes(separator) || /["\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  const line = (cells: readonly string[]): string => `${cells.map(cell).join(separator)}\n`;
  let names: string[] | undefined;
  return {
    onTrainBegin() {
      names = undefined;
      return diskFor("csvLogger");
    },
    async onEpochEnd(epoch, logs, { validates }) {
      const { readText, writeText } = await diskFor("csvLogger");
      if (!names) {
        // The first epoch may not be one that is validated.
        const later =
          validates && !("val_loss" in logs) ? Object.keys(logs).map((name) => `val_${name}`) : [];
        names = [...Object.keys(logs), ...later].sort();
        const header = line(["epoch", ...names]);
        const earlier = (append ?? epoch > 0) ? await readText(path) : undefined;
        if (!earlier) await writeText(path, header, false);
        else if (!earlier.replaceAll("\r", "").startsWith(header))
          invalid(
            `${path} has other columns than ${header.trim()}. Name another file, or pass { append: false }.`,
          );
      }
      const textOf = (value: unknown): string =>
        Array.isArray(value) ? `[${value.join(", ")}]` : `${value ?? "NA"}`;
      await writeText(path, line([`${epoch}`, ...names.map((name) => textOf(logs[name]))]), true);
    },
  };
}
