import { setBackend } from "@tfn/core/internal";
import { createWebgpuBackend } from "@tfn/webgpu";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { answersOf } from "../conformance/answers.ts";
import { drawCase } from "../conformance/draw.ts";
import { loadFamilies, showCase, startBackends } from "../conformance/suite.ts";
import { dtypesOf } from "../conformance/variant.ts";
import { checkOnGpu } from "./conformance.ts";

const DRAWS = Number(process.env.TFN_GPU_DRAWS ?? 10);
const SEED = Number(process.env.TFN_SEED ?? 1);

const backends = await startBackends();
setBackend(await createWebgpuBackend(backends.wasm));

async function failuresOf(cases, isDrawn) {
  const failures = [];
  // WebAssembly runs beside the GPU, which so shares its gaps.
  for (const testCase of cases.filter(({ knownGap }) => !knownGap)) {
    const complaints = await checkOnGpu(testCase, answersOf(testCase, backends, isDrawn));
    if (complaints.length > 0) failures.push(showCase(testCase), ...complaints);
  }
  return failures;
}

for (const { name, cases, generators } of await loadFamilies()) {
  describe(name, () => {
    test("cases", async () => expect(await failuresOf(cases, false)).toEqual([]));

    test.runIf(generators.length > 0 && !/^host|^codecs/.test(name))("draws", async () => {
      const choices = await fc.sample(fc.noBias(fc.gen()), {
        seed: SEED,
        numRuns: DRAWS * generators.length,
      });
      const drawn = choices.map((generate, at) =>
        drawCase(generators[at % generators.length], generate, (each) =>
          dtypesOf(each, backends.wasm),
        ),
      );
      expect(await failuresOf(drawn, true)).toEqual([]);
    });
  });
}
