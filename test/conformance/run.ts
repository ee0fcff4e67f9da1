/** Runs some families' cases or draws, with terse output. README.md has the options. */
import { parseArgs } from "node:util";
import { nameOf } from "./case.ts";
import { runDifferential } from "./differential.ts";
import { checkCase, familyNames, loadFamilies, showCase, startBackends } from "./suite.ts";

const { values: options, positionals: prefixes } = parseArgs({
  allowPositionals: true,
  options: {
    op: { type: "string" },
    dtype: { type: "string" },
    draws: { type: "string" },
    seed: { type: "string", default: "1" },
    strict: { type: "boolean" },
    full: { type: "boolean", default: false },
    verbose: { type: "boolean" },
  },
});
const families = familyNames().filter(
  (name) => prefixes.length === 0 || prefixes.some((prefix) => name.startsWith(prefix)),
);

async function runCases(): Promise<[number, number]> {
  const backends = await startBackends();
  const shown = new Map<string, number>();
  let [run, failed] = [0, 0];
  for (const testCase of (await loadFamilies(families)).flatMap(({ cases }) => cases)) {
    const name = nameOf(testCase);
    if (options.op && !new RegExp(`^(${options.op})$`).test(name)) continue;
    if (options.verbose) console.log(showCase(testCase));
    const { variants, complaints } = checkCase(testCase, backends, {
      dtype: options.dtype,
      nativeCompiled: options.full,
    });
    run += variants;
    if (complaints.length === 0) continue;
    failed++;
    shown.set(name, (shown.get(name) ?? 0) + 1);
    if (!options.op && shown.get(name)! > 2) continue;
    const rest = complaints.slice(3).map((complaint) => complaint.split(" ")[0]);
    const also = rest.length > 0 ? [`also ${[...new Set(rest)].join(" ")}`] : [];
    console.log([showCase(testCase), ...complaints.slice(0, 3), ...also].join("\n    "));
  }
  return [run, failed];
}

async function runDraws(): Promise<[number, number]> {
  const { draws, failures } = await runDifferential({
    families,
    count: Number(options.draws),
    seed: Number(options.seed),
    op: options.op,
    strict: options.strict,
    full: options.full,
    onFailure: console.log,
  });
  return [draws, failures.length];
}

const [run, failed] = await (options.draws ? runDraws() : runCases());
console.log(`${run} run, ${failed} failed (${families.join(" ")})`);
process.exitCode = failed > 0 || run === 0 ? 1 : 0;
