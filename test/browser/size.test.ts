/** What a page downloads of the built packages, counted at the server, to load and run a model. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, describe } from "vitest";
import { APP, testDownloadSize, withEsbuild, withScriptTag } from "../hosts/sites.ts";
import { chromiumPath } from "./page.ts";

const scratch = mkdtempSync(join(tmpdir(), "tfn-size-"));
const tfn = join(import.meta.dirname, "../../packages/tfn");
const SITES = {
  esbuild: await withEsbuild(APP, join(scratch, "esbuild")),
  "script tag": withScriptTag(tfn, join(scratch, "script"), "./web/run.js"),
};
const browser = await chromium.launch({ executablePath: chromiumPath() });
afterAll(() => browser.close().finally(() => rmSync(scratch, { recursive: true })));

describe.each(Object.keys(SITES))("%s", (name) => testDownloadSize(() => browser, SITES[name]));
