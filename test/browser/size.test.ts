/** What a page downloads of the built packages, counted at the server, to load and run a model. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";
import { afterAll, describe, expect, test } from "vitest";
import { CASES, expectRight } from "../hosts/models.ts";
import { serveSite } from "../hosts/server.ts";
import { APP, visit, withEsbuild, withScriptTag } from "../hosts/sites.ts";
import { chromiumPath } from "./page.ts";

const MOST_KIB = 280;

const scratch = mkdtempSync(join(tmpdir(), "tfn-size-"));
const tfn = join(import.meta.dirname, "../../packages/tfn");
const SITES = {
  esbuild: await withEsbuild(APP, join(scratch, "esbuild")),
  "script tag": withScriptTag(tfn, join(scratch, "script"), "./web/run.js"),
};
const browser = await chromium.launch({ executablePath: chromiumPath() });
afterAll(() => browser.close().finally(() => rmSync(scratch, { recursive: true })));

describe.each(Object.keys(SITES))("%s", (siteName) => {
  test.each([
    ["savedModel", true],
    ["graphModel", false],
  ])(`%s (isolated: %s) takes at most ${MOST_KIB} KiB gzipped`, async (model, isolated) => {
    const cases = [CASES[model]];
    using site = await serveSite({ root: SITES[siteName], isolated, cases });
    expectRight(await visit(browser, site.origin, "inPage"), { name: "wasm" }, cases);
    const sizes = [...site.served].map(([path, bytes]) => [path, gzipSync(bytes).length]);
    const kib = sizes.reduce((sum, [, size]) => sum + size / 1024, 0);
    expect(kib, sizes.join("\n")).toBeLessThanOrEqual(MOST_KIB);
  });
});
