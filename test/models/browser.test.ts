/** The same cases in Chromium, each loaded from a URL as it was exported. */
import { dirname, relative, sep } from "node:path";
import { afterAll, expect, test } from "vitest";
import { openPage } from "../browser/page.ts";
import { zipOf } from "./archives.ts";
import { CASE_FOLDERS, findCases, modelPathOf, PACKAGES } from "./find-cases.ts";
import { filesIn, fixture } from "./support.ts";

const roots = [...CASE_FOLDERS, PACKAGES];
const page = await openPage({
  entry: new URL("browser-page.ts", import.meta.url),
  isolated: true,
  folders: Object.fromEntries(roots.map((root, index) => [`root${index}`, root])),
});
afterAll(page.close);
await page.call("start");

function urlOf(path) {
  const index = roots.findIndex((root) => !relative(root, path).startsWith(".."));
  return `/root${index}/${relative(roots[index], path).split(sep).map(encodeURIComponent).join("/")}`;
}

for (const found of findCases()) {
  test(found.name, async () => {
    const url = urlOf(modelPathOf(found));
    expect(await page.call("run", found.spec, urlOf(found.folder), url)).toEqual([]);
  });
}

test("a picked folder, and a picked archive", async () => {
  const folder = fixture("dense_exported");
  await page.page.setContent("<input type=file webkitdirectory>");
  await page.page.setInputFiles("input", dirname(folder));
  expect(await page.call("runPicked", [[3, 4]])).toEqual([[11.5]]);
  await page.page.setContent("<input type=file>");
  await page.page.setInputFiles("input", {
    name: "m.zip",
    mimeType: "application/zip",
    buffer: Buffer.from(zipOf(filesIn(folder))),
  });
  expect(await page.call("runPicked", [[3, 4]])).toEqual([[11.5]]);
});
