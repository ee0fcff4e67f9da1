/** Runs programs, and above all tfn's command line, from source. */
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";

export const pathTo = (relative: string) =>
  fileURLToPath(new URL(`../../${relative}`, import.meta.url));
export const CLI = pathTo("packages/tfn/src/cli/main.ts");
export const NODE = [process.execPath, "--conditions=tfn-source"];

export function start([program, ...args]: string[], env = {}) {
  let child;
  const ended = new Promise((resolve) => {
    child = execFile(program, args, { env: { ...process.env, ...env } }, (error, stdout, stderr) =>
      resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
  return { child, ended };
}

export const runCli = (args: string[], env = {}) => start([...NODE, CLI, ...args], env).ended;
