/** Collects the cases, has Python generate them, and checks each file in both directions. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import * as tfn from "tfn";
import { digestOf, Entry } from "./cache.ts";
import type { Case, Generator, Keras, Signature, Version } from "./case.ts";
import { callsDifference, toleranceFor } from "./compare.ts";
import { type Failure, type Format, type Generated, hasFailed } from "./observation.ts";
import { type Outcome, outcomeOfError } from "./outcome.ts";
import { digestOfScripts, failureOfCrash, type Python } from "./python.ts";
import { checkReading, type Trial } from "./reading.ts";
import { checkWriting } from "./writing.ts";

const GENERATORS = join(import.meta.dirname, "generators");
const GENERATING = digestOfScripts("generate.py", "observe.py", "vocabulary.py");
const INSPECTING = digestOfScripts("signatures.py");

export interface TitledCase extends Case {
  readonly version: Version;
  /** Such as "layers/keras3/Dense use_bias=False". */
  readonly title: string;
}

export async function collectCases(python: Python) {
  const cases: TitledCase[] = [];
  const overlooked: string[] = [];
  const leftOut: string[] = [];
  for (const file of readdirSync(GENERATORS)) {
    const generator: Generator = (await import(join(GENERATORS, file))).cases;
    for (const version of [3, 2] as const) {
      const prefix = `${file.replace(/\.ts$/, "")}/keras${version}`;
      const keras: Keras = {
        version,
        signatures: (module) =>
          new Entry("signatures", digestOf(INSPECTING, `${version} ${module}`), () =>
            python.ask<Record<string, Signature>>("signatures", { version, module }),
          ).read(),
        overlooked: (what) => void overlooked.push(`${prefix}/${what}`),
        leftOut: (what, reason) => void leftOut.push(`${prefix}/${what}: ${reason}`),
      };
      for await (const made of generator(keras))
        cases.push({ ...made, version, title: `${prefix}/${made.subject} ${made.variation}` });
    }
  }
  return { cases, overlooked, leftOut };
}

export const entryOf = (
  { version, code }: TitledCase,
  python: Python,
): Entry<Generated | Failure> =>
  new Entry("cases", digestOf(GENERATING, String(version), code), (folder) =>
    python.ask<Generated | Failure>("generate", { version, code, folder }).catch(failureOfCrash),
  );

export interface Outcomes {
  readonly reading: Outcome;
  /** Absent if that direction was not asked for. */
  readonly writing?: Outcome | undefined;
}

export interface Checking {
  readonly python: Python;
  /** A folder for the files that tfn writes. */
  readonly scratch: string;
  readonly writes: boolean;
}

/** Gives the reason if the file does not stand for its case even in Keras. */
function trialOf(made: Case, generated: Generated | Failure, format: Format, folder: string) {
  if (hasFailed(generated)) return generated;
  const { inputs, original, computeDtypes, files } = generated;
  const meaning = files[format];
  if (hasFailed(meaning)) return meaning;
  const tolerance = toleranceFor(computeDtypes);
  const change =
    !original.isRandom && callsDifference(meaning.inference.outputs, original, tolerance);
  if (change) return { failure: `reloads it as another model: ${change}` };
  return {
    ...made,
    inputs,
    meaning,
    tolerance,
    path: join(folder, `model.${format}`),
  } satisfies Trial;
}

export async function checkFile(
  made: TitledCase,
  format: Format,
  checking: Checking,
): Promise<Outcomes> {
  const both = (outcome: Outcome): Outcomes => ({
    reading: outcome,
    writing: checking.writes ? outcome : undefined,
  });
  const entry = entryOf(made, checking.python);
  const trial = trialOf(made, await entry.read(), format, entry.folder);
  if (hasFailed(trial)) return both({ verdict: "impossible", detail: trial.failure });
  tfn.setSeed(0);
  const loaded = await tfn.loadModel(trial.path).catch((error: unknown) => ({ error }));
  if ("error" in loaded) return both(outcomeOfError(loaded.error, "loadModel", trial));
  using model = loaded as tfn.LayersModel;
  // Writing comes first, because the other check trains the model.
  const writing = checking.writes
    ? await checkWriting(model, trial, { ...checking, version: made.version })
    : undefined;
  return { reading: await checkReading(model, trial), writing };
}
