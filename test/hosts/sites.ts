/** Ways to make app/ into a site. Each returns the folder to serve. */
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { CASES, expectRight } from "./models.ts";
import { serveSite } from "./server.ts";

export const APP = join(import.meta.dirname, "app");

/** No bundler: the app beside a copy of tfn's web folder. `from` is the URL of the entry in it. */
export function withScriptTag(tfnFolder: string, site: string, from: string): string {
  cpSync(APP, site, { recursive: true });
  cpSync(join(tfnFolder, "dist/web"), join(site, "web"), { recursive: true });
  const source = readFileSync(join(APP, "check.js"), "utf8");
  writeFileSync(join(site, "check.js"), source.replace('"tfn"', JSON.stringify(from)));
  return site;
}

export async function withEsbuild(
  app: string,
  site: string,
  moreEntries = {},
  { splitting = true } = {},
): Promise<string> {
  await build({
    absWorkingDir: app,
    entryPoints: { page: "page.js", worker: "worker.js", ...moreEntries },
    bundle: true,
    minify: true,
    splitting,
    format: "esm",
    outdir: site,
  });
  cpSync(join(APP, "index.html"), join(site, "index.html"));
  return site;
}

/** Has app/page.js run its check in a new tab, `inPage` or `inWorker`. */
export async function visit(browser, site, entry: string, options = {}) {
  const page = await browser.newPage();
  try {
    const report = site.nextReport();
    const query = new URLSearchParams({ entry, options: JSON.stringify(options) });
    await page.goto(`${site.origin}/index.html?${query}`, { waitUntil: "commit" });
    return await report;
  } finally {
    await page.close();
  }
}

const MOST_KIB = 280;

/** Counts, at the server, all that a page and its workers fetch to load and run one model. */
export function testDownloadSize(browserOf: () => object, root: string): void {
  test.for([
    ["savedModel", true],
    ["graphModel", false],
  ])(
    `%s (isolated: %s) takes at most ${MOST_KIB} KiB gzipped`,
    async ([model, isolated], { annotate }) => {
      const cases = [CASES[model]];
      using site = await serveSite({ root, isolated, cases });
      expectRight(await visit(browserOf(), site, "inPage"), { name: "wasm" }, cases);
      const sizes = [...site.served].map(([path, bytes]) => [path, gzipSync(bytes).length]);
      const kib = sizes.reduce((sum, [, size]) => sum + size / 1024, 0);
      await annotate(`${kib.toFixed(1)} KiB in ${sizes.length} files`);
      expect(kib, sizes.join("\n")).toBeLessThanOrEqual(MOST_KIB);
      const emptyScripts = [...site.served].filter(
        ([path, bytes]) => path.endsWith(".js") && bytes.length === 0,
      );
      expect(emptyScripts.map(([path]) => path)).toEqual([]);
    },
  );
}
