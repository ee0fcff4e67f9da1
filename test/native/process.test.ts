import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { NODES } from "../support/nodes.ts";
import { scratchFolder } from "../support/scratch.ts";
import { writeTinySavedModel } from "./tiny-saved-model.ts";

function run(node, args, env = {}) {
  const { status, stdout, stderr } = spawnSync(
    node,
    [join(import.meta.dirname, "scenarios.js"), ...args],
    {
      encoding: "utf8",
      timeout: 120_000,
      env: { ...process.env, ...env },
    },
  );
  return { status, stderr, result: stdout && JSON.parse(stdout) };
}

const silently = (result) => ({ status: 0, stderr: "", result });

test.each(NODES)("%s loads a model, reports an error and prints nothing", (node) => {
  const folder = scratchFolder();
  writeTinySavedModel(folder);
  expect(run(node, ["smoke", folder])).toEqual(silently([9, "INVALID_ARGUMENT", "[1.5 2]"]));
});

test.each(
  NODES.flatMap((node) => [
    ["exitMidRun", node, "exiting"],
    ["exitWithBusyWorker", node, "exiting"],
    ["cancelledRun", node, "CANCELLED"],
    ["workers", node, [0, 1, 4, 9, 16, 25, 36, 49]],
    ["neverDispose", node, true],
  ]),
)("%s in %s", (scenario, node, result) => {
  expect(run(node, [scenario])).toEqual(silently(result));
});

test.each([
  ["absent.so", /cannot start: .*absent\.so does not exist/],
  [import.meta.filename, /cannot start: .*process\.test\.ts/],
])("TFN_LIBTENSORFLOW=%s says why it is no use", (library, pattern) => {
  const { status, stderr } = run(process.execPath, ["square", "1"], { TFN_LIBTENSORFLOW: library });
  expect([status, stderr]).toEqual([1, expect.stringMatching(pattern)]);
});
