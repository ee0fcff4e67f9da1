#!/usr/bin/env node
import { createRequire } from "node:module";
import { TfnError } from "@tfn/core";
import { SAVE_FORMATS } from "@tfn/keras/internal";
import { PRECISIONS } from "@tfn/models/internal";
import { Command, InvalidArgumentError, Option } from "commander";
import { bench, type NamedShape } from "./bench.ts";
import { convert } from "./convert.ts";
import { inspect } from "./inspect.ts";
import { addMachineCommands } from "./machine-commands.ts";
import { FREE_SIZES } from "./made-up.ts";
import { run } from "./run.ts";
import { writeTypes } from "./types.ts";

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function parseRange(text: string): number[] {
  const range = text.split(",").map((bound) => Number(bound || "x"));
  if (range.length === 2 && range.every(Number.isFinite)) return range;
  throw new InvalidArgumentError("Give two numbers, such as -1,1.");
}

const atLeast =
  (least: number) =>
  (text: string): number => {
    if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Give a whole number, ${least} or more.`);
  };

function collectShape(text: string, earlier: NamedShape[] = []): NamedShape[] {
  const [, name, sizes] = /^(.+)=(\d+(?:[,x]\d+)*|)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError("Give a name and sizes, such as image=1,224,224,3.");
  return [...earlier, [name, sizes.match(/\d+/g)?.map(Number) ?? []]];
}

const program = new Command("tfn")
  .description("Inspects, runs and converts TensorFlow, TFLite, Keras and TF.js models.")
  .version(createRequire(import.meta.url)("../../package.json").version)
  .showHelpAfterError("Add --help to see the options.");

const modelCommand = (name: string): Command =>
  program
    .command(name)
    .argument("<model>", "a model's folder, file, archive or URL")
    .option("--tags <tags>", "a SavedModel's tags, with commas between", (tags) => tags.split(","))
    .option("--op-library <file>", "load custom ops first; may be repeated", collect);

modelCommand("inspect")
  .description("show a model's signatures, ops and size, and what each backend lacks")
  .option("--json", "print JSON")
  .action(inspect);

modelCommand("types")
  .description("write a model's signatures as TypeScript, for loadModel's option `types`")
  .option("-o, --out <file>", "write to this file, and not to stdout")
  .action(writeTypes);

const precisionOption = (description: string): Option =>
  new Option("-p, --precision <name>", description).choices(PRECISIONS);

const callCommand = (name: string): Command =>
  modelCommand(name)
    .argument(
      "[inputs...]",
      "NAME=VALUE, or VALUE alone; a value is a .npy, JSON, CSV or image file, or JSON itself",
    )
    .option("-i, --input <input>", "the same as an input argument; may be repeated", collect)
    .option("-s, --signature <name>", "the signature to call")
    .option("--output <name>", "compute only this output; may be repeated", collect)
    .option(
      "--pixel-range <low,high>",
      "what an image's 0 and 255 become (default: as the model's metadata says, or 0,1)",
      parseRange,
    )
    .addOption(
      new Option("-b, --backend <name>")
        .choices(["auto", "native", "wasm", "webgpu"])
        .default("auto"),
    )
    .option("--threads <count>", "how many threads work on an op", Number)
    .addOption(
      new Option("--loader <name>", "who reads a SavedModel").choices([
        "auto",
        "importer",
        "libtensorflow",
      ]),
    )
    .addOption(precisionOption("round the weights as they load"))
    .option("--trust", "let the model reach files and the network");

callCommand("run")
  .description("run a model once, and print or save its outputs")
  .option("-o, --out <path>", "save to a .json file, a .npy file, or a folder of .npy files")
  .addHelpText(
    "after",
    '\nExamples:\n  tfn run my_model photo.jpg\n  tfn run my_model ids=ids.npy "mask=[[1, 1, 0]]" -o results',
  )
  .action(run);

callCommand("bench")
  .description("time a model and each of its ops; inputs that are not given are made up")
  .option("--batch <size>", "a made-up input's first size, if free", atLeast(1), FREE_SIZES.batch)
  .option("--size <size>", "its other free sizes", atLeast(1), FREE_SIZES.size)
  .option("--shape <name=sizes>", "a made-up input's whole shape; may be repeated", collectShape)
  .option("--runs <count>", "how many runs to time (default: 3 seconds' worth)", atLeast(1))
  .option("--warmup <count>", "untimed runs after the first (default: up to 20)", atLeast(0))
  .option("--trace <file>", "save the profiled runs for ui.perfetto.dev")
  .option("--json", "print JSON")
  .addHelpText(
    "after",
    "\nExamples:\n  tfn bench my_model --backend wasm --threads 1\n  tfn bench my_model --shape image=8,224,224,3 --trace trace.json\n  tfn bench my_model photo.jpg --precision int8",
  )
  .action(bench);

modelCommand("convert")
  .description("write a model in another format, or with smaller weights")
  .argument("<out>", "a folder, a .zip or .keras file, or a model.json")
  .addOption(
    new Option("-f, --format <name>", "by default what <out> names, or saved_model").choices(
      SAVE_FORMATS,
    ),
  )
  .addOption(precisionOption("of the weights; by default they stay as they are"))
  .option("-s, --signature <name>", "write only this signature")
  .option("--output <name>", "write only this output; may be repeated", collect)
  .option("--overwrite", "replace a model that is at <out> already")
  .option("--trust", "let the model reach files and the network")
  .addHelpText(
    "after",
    "\nExamples:\n  tfn convert model.keras web/model.json --precision float16\n  tfn convert model.tflite my_saved_model",
  )
  .action(convert);

addMachineCommands(program);

// A reader such as `head` may close the pipe early.
process.stdout.on("error", ({ code }: NodeJS.ErrnoException) =>
  process.exit(code === "EPIPE" ? 0 : 1),
);

try {
  await program.parseAsync();
} catch (error) {
  const isExpected = error instanceof TfnError || (error instanceof Error && "syscall" in error);
  console.error(isExpected ? `tfn: ${error.message}` : error);
  process.exitCode = 1;
}
