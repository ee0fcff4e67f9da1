// Calls every op that has no outside effects, wrongly. docs/safety.md has the options.
import { appendFileSync, readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import type { SweepCall } from "./call.ts";
import { sweptOps } from "./ops.ts";
import { routesOf, showTotals, sweep } from "./sweep.ts";

const { values: options } = parseArgs({
  options: {
    backend: { type: "string", default: "native" },
    op: { type: "string", default: ".*" },
    seed: { type: "string", default: "1" },
    calls: { type: "string", default: "200" },
    compiled: { type: "string", default: "4" },
    routes: { type: "string" },
    save: { type: "string" },
    replay: { type: "string" },
  },
});

function show({ op, inputs, attrs }: SweepCall): string {
  const shown = inputs.map((list) =>
    list
      .map(({ handle, dtype, shape, values }) => {
        const text = JSON.stringify(values).replaceAll('"', "").slice(1, -1).slice(0, 40);
        return `${handle ? `${handle}:` : ""}${dtype}[${shape}]=${text}`;
      })
      .join(" + "),
  );
  return `${op}(${shown.join("; ")}) ${JSON.stringify(attrs).replaceAll('"', "")}`;
}

const { backend, replay, save } = options;
const isWanted = (op: string): boolean => new RegExp(`^(${options.op})$`).test(op);
const tasks = replay
  ? readFileSync(replay, "utf8")
      .trim()
      .split("\n")
      .map((line): SweepCall => JSON.parse(line))
      .filter(({ op }) => isWanted(op))
  : sweptOps().filter(isWanted);

let crashes = 0;
const totals = await sweep(
  {
    backend,
    tasks,
    seed: Number(options.seed),
    callsPerOp: Number(options.calls),
    compiledRoutes: options.routes?.split(",").filter(Boolean) ?? routesOf(backend),
    compiledCallsPerOp: Number(options.compiled),
  },
  ({ route, call, cause }) => {
    crashes++;
    console.log(`${show(call)}\n    ${route}: ${cause}`);
    if (save) appendFileSync(save, `${JSON.stringify(call)}\n`);
  },
);
console.log(
  `${backend}: ${crashes} crashes in ${tasks.length} tasks. Calls: ${showTotals(totals)}`,
);
process.exitCode = crashes > 0 ? 1 : 0;
