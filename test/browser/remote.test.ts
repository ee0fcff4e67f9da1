/** Without cross-origin isolation, a model's work goes to one worker with a memory of its own. */
import { afterAll, expect, test } from "vitest";
import { FIXTURES } from "../models/find-cases.ts";
import { openPage } from "./page.ts";

const entry = new URL("remote-page.ts", import.meta.url);
const page = await openPage({ entry, isolated: false, folders: { fixtures: FIXTURES } });
afterAll(page.close);

const ZERO = expect.closeTo(0, 5);

test("a warm run calls no kernel on the page's thread", async () => {
  expect(await page.call("warmRun")).toEqual({ here: 0, there: 1, difference: ZERO });
});

test("runs may overlap, be cancelled and outlive their model, and nothing is left", async () => {
  expect(await page.call("overlappingRuns")).toEqual({
    code: "CANCELLED",
    differences: Array(4).fill(ZERO),
    tensors: 0,
    blocks: 0,
  });
});
