/** What a server sees: stalls of its event loop, waits behind other runs, and growing memory. */
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { figure, markdownTable, marked } from "../markdown.ts";
import { exportSizes, exportStandard } from "../setup.ts";
import { type Finding, SCENES, SCRATCH } from "./scenes.ts";

const BACKENDS = ["native", "wasm"];

/** In a fresh process, where nothing has been compiled yet. */
function cellOf(folder: string, name: string, backend: string, threads: number): string {
  const child = join(import.meta.dirname, "child.ts");
  try {
    const args = [...process.execArgv, child, name, backend, `${threads}`];
    const output = execFileSync(process.execPath, args, { cwd: folder, encoding: "utf8" });
    const { value, during }: Finding = JSON.parse(output);
    const text = marked(figure(value), value <= (SCENES[name].most ?? Infinity));
    return during ? `${text} (${during})` : text;
  } catch {
    process.exitCode = 1;
    return "fails";
  }
}

export function servingTable(folder: string, counts: readonly number[], wanted: RegExp): string {
  exportStandard(folder);
  exportSizes(folder);
  const rows = Object.entries(SCENES)
    .filter(([name]) => wanted.test(name))
    .map(([name, { most, isSlow }]) => {
      const cells = BACKENDS.map((backend) =>
        (isSlow ? counts.slice(-1) : counts).map((threads) => {
          mkdirSync(join(folder, SCRATCH), { recursive: true });
          const cell = cellOf(folder, name, backend, threads);
          rmSync(join(folder, SCRATCH), { recursive: true });
          return cell;
        }),
      );
      return [name, ...cells.map((each) => each.join(" / ")), `${most ?? ""}`];
    });
  return markdownTable([["Work", ...BACKENDS, "Target"], ...rows]);
}
