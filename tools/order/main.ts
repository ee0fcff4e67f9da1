/** Part of `npm run lint`: holds the packages and their folders to one order. */
import { globSync, readFileSync } from "node:fs";
import { faultsIn } from "./check.ts";

const faults = globSync("packages/*/src/**/*.ts").flatMap((path) =>
  faultsIn(path, readFileSync(path, "utf8")),
);
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
