/**
 * Writes each model case in each format and precision, opens what was written in tfn and in Python or
 * TF.js, and prints how far their results are from the original's. docs/precision.md has the command.
 */
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import * as tf from "@tensorflow/tfjs";
import { SAVE_FORMATS } from "@tfn/keras/internal";
import { chooseSignature, PRECISIONS } from "@tfn/models/internal";
import * as tfn from "tfn";
import { type FoundCase, findCases, modelPathOf } from "../../test/models/find-cases.ts";
import {
  errorOf,
  type Results,
  type Run,
  runInTfjs,
  runInTfn,
  TooWideForTfjs,
} from "../../test/precision/case-runs.ts";
import { BENCH_FOLDER, installPython } from "../bootstrap/python.js";

/** For the same weights and other kernels. Where activations are rounded too, they may fall either way. */
const [MOST_ERROR, MOST_ERROR_IF_ROUNDED] = [2e-3, 0.1];

const { values: options, positionals: patterns } = parseArgs({
  allowPositionals: true,
  options: {
    formats: { type: "string", default: SAVE_FORMATS.join() },
    precisions: { type: "string", default: PRECISIONS.join() },
  },
});
const formats = SAVE_FORMATS.filter((each) => options.formats.split(",").includes(each));
const precisions = PRECISIONS.filter((each) => options.precisions.split(",").includes(each));

let python: { stdin: NodeJS.WritableStream; lines: AsyncIterator<string> } | undefined;

function startPython(): NonNullable<typeof python> {
  const { stdin, stdout } = spawn(
    installPython(BENCH_FOLDER),
    [join(import.meta.dirname, "open.py")],
    { stdio: ["pipe", "pipe", "ignore"] },
  );
  return { stdin, lines: createInterface(stdout)[Symbol.asyncIterator]() };
}

async function runInPython(path: string, found: FoundCase, model: tfn.Model): Promise<Results> {
  python ??= startPython();
  const [signature] = Object.values(model.signatures);
  const request = { path, folder: found.folder, runs: found.spec.runs, signature };
  python.stdin.write(`${JSON.stringify(request)}\n`);
  const { value } = await python.lines.next();
  if (!value) python = undefined;
  const { results, failure } = JSON.parse(value ?? '{"failure": "Python died"}');
  if (failure) throw new Error(failure);
  for (const result of results.flatMap(Object.values)) {
    const bytes = new Uint8Array(Buffer.from(result.doubles ?? "", "base64"));
    result.values = result.strings ?? new Float64Array(bytes.buffer);
  }
  return results;
}

const percent = (error: number): string => `${Number((100 * error).toPrecision(2))}%`;

function load(found: FoundCase, precision?: tfn.Precision): Promise<tfn.Model> {
  const { tags, runs, format } = found.spec;
  const named = runs.flatMap(({ signature }) => signature ?? []);
  const isByTensor = format === "graph_def" || format === "tfjs_graph";
  return tfn.loadModel(modelPathOf(found), {
    tags,
    precision,
    ...(named.length === runs.length && { signatures: [...new Set(named)] }),
    ...(isByTensor && { outputs: Object.keys(runs[0].outputs) }),
  });
}

async function runLoaded(loading: Promise<tfn.Model>, found: FoundCase): Promise<Results> {
  using model = await loading;
  return await runInTfn(model, found);
}

const withRuns = (found: FoundCase, keep: (run: Run) => boolean): FoundCase => ({
  ...found,
  spec: { ...found.spec, runs: found.spec.runs.filter(keep) },
});

/** A saved model has no defaults for its inputs. */
function needsNoDefault({ signatures }: tfn.Model, run: Run): boolean {
  const { inputs } = signatures[chooseSignature(signatures, run.signature)];
  const hasDefaults = Object.values(inputs).some(({ optional }) => optional);
  return !hasDefaults || Object.keys(inputs).every((name) => name in run.inputs);
}

async function check(
  whole: FoundCase,
  format: tfn.SaveFormat,
  precision: tfn.Precision,
  path: string,
): Promise<string> {
  // A TF.js graph model has one signature.
  const [first] = whole.spec.runs;
  const part = withRuns(
    whole,
    (run) => format !== "tfjs_graph" || run.signature === first.signature,
  );
  using model = await load(part);
  const found = withRuns(part, (run) => needsNoDefault(model, run));
  if (found.spec.runs.length === 0) return "not run: each run leaves an input to its default";
  const original = await runLoaded(load(found, "float32"), found);
  try {
    await tfn.saveModel(model, path, { format, precision });
  } catch (error) {
    if ((error as tfn.TfnError).code === "UNSUPPORTED") return `refused: ${error}`;
    throw error;
  }
  // Only Keras rounds activations as tfn does. The other readers widen the weights.
  const mayRound = format === "keras" && precision === "int8";
  const ours = await runLoaded(
    tfn.loadModel(path, mayRound ? {} : { precision: "float32" }),
    found,
  );
  const theirs = await (format === "tfjs_graph"
    ? runInTfjs(path, found)
    : runInPython(path, found, model));
  const [loss, gap] = [errorOf(ours, original), errorOf(theirs, ours)];
  const most =
    mayRound || found.spec.steps ? MOST_ERROR_IF_ROUNDED : Math.max(MOST_ERROR, found.spec.rtol);
  const figures = `${percent(loss)} from the original, and the other reader ${percent(gap)} from tfn`;
  if (gap > most || (precision === "float32" && loss > most)) throw new Error(figures);
  return figures;
}

async function report(label: string, work: () => Promise<string>): Promise<void> {
  const outcome = await work().catch((error) => {
    if (error instanceof TooWideForTfjs) return `not run: ${error.message}`;
    process.exitCode = 1;
    return `FAILED: ${error}`;
  });
  console.log(`${label}: ${outcome.replace(/\s+/g, " ").slice(0, 400)}`);
}

tf.enableProdMode();
await tfn.init();
const folder = mkdtempSync(join(tmpdir(), "tfn-conversion-"));
for (const found of findCases()) {
  const { name, spec } = found;
  if (patterns.length > 0 && !patterns.some((pattern) => new RegExp(pattern).test(name))) continue;
  const original = await runLoaded(load(found, "float32"), found).catch((error) => `${error}`);
  if (typeof original === "string") {
    console.log(`${name}: not run: ${original}`);
    continue;
  }
  for (const precision of precisions) {
    if (precision !== "float32")
      await report(`${name} loaded ${precision}`, async () =>
        percent(errorOf(await runLoaded(load(found, precision), found), original)),
      );
    for (const format of formats) {
      if (format === "keras" && !/keras|layers/.test(spec.format)) continue;
      const path = join(folder, `model.${format}`);
      await report(`${name} ${format} ${precision}`, () => check(found, format, precision, path));
      rmSync(path, { recursive: true, force: true });
    }
  }
}
python?.stdin.end();
rmSync(folder, { recursive: true });
