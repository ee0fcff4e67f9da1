import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const TOOLCHAIN = join(ROOT, ".toolchain");

/** A failure that its message explains, so that no stack is printed. */
export class Failure extends Error {
  /** @param {string} message @param {number} [exitCode] */
  constructor(message, exitCode = 1) {
    super(message);
    this.exitCode = exitCode;
  }
}

/** The path of the first of these programs on PATH. @param {string[]} names */
export const findOnPath = (...names) =>
  names
    .flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((dir) => join(dir, name)))
    .find(existsSync);

/**
 * Runs what the user asked for. It has said why if it fails.
 * @param {string} command @param {string[]} args @param {import("node:child_process").SpawnSyncOptions} [options]
 */
export function run(command, args, options = {}) {
  const { error, status, signal } = spawnSync(command, args, {
    cwd: ROOT,
    stdio: "inherit",
    ...options,
  });
  if (error) throw new Failure(`Could not run ${command}: ${error.message}`);
  if (status !== 0)
    throw new Failure(signal ? `${command} was ended by ${signal}.` : "", status ?? 1);
}

/**
 * Runs a step of the set-up, which prints nothing unless it fails.
 * @param {string} command @param {string[]} args
 */
export function prepare(command, args) {
  const { error, status, stdout, stderr } = spawnSync(command, args, {
    cwd: ROOT,
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  if (status === 0) return;
  const output = error?.message ?? `${stdout}${stderr}`.trimEnd();
  throw new Failure(`${output}\n\nThis step failed: ${[command, ...args].join(" ")}`);
}

/** Progress goes to stderr, which leaves stdout to the command line. @param {string} message */
export const announce = (message) => console.error(`tfn: ${message}`);
