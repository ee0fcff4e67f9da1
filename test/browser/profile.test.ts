import { expect, onTestFinished, test } from "vitest";
import { openPage } from "./page.ts";

test("a page without isolation profiles the kernels that a worker would run", async () => {
  const page = await openPage({ entry: new URL("profile-page.ts", import.meta.url) });
  onTestFinished(() => page.close());
  const { sums, ops } = await page.call("profileProduct");
  expect(sums).toEqual([256 ** 3, 256 ** 3, 256 ** 3]);
  expect(ops).toContainEqual(expect.objectContaining({ engine: "kernel", command: "Gemm" }));
});
