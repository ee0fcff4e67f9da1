import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { sweptOps } from "../../tools/sweep/ops.ts";
import { routesOf, SWEPT_BACKENDS, showTotals, sweep } from "../../tools/sweep/sweep.ts";
import { IS_LONG } from "./scenario.ts";

// Each of these once killed or hung the process. `tools/sweep/main.ts --save` adds to them.
const CRASHED = readFileSync(new URL("crashed.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

test.each(SWEPT_BACKENDS)("%s survives wrong calls, by every route", async (backend) => {
  const ops = sweptOps().filter((_, index) => IS_LONG || index % 16 === 0);
  const crashes = [];
  const totals = await sweep(
    {
      backend,
      tasks: [...CRASHED, ...ops],
      seed: Number(process.env.TFN_SEED ?? 1),
      callsPerOp: IS_LONG ? 200 : 30,
      compiledRoutes: routesOf(backend),
      compiledCallsPerOp: IS_LONG ? 2 : 0,
    },
    (crash) => crashes.push(JSON.stringify(crash)),
  );
  if (IS_LONG) console.log(`${backend}: ${showTotals(totals)}`);
  expect(crashes).toEqual([]);
  // Calls that are all refused at the door would prove nothing.
  for (const { calls, worked } of [totals.eager, totals["tfjs-eager"]])
    expect(worked).toBeGreaterThan(calls / 10);
  expect(totals.file.worked).toBeGreaterThan(0);
});
