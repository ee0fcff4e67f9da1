/** Draws and checks cases for differential.ts, in a process that libtensorflow may take down. */
import { openSync, writeSync } from "node:fs";
import * as fc from "fast-check";
import { type Case, type Generator, nameOf } from "./case.ts";
import { checkWasm, referenceFor } from "./check.ts";
import { JOURNAL_BYTES, type Job, type Progress } from "./differential.ts";
import { drawCase } from "./draw.ts";
import { execute } from "./execute.ts";
import { checkNativeEngines, loadFamilies, showCase, startBackends } from "./suite.ts";
import { dtypesOf, variantOf } from "./variant.ts";

const MOST_DRAWS_PER_ROUND = 200;
const MOST_SHRINKS = 400;

const job: Job = JSON.parse(process.argv[2]);
const journal = openSync(job.journal, "w");
const { native, wasm } = await startBackends();
const failed = new Set(job.failedOps);
const draw = (generator: Generator, generate: fc.GeneratorValue) =>
  drawCase(generator, generate, (testCase) => dtypesOf(testCase, wasm));
const isWanted = (testCase: Case) => nameOf(testCase) === (job.op ?? nameOf(testCase));

function note(stage: string, testCase: Case, text: string): void {
  const entry = Buffer.alloc(JOURNAL_BYTES, " ");
  entry.write(`${nameOf(testCase)}\n${stage}\n${text}`);
  writeSync(journal, entry, 0, JOURNAL_BYTES, 0);
}

function complaintsOf(testCase: Case): string[] {
  const variant = variantOf(testCase, testCase.dtypes![0]);
  const text = showCase(testCase, Infinity);
  note("libtensorflow", testCase, text);
  const { outcome, complaints } = referenceFor(variant, native, true);
  if (complaints.length > 0 || testCase.knownGap) return complaints;
  if (job.strict && outcome.error) {
    note("libtensorflow, past the rule", testCase, text);
    if (execute(variant, native, "unchecked").outputs) {
      return [`the rule refuses what libtensorflow accepts: ${outcome.error.message}`];
    }
  }
  note("wasm", testCase, text);
  const ofWasm = checkWasm(variant, outcome, wasm);
  if (ofWasm.length > 0 || !job.full || testCase.nativeGap) return ofWasm;
  note("native, on either engine", testCase, text);
  return checkNativeEngines(variant, outcome);
}

/** An op that has failed is left out from then on, so that it does not hide the others. */
async function runRound(generator: Generator, round: number, numRuns: number): Promise<Progress> {
  let [draws, shrinks] = [0, 0];
  let smallest: { op: string; report: string } | undefined;
  const property = fc.property(fc.noBias(fc.gen()), (generate) => {
    if (smallest && shrinks++ > MOST_SHRINKS) return true;
    const testCase = draw(generator, generate);
    const op = nameOf(testCase);
    if (!isWanted(testCase) || failed.has(op) || op !== (smallest?.op ?? op)) return true;
    if (!smallest) draws++;
    const complaints = complaintsOf(testCase);
    if (complaints.length === 0) return true;
    smallest = { op, report: [showCase(testCase, 200), ...complaints].join("\n    ") };
    return false;
  });
  const seed = Math.imul(job.seed, 0x9e3779b1) ^ round;
  await fc.assert(property, { seed, numRuns }).catch((error) => {
    if (!smallest) throw error;
  });
  if (smallest) failed.add(smallest.op);
  return { round, draws, failure: smallest };
}

const samples = await fc.sample(fc.noBias(fc.gen()), { seed: 1, numRuns: job.op ? 500 : 1 });
const drawsWantedOp = (generator: Generator): boolean =>
  samples.some((generate) => isWanted(draw(generator, generate)));

const all = (await loadFamilies(job.families)).flatMap((family) => family.generators);
const generators = job.op ? all.filter(drawsWantedOp) : all;
const perRound = Math.min(MOST_DRAWS_PER_ROUND, Math.ceil(job.count / generators.length));
let remaining = job.count - job.done;
for (let round = job.round, idle = 0; remaining > 0 && idle < 4 * generators.length; round++) {
  const progress = await runRound(generators[round % generators.length], round, perRound);
  remaining -= progress.draws;
  idle = progress.draws > 0 ? 0 : idle + 1;
  await new Promise((sent) => process.send!(progress, sent));
}
process.disconnect!();
