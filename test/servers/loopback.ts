import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { CLI, NODE } from "../support/command-line.ts";

/** Starts a command in a network of its own, and ends all that it started when it ends. */
export const ISOLATED = [
  "unshare",
  ...(process.getuid?.() === 0 ? [] : ["--map-root-user"]),
  ...["--net", "--pid", "--fork", "--kill-child"],
];

/** Refuses to go on unless loopback is the only interface, and brings it up. */
export function enterLoopback() {
  const interfaces = readFileSync("/proc/net/dev", "utf8").match(/[\w.-]+(?=:)/g);
  if (interfaces?.join() !== "lo") throw new Error(`This is not a private network: ${interfaces}.`);
  execFileSync("ip", ["link", "set", "lo", "up"]);
}

export async function startWorker() {
  const flags = ["--listen-on-all-interfaces", "--port=0", "--threads=1"];
  const child = spawn(NODE[0], [...NODE.slice(1), CLI, "worker", ...flags], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const [line] = await once(child.stdout, "data");
  child.stdout.destroy();
  child.unref();
  return {
    address: `127.0.0.1:${/port (\d+)/.exec(line)?.[1]}`,
    kill() {
      child.ref();
      child.kill("SIGKILL");
      return once(child, "exit");
    },
  };
}
