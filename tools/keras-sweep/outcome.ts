/** How the check of one file in one direction can end. */
import { TfnError } from "tfn";
import type { Case } from "./case.ts";

export const VERDICTS = {
  match: "match",
  untrained: "match, but Keras cannot train them",
  random: "match in distribution",
  refused: "refused by name",
  impossible: "Keras cannot build, save or reload them",
  kerasWrong: "Keras is plainly wrong",
  differ: "differ",
} as const;

export interface Outcome {
  readonly verdict: keyof typeof VERDICTS;
  readonly detail?: string;
}

/** Finds a name in Python's spelling or in tfn's, and not inside a longer one. */
function mentions(message: string, name: string): boolean {
  const spellings = [...name.replaceAll("_", "")].join("_?");
  return new RegExp(`(?<![a-z\\d])${spellings}(?![a-z\\d])`, "i").test(message);
}

/**
 * Every error inside a layer carries the layer's name, even that of a bug. So a refusal must also
 * have the code UNSUPPORTED: the files are sound, and to call one invalid is a fault.
 */
export function outcomeOfError(error: unknown, stage: string, trial: Case): Outcome {
  if (!(error instanceof TfnError)) {
    const trace = error instanceof Error ? error.stack?.split("\n", 3).join(" ") : error;
    return { verdict: "differ", detail: `${stage}: ${trace}` };
  }
  const message = error.message.replace(`${error.file}: `, "");
  const isNamed = [trial.subject, ...(trial.names ?? [])].some((name) => mentions(message, name));
  const verdict = isNamed && error.code === "UNSUPPORTED" ? "refused" : "differ";
  return { verdict, detail: `${stage}: ${error.code}: ${message}` };
}
