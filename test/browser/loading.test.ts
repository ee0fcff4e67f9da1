/** Models and data as a page fetches them. */
import { join } from "node:path";
import * as tfn from "tfn";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { fixture } from "../models/support.ts";
import { scratchFolder } from "../support/scratch.ts";
import { openPage } from "./page.ts";

await tfn.init();
const { page, call, close } = await openPage({
  entry: new URL("loading-page.ts", import.meta.url),
  folders: { dense: fixture("dense_exported") },
});
afterAll(close);

test("a load that succeeds aborts nothing, and its progress never goes back", async () => {
  const { aborted, shares } = await call("watch", "/dense/");
  expect(new Set(aborted)).toEqual(new Set([false]));
  expect(shares).toEqual(shares.toSorted((a, b) => a - b));
  expect(shares.at(-1)).toBe(1);
});

test("a cached model loads offline, follows the server, and can be forgotten", async () => {
  const folder = scratchFolder();
  let version = 0;
  async function publish(factor) {
    const call = ({ x }) => ({ y: tfn.mul(tfn.sum(x), factor) });
    await tfn.saveModel({ inputs: { x: { shape: [1, 2] } }, call }, join(folder, "model.json"));
    version = factor;
  }
  await page.route("**/site/*", (route) => {
    const path = join(folder, route.request().url().split("/").at(-1));
    return version ? route.fulfill({ path, headers: { etag: `"${version}"` } }) : route.abort();
  });
  onTestFinished(() => page.unrouteAll());
  const run = () => call("run", "/site/model.json", { cache: true });

  for (const factor of [1, 2]) {
    await publish(factor);
    expect(await run()).toBe(7 * factor);
    version = 0;
    expect([await run(), await call("copies")]).toEqual([7 * factor, 1]);
  }
  await call("forgetCachedModel", "/site/model.json");
  await expect(run()).rejects.toThrow(/model\.json/);
  expect(await call("copies")).toBe(0);
});

test("a page trains from a CSV file", async () => {
  const text = "\uFEFFx;y\r\n0;1\r\n0,5;2\r\n1;3\r\n\r\n-0,5;0\r\n";
  expect(await call("fitCsv", text)).toBeLessThan(1e-6);
});
