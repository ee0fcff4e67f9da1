/** The second direction: Keras 3 gives the same outputs on what tfn writes. */
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { unzipSync } from "fflate";
import * as tfn from "tfn";
import { digestOf, Entry } from "./cache.ts";
import type { Version } from "./case.ts";
import { callsDifference, type Difference, tensorDifference, within } from "./compare.ts";
import { type Failure, hasFailed, type Outputs } from "./observation.ts";
import { type Outcome, outcomeOfError } from "./outcome.ts";
import { digestOfScripts, failureOfCrash, type Python } from "./python.ts";
import type { Trial } from "./reading.ts";

const OBSERVER = digestOfScripts("observe.py");

/** Without the time of saving, which is in the archive's headers and in metadata.json. */
function contentOf(archive: Uint8Array): (string | Uint8Array)[] {
  const files = unzipSync(archive, { filter: ({ name }) => name !== "metadata.json" });
  return Object.entries(files).flat();
}

function trainingDifference(got: Outputs, { meaning, tolerance }: Trial): Difference {
  const want = meaning.training;
  if (hasFailed(want)) return undefined;
  if (hasFailed(got.training)) return got.training.failure;
  if (got.training.isRandom) return want.isRandom ? undefined : "has become random";
  // One version may draw numbers that change nothing, where the other draws none.
  const [first] = want.outputs;
  if (!want.outputs.every((draw) => isDeepStrictEqual(draw, first))) return "is no longer random";
  return callsDifference(got.training.outputs, { isRandom: false, outputs: [first] }, tolerance);
}

function outputsDifference(got: Outputs, trial: Trial, version: Version): Difference {
  const { meaning: want, tolerance } = trial;
  // tfn saves quantised weights as floats, and Keras 3 cannot freeze a kernel apart from its bias.
  const isQuantized = trial.subject === "quantize";
  if (!isQuantized && got.trainableSize !== want.trainableSize)
    return `${got.trainableSize} values are trainable, not ${want.trainableSize}`;
  // The two versions add up the same regularisers differently.
  const penalties =
    version === 3 ? tensorDifference(got.penalty, want.penalty, tolerance) : undefined;
  return (
    within("inference", callsDifference(got.inference.outputs, want.inference, tolerance)) ??
    within("training call", trainingDifference(got, trial)) ??
    within("the regularisers' loss", penalties)
  );
}

export async function checkWriting(
  model: tfn.LayersModel,
  trial: Trial,
  { version, python, scratch }: { version: Version; python: Python; scratch: string },
): Promise<Outcome> {
  const written = join(scratch, "model.keras");
  try {
    await tfn.saveModel(model, written);
  } catch (error) {
    return outcomeOfError(error, "saveModel", trial);
  }
  const archive = await readFile(written);
  const { inputs } = trial;
  const digest = digestOf(OBSERVER, JSON.stringify(inputs), ...contentOf(archive));
  const entry = new Entry<Outputs | Failure>("written", digest, async (folder) => {
    const path = join(folder, "model.keras");
    await writeFile(path, archive);
    return python.ask<Outputs | Failure>("reopen", { path, inputs }).catch(failureOfCrash);
  });
  const got = await entry.read();
  const difference = hasFailed(got) ? got.failure : outputsDifference(got, trial, version);
  if (difference) return { verdict: "differ", detail: `Keras 3: ${difference}` };
  return { verdict: trial.meaning.inference.isRandom ? "random" : "match" };
}
