/** Times a model, and charts where the time goes. */
import * as tfn from "tfn";
import { barChart, box, button, download, figure, h, milliseconds } from "../dom.ts";

const MOST_RUNS = 30;
const BUDGET_MS = 600;
const MOST_OPS_SHOWN = 12;
const KINDS = { kernel: "Kernel", host: "TypeScript" };

async function sortedTimes(run: () => Promise<void>): Promise<number[]> {
  const times: number[] = [];
  const deadline = performance.now() + BUDGET_MS;
  do {
    const startMs = performance.now();
    await run();
    times.push(performance.now() - startMs);
  } while (times.length < MOST_RUNS && performance.now() < deadline);
  return times.sort((a, b) => a - b);
}

function opChart({ ops, otherMs, totalMs }: tfn.Profile): HTMLElement {
  const rest = ops.slice(MOST_OPS_SHOWN);
  const restMs = rest.reduce((sum, op) => sum + op.totalMs, 0);
  const rows = [
    ...ops.slice(0, MOST_OPS_SHOWN).map(({ op, command, count, engine, totalMs: ms }) => ({
      label: `${op}${command && command !== op ? ` · ${command}` : ""}${count > 1 ? ` ×${count}` : ""}`,
      ms,
      className: engine,
    })),
    ...(rest.length > 0 ? [{ label: `${rest.length} more`, ms: restMs, className: "other" }] : []),
    { label: "Between ops", ms: otherMs, className: "other" },
  ];
  const longest = Math.max(...rows.map(({ ms }) => ms));
  return barChart(
    rows.map(({ ms, ...row }) => ({
      ...row,
      length: ms / longest,
      text: `${ms.toFixed(ms < 1 ? 3 : 1)} ms · ${Math.round((100 * ms) / totalMs)}%`,
    })),
  );
}

export async function timingViews(run: () => Promise<void>, firstMs: number): Promise<Node[]> {
  const times = await sortedTimes(run);
  const profile = await tfn.profile(run);
  const keys = Object.entries(KINDS).map(([kind, text]) =>
    h("span", { className: `key ${kind}` }, text),
  );
  return [
    box(
      "figures",
      figure(`median of ${times.length}`, milliseconds(times[times.length >> 1])),
      figure("first run", milliseconds(firstMs)),
      figure("profiled run", milliseconds(profile.totalMs)),
    ),
    opChart(profile),
    box(
      "row spread",
      box("row hint", ...keys),
      button("Save trace for Perfetto", () => download("trace.json", profile.toTrace())),
    ),
  ];
}
