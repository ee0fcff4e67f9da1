import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const CHILD = fileURLToPath(new URL("child.ts", import.meta.url));

export const runChild = (...args) =>
  spawnSync(
    process.execPath,
    ["--conditions=tfn-source", "--expose-gc", CHILD, ...args.map(String)],
    {
      encoding: "utf8",
    },
  );
