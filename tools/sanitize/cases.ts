// Runs each conformance case through the addon: eagerly on libtensorflow, and on our kernels.
import { readFileSync } from "node:fs";
import { createNativeBackend } from "@tfn/native";
import { createWasmBackend } from "@tfn/wasm";
import { preloadKernels } from "../../test/conformance/check.ts";
import { execute } from "../../test/conformance/execute.ts";
import {
  checkNativeEngines,
  familyNames,
  loadFamilies,
  showCase,
} from "../../test/conformance/suite.ts";
import { dtypesOf, variantOf } from "../../test/conformance/variant.ts";

const prefixes = process.argv.slice(2);
const names = familyNames().filter(
  (name) => prefixes.length === 0 || prefixes.some((prefix) => name.startsWith(prefix)),
);
await preloadKernels();
const native = createNativeBackend({ threads: 2, engine: "libtensorflow" });
if (!readFileSync("/proc/self/maps", "utf8").includes(`${process.env.TFN_OTHER_ADDON}`)) {
  throw new Error("The sanitized addon is not the one that was loaded.");
}
const wasm = await createWasmBackend({ threads: 1 });

for (const { name, cases } of await loadFamilies(names)) {
  let count = 0;
  for (const testCase of cases) {
    for (const dtype of dtypesOf(testCase, wasm)) {
      const variant = variantOf(testCase, dtype);
      const [difference] = checkNativeEngines(variant, execute(variant, native, "eager"));
      count++;
      if (!difference || testCase.knownGap || testCase.nativeGap) continue;
      console.log(`${showCase(testCase)}\n    ${dtype} ${difference}`);
      process.exitCode = 1;
    }
  }
  console.log(`${name}: ${count} cases`);
}
