/** Checks tfn against every built-in layer of Keras 2 and 3. docs/keras-sweep.md has the method. */
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import * as tfn from "tfn";
import { FORMATS } from "./observation.ts";
import { VERDICTS } from "./outcome.ts";
import { Python, RELEASES } from "./python.ts";
import { Report } from "./report.ts";
import { checkFile, collectCases, entryOf, type TitledCase } from "./sweep.ts";

const { values: flags, positionals: filters } = parseArgs({
  allowPositionals: true,
  options: {
    "read-only": { type: "boolean", default: false },
    cached: { type: "boolean", default: false },
    code: { type: "boolean", default: false },
    list: { type: "string", default: "differ" },
    format: { type: "string", default: FORMATS.join() },
    backend: { type: "string", default: "native" },
    jobs: { type: "string", default: "1" },
  },
});

function chosen<Name extends string>(list: string, known: readonly Name[]): Name[] {
  const names = list.split(",") as Name[];
  if (names.every((name) => known.includes(name))) return names;
  console.error(`Cannot use "${list}". Choose from: ${known.join(", ")}.`);
  return process.exit(2);
}

const PROGRESS_INTERVAL = 200;

function showProgress(activity: string, done: number, total: number): void {
  if (done % PROGRESS_INTERVAL === 0) console.error(`${activity}: ${done} of ${total}`);
}

async function generateAll(cases: readonly TitledCase[], first: Python): Promise<void> {
  const queue = cases.entries();
  const work = async (python: Python): Promise<void> => {
    for (const [index, made] of queue) {
      showProgress("generating", index, cases.length);
      await entryOf(made, python).read();
    }
  };
  using stack = new DisposableStack();
  const others = Array.from({ length: Number(flags.jobs) - 1 }, () => stack.use(new Python()));
  await Promise.all([first, ...others].map(work));
}

const listed = chosen(flags.list, Object.keys(VERDICTS));
const formats = chosen(flags.format, FORMATS);
const [backend] = chosen(flags.backend, ["native", "wasm"] as const);
const patterns = filters.map((filter) => new RegExp(filter));

using python = new Python();
using scratch = mkdtempDisposableSync(join(tmpdir(), "tfn-keras-sweep-"));
const { cases: all, overlooked, leftOut } = await collectCases(python);
const isMade = (made: TitledCase): boolean => entryOf(made, python).isMade;
const cases = all
  .filter(({ title }) => patterns.every((pattern) => pattern.test(title)))
  .filter((made) => !flags.cached || isMade(made));
await generateAll(
  cases.filter((made) => !isMade(made)),
  python,
);

await tfn.init({ backend, threads: 1 });
const report = new Report();
const checking = { python, scratch: scratch.path, writes: !flags["read-only"] };
for (const [index, made] of cases.entries()) {
  showProgress("checking", index, cases.length);
  for (const format of formats) report.add(made, format, await checkFile(made, format, checking));
}

if (cases.length === all.length) overlooked.push(...report.uncheckedSubjects());
const describe = (made: TitledCase): string =>
  `${made.code}\n# ${entryOf(made, python).folder}`.replace(/^/gm, "    ");
const lines = [
  ...listed.flatMap((verdict) => report.list(verdict, flags.code ? describe : undefined)),
  ...(filters.length === 0 ? leftOut.map((line) => `Left out: ${line}.`) : []),
  ...report.excuses(),
  ...overlooked.map((what) => `No case covers ${what}.`),
  `\n${cases.length} of ${all.length} cases, on ${backend}, against ${RELEASES.join(", ")}\n`,
  ...report.table(),
];
console.log(lines.join("\n"));
if (report.hasDifferences || overlooked.length > 0 || cases.length === 0) process.exitCode = 1;
