import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const CHILD = fileURLToPath(new URL("child.ts", import.meta.url));

/** Left alone, V8 grows it by 25 MB at a moment of its choosing, which would look like a leak. */
const YOUNG_HEAP = "--max-semi-space-size=2";

export const childArguments = (...args) => [
  "--conditions=tfn-source",
  "--expose-gc",
  YOUNG_HEAP,
  CHILD,
  ...args.map(String),
];

export const runChildWith = (flags, ...args) =>
  spawnSync(process.execPath, [...flags, ...childArguments(...args)], { encoding: "utf8" });

export const runChild = (...args) => runChildWith([], ...args);
