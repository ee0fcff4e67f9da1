// Everything here runs in a network namespace, even what should refuse to listen.
import { expect, test } from "vitest";
import { CLI, NODE, pathTo, start } from "../support/command-line.ts";
import { scratchFolder } from "../support/scratch.ts";
import { ISOLATED } from "./loopback.ts";

test("a worker does not start without consent", async () => {
  const { status, stderr } = await start([...ISOLATED, ...NODE, CLI, "worker"]).ended;
  expect(stderr).toMatch(/every network interface.*--listen-on-all-interfaces/);
  expect(status).toBe(1);
});

test("workers hold tensors, run models and train, and training outlives one", async () => {
  const scenario = pathTo("test/servers/cluster-scenario.ts");
  const { status, stdout, stderr } = await start([...ISOLATED, ...NODE, scenario, scratchFolder()])
    .ended;
  expect(status, stdout + stderr).toBe(0);
  expect(stdout).toMatch(/done\n$/);
});
