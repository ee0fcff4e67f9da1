/** The whole case list again, on the hosts and binaries that the first run does not meet. */
import type { BackendInfo } from "@tfn/core";
import { createWasmBackend } from "@tfn/wasm";
import { afterAll, describe, expect, test } from "vitest";
import { answersOf } from "../conformance/answers.ts";
import { type Answer, checkAgainst } from "../conformance/check.ts";
import { loadFamilies, startBackends } from "../conformance/suite.ts";
import { openPage } from "./page.ts";

const { native, wasm } = await startBackends();
const plain = await createWasmBackend({ simd: "simd", threads: 1 });
const page = await openPage({
  entry: new URL("conformance-page.ts", import.meta.url),
  isolated: true,
});
afterAll(page.close);
const info = await page.call<BackendInfo>("start", { threads: 2 });

test("an isolated page starts threads", () => {
  expect(info).toMatchObject({ name: "wasm", threads: 2, simd: "relaxed" });
});

for (const { name, cases } of await loadFamilies()) {
  if (cases.length === 0) continue;
  describe(name, () => {
    let answers: Answer[][] | undefined;
    const answersOfLibtensorflow = () => {
      answers ??= cases.map((testCase) => answersOf(testCase, { native, wasm }));
      return answers;
    };

    test("in Chromium", async () => {
      expect(await page.call("checkFamily", name, answersOfLibtensorflow())).toEqual([]);
    });

    test("with plain SIMD", () => {
      expect(checkAgainst(cases, answersOfLibtensorflow(), plain)).toEqual([]);
      answers = undefined;
    });
  });
}
