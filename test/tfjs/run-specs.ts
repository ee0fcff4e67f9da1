/**
 * Runs TF.js's own specs on the backend that TFN_BACKEND names, and prints the outcome as JSON.
 * An argument is a regular expression that picks specs by name.
 */
import { createRequire } from "node:module";
import { backend } from "@tfn/core";
import { setBackend } from "@tfn/tfjs";
import { bundleSpecs } from "./bundle-specs.ts";

const require = createRequire(import.meta.url);
const print = console.log;
console.log = console.warn = console.error = () => {};

const isOnGpu = process.env.TFN_BACKEND === "webgpu";
if (isOnGpu) await setBackend("webgpu");

const core = require("jasmine-core");
const jasmine = core.boot(core).getEnv();
const { setTestEnvs, define } = require(await bundleSpecs());
setTestEnvs([{ name: "on-tfn", backendName: "tfn", flags: {}, isDataSync: !isOnGpu }]);
define();
// The specs ask for whole stacks, which makes their thousands of expected errors slow.
Error.stackTraceLimit = 4;

const MARK = " on-tfn {}";
const wanted = new RegExp(process.argv[2] ?? "");
const outcome = { passed: 0, failures: {} as Record<string, string> };
jasmine.configure({
  random: false,
  specFilter: (spec) => spec.getFullName().includes(MARK) && wanted.test(spec.getFullName()),
});
jasmine.addReporter({
  specDone({ fullName, status, failedExpectations }) {
    if (status === "passed") outcome.passed++;
    if (status === "failed")
      outcome.failures[fullName.replaceAll(MARK, "")] = failedExpectations[0].message.slice(0, 300);
  },
});
await jasmine.execute();
print(JSON.stringify({ ...outcome, backend: backend().name }));
