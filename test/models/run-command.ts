import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";

const MAIN = fileURLToPath(new URL("../../packages/tfn/src/cli/main.ts", import.meta.url));

export const tfn = (args, env = {}) =>
  new Promise((resolve) => {
    execFile(
      process.execPath,
      ["--conditions=tfn-source", MAIN, ...args],
      { env: { ...process.env, ...env } },
      (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
  });
