import { afterAll, expect, test } from "vitest";
import { openPage } from "../browser/page.ts";
import { FILES } from "./files.ts";
import { filesOf } from "./fixtures.ts";

const page = await openPage({ entry: new URL("browser-page.ts", import.meta.url), minify: true });
afterAll(page.close);

test.each(["keras", "h5", "model.json"])("a model in %s runs in Chromium", async (extension) => {
  expect(await page.call("run", filesOf(`dense.${extension}`), [[3, 4]])).toEqual([[11.5]]);
});

test("a page loads the weights of a compressed file, which needs libhdf5", async () => {
  const stored = new Float32Array(FILES["layouts/tfjs/weights.bin"].slice(-8).buffer);
  expect(await page.call("biasFrom", FILES["layouts/latest_gzip.h5"])).toEqual([...stored]);
});
