import { expect, test } from "vitest";
import { openPage } from "../browser/page.ts";

test.each([false, true])("runs in a page (isolated: %s)", async (isolated) => {
  const entry = new URL("browser-page.ts", import.meta.url);
  const { call, close } = await openPage({ entry, isolated, minify: true });
  expect(await call("run").finally(close)).toEqual({
    backend: "tfn",
    predicted: [[10, 0]],
    found: [[1]],
    hasLearned: true,
    pixels: [[[9, 8, 7]]],
  });
});
