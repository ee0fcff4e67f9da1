/** The installed package in Chromium and Firefox, through each bundler. */
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, inject, test } from "vitest";
import { chromiumPath } from "../browser/page.ts";
import { launchFirefox } from "./firefox.ts";
import { expectRight } from "./models.ts";
import { binary, run, tool } from "./project.ts";
import { serveSite } from "./server.ts";
import { APP, testDownloadSize, visit, withEsbuild, withScriptTag } from "./sites.ts";

const project = inject("project");
const installed = join(project, "node_modules/tfn");
const site = (name) => join(inject("scratch"), "sites", name);

const BROWSERS = {
  chromium: () => chromium.launch({ executablePath: chromiumPath() }),
  firefox: () => launchFirefox(inject("scratch")),
};

function writePage(folder, script) {
  const html = readFileSync(join(APP, "index.html"), "utf8");
  writeFileSync(join(folder, "index.html"), html.replace(/type=.*page\.js"/, script));
}

beforeAll(async () => {
  await run(project, tool("vite"), "build", "--outDir", site("vite"));

  const webpack = ["./page.js", "--mode=production", "--output-path", site("webpack")];
  const { stdout } = await run(project, tool("webpack"), ...webpack);
  expect(stdout).not.toMatch(/Critical dependency|Module not found/);
  writePage(site("webpack"), 'src="./main.js"');

  await withEsbuild(project, site("esbuild"));
  const worker = {
    "browser-worker": "@tfn/wasm/browser-worker",
    "image-worker": "@tfn/media/image-worker",
  };
  await withEsbuild(project, site("esbuild and worker"), worker);

  cpSync(APP, site("one file"), { recursive: true });
  const oneFile = ["page.js", "--bundle", "--minify", `--outfile=${site("one file")}/page.js`];
  await run(project, binary("@esbuild/*/bin/esbuild"), ...oneFile);
  writePage(site("one file"), 'src="./page.js"');

  withScriptTag(installed, site("script tag"), "./web/tfn.js");
});

describe.each(Object.keys(BROWSERS))("%s", (name) => {
  let browser;
  beforeAll(async () => {
    browser = await BROWSERS[name]();
  });
  afterAll(() => browser?.close());

  async function reportOf(siteName, siteOptions, entry = "inPage", options = { threads: 2 }) {
    using server = await serveSite({ root: site(siteName), ...siteOptions });
    return await visit(browser, server, entry, options);
  }

  function expectWorkers(report, isolated) {
    expectRight(report, { name: "wasm", threads: isolated ? 2 : 1 });
    expect(report).toMatchObject({ usedWorker: true, decodedInWorker: true });
  }

  describe.each([false, true])("isolated: %s", (isolated) => {
    for (const siteName of ["vite", "webpack", "esbuild and worker", "script tag"]) {
      test.each(["inPage", "inWorker"])(`${siteName}, %s, under a strict policy`, async (entry) => {
        expectWorkers(await reportOf(siteName, { isolated, strictPolicy: true }, entry), isolated);
      });
    }

    test("esbuild alone", async () => {
      expectWorkers(await reportOf("esbuild", { isolated }), isolated);
    });

    test("esbuild alone, under a strict policy, runs on the page's thread", async () => {
      const report = await reportOf("esbuild", { isolated, strictPolicy: true });
      expectRight(report, { name: "wasm", threads: 1 });
      expect(report.usedWorker).toBe(false);
    });
  });

  describe.each(["vite", "webpack"])("%s", (each) => testDownloadSize(() => browser, site(each)));

  test("esbuild's default output, one classic script", async () => {
    expectWorkers(await reportOf("one file", {}), false);
  });

  test("a script tag that imports from another origin", async () => {
    using other = await serveSite({ root: site("script tag") });
    withScriptTag(installed, site("far"), `${other.origin}/web/run.js`);
    expectWorkers(await reportOf("far", { isolated: true }), true);
  });

  test("wasmUrl names the folder", async () => {
    const options = { wasmUrl: "/web/" };
    cpSync(join(installed, "dist/web"), join(site("one file"), "web"), { recursive: true });
    using server = await serveSite({ root: site("one file") });
    expectWorkers(await visit(browser, server, "inPage", options), false);
    expect([...server.served.keys()]).toContainEqual(expect.stringMatching(/^\/web\/.*\.wasm$/));
  });

  test.each([
    ["a 404", [404, "text/plain", ""], /answered 404/],
    ["HTML", [200, "text/html", "\n<!doctype html>"], /HTML page/],
    ["mislabelled HTML", [200, "application/octet-stream", "<html>"], /HTML page/],
  ])("a .wasm URL that gives %s says so", async (_, wasmAnswer, reason) => {
    for (const [siteName, options] of [["vite"], ["script tag"], ["esbuild", { wasmUrl: "/x" }]]) {
      const { error } = await reportOf(siteName, { wasmAnswer }, "inPage", options);
      expect(error.code).toBe("BACKEND_UNAVAILABLE");
      expect(error.message).toMatch(reason);
      expect(error.message).toMatch(/^http.*\.wasm: .*wasmUrl/);
    }
  });
});
