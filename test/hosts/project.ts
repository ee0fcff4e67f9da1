/** Projects outside the checkout, and the programs that run them. */
import { execFile } from "node:child_process";
import { cpSync, globSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { serveSite } from "./server.ts";
import { APP } from "./sites.ts";

export const ROOT = join(import.meta.dirname, "../..");
export const TOOLS = join(import.meta.dirname, "tools");

export const NODE_VERSIONS = [20, 24, 26];
export const nodePrefix = (version: number) =>
  join(ROOT, ".toolchain", version === 24 ? "env" : `node-${version}`);
export const node = (version: number) => join(nodePrefix(version), "bin/node");

export const tool = (name: string) => join(TOOLS, "node_modules/.bin", name);
/** A program that comes in a platform package, since its own package's install script never ran. */
export const binary = (pattern: string) => globSync(join(TOOLS, "node_modules", pattern)).sort()[0];

export const tarballs = () => globSync(join(ROOT, "dist/*.tgz")).sort();
export const NPM_INSTALL = ["install", "--ignore-scripts", "--no-audit", "--no-fund"];

/** Nothing of the checkout's own settings reaches a user's program. */
const USER_ENV = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(TFN_|VITEST|NODE_(ENV|PATH|OPTIONS))/.test(name),
    ),
  ),
  DENO_NO_UPDATE_CHECK: "1",
  DO_NOT_TRACK: "1",
};

/** Resolves to what the program printed, unless it fails. */
export async function run(cwd: string, command: string, ...args: string[]) {
  const PATH = `${dirname(command)}:${process.env.PATH}`.replace(/^\.:/, "");
  const options = { cwd, env: { ...USER_ENV, PATH }, maxBuffer: 2 ** 26 };
  return promisify(execFile)(command, args, options).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
}

/** An empty project with a copy of app/. */
export function newProject(folder: string): string {
  mkdirSync(folder, { recursive: true });
  cpSync(APP, folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), '{ "private": true, "type": "module" }');
  return folder;
}

/** Runs app/main.js, or a bundle of it. The command must end by itself. */
export async function reportOf(cwd: string, [command, ...args]: string[], options = {}) {
  using site = await serveSite();
  const { stdout } = await run(cwd, command, ...args, site.origin, JSON.stringify(options));
  return JSON.parse(stdout);
}
