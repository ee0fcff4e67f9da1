/** An epoch of each example in examples/from-files, from its files, beside Keras with tf.data. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { installPython } from "../../bootstrap/python.js";
import { figure, markdownTable, marked } from "../markdown.ts";
import { exportOnce } from "../setup.ts";

const FILES: Readonly<Record<string, readonly string[]>> = {
  table: ["files/penguins.csv"],
  transfer: ["files/photos", "files/base.keras"],
  vae: ["files/small"],
  gpt: ["files/lines.txt"],
};
const TWINS = join(import.meta.dirname, "../python/from_files.py");
const CHILD = join(import.meta.dirname, "child.ts");
const SAVED = "files/saved";
const MOST_DISTANCE = 1e-3;

export function filesTable(folder: string, counts: readonly number[], wanted: RegExp): string {
  exportOnce(folder, "export_files.py", "files/base.keras");
  const python = installPython(folder);
  /** Held to its cores, so that the threads which read and decode count too. */
  function run(threads: number, ...command: string[]): string {
    const settings = { TF_NUM_INTRAOP_THREADS: `${threads}`, OMP_NUM_THREADS: `${threads}` };
    const env = {
      ...process.env,
      ...settings,
      PYTHONDONTWRITEBYTECODE: "1",
      TF_CPP_MIN_LOG_LEVEL: "3",
    };
    const printed = execFileSync("taskset", ["-c", `0-${threads - 1}`, ...command], {
      cwd: folder,
      env,
      encoding: "utf8",
      stdio: "pipe",
    });
    return printed.trim().split("\n").at(-1) as string;
  }
  function epochs(name: string, side: string, threads: number): number[] {
    const program =
      side === "keras" ? [python, TWINS] : [process.execPath, CHILD, side, `${threads}`, SAVED];
    const { seconds, losses } = JSON.parse(run(threads, ...program, name, ...FILES[name]));
    console.error(
      `${name}, ${side}, ${threads}: ${seconds.map(figure).join(", ")} s, losses ${losses.map(figure).join(", ")}`,
    );
    if (side === "keras" || threads !== counts.at(-1)) return seconds;
    const distance = Number(run(threads, python, TWINS, `${SAVED}.keras`, `${SAVED}.json`));
    console.error(`Keras opens it, and its predictions are within ${distance.toPrecision(2)}.`);
    if (!(distance < MOST_DISTANCE)) process.exitCode = 1;
    return seconds;
  }
  const logRatios = [0, 1].map(() => counts.map(() => 0));
  const names = Object.keys(FILES).filter((name) => wanted.test(name));
  const rows = names.flatMap((name) => {
    const [native, keras] = ["native", "keras"].map((side) =>
      counts.map((threads) => epochs(name, side, threads)),
    );
    const wasm = epochs(name, "wasm", counts[counts.length - 1]);
    return ["first", "again"].map((label, epoch) => {
      const ratios = counts.map((_, at) => keras[at][epoch] / native[at][epoch]);
      for (const [at, ratio] of ratios.entries())
        logRatios[epoch][at] += Math.log(ratio) / names.length;
      const times = [native, keras].map((side) =>
        side.map((each) => figure(each[epoch])).join(" / "),
      );
      return [
        `${name}, ${label}`,
        ...times,
        ratios.map((ratio) => marked(figure(ratio), ratio >= 1)).join(" / "),
        figure(wasm[epoch]),
      ];
    });
  });
  const means = ["first", "again"].map((label, epoch) => [
    `Geometric mean, ${label}`,
    "",
    "",
    logRatios[epoch]
      .map(Math.exp)
      .map((ratio) => marked(figure(ratio), ratio >= 2))
      .join(" / "),
    "",
  ]);
  return markdownTable([
    ["Epoch", "tfn-native", "Keras", "Ratio", `tfn-wasm, ${counts.at(-1)} threads`],
    ...rows,
    ...means,
  ]);
}
