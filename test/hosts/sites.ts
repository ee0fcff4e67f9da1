/** Ways to make app/ into a site. Each returns the folder to serve. */
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

export const APP = join(import.meta.dirname, "app");

/** No bundler: the app beside a copy of tfn's web folder. `from` is the URL of the entry in it. */
export function withScriptTag(tfnFolder: string, site: string, from: string): string {
  cpSync(APP, site, { recursive: true });
  cpSync(join(tfnFolder, "dist/web"), join(site, "web"), { recursive: true });
  const source = readFileSync(join(APP, "check.js"), "utf8");
  writeFileSync(join(site, "check.js"), source.replace('"tfn"', JSON.stringify(from)));
  return site;
}

export async function withEsbuild(app: string, site: string, moreEntries = {}): Promise<string> {
  await build({
    absWorkingDir: app,
    entryPoints: { page: "page.js", worker: "worker.js", ...moreEntries },
    bundle: true,
    minify: true,
    splitting: true,
    format: "esm",
    outdir: site,
  });
  cpSync(join(APP, "index.html"), join(site, "index.html"));
  return site;
}

/** Calls `inPage` or `inWorker` of app/page.js in a new tab. It takes Playwright's or Puppeteer's browser. */
export async function visit(browser, origin: string, entry: string, options = {}) {
  const page = await browser.newPage();
  try {
    await page.goto(`${origin}/index.html`);
    return JSON.parse(
      await page.evaluate(`${entry}(${JSON.stringify(options)}).then(JSON.stringify)`),
    );
  } finally {
    await page.close();
  }
}
