/** What a page downloads of the built packages, counted at the server, to load and run a model. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import { afterAll, describe, expect, test } from "vitest";
import { CASES, expectRight } from "../hosts/models.ts";
import { serveSite } from "../hosts/server.ts";
import { APP, testDownloadSize, visit, withEsbuild, withScriptTag } from "../hosts/sites.ts";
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

test("a bundle in one file starts the modules that a split one loads lazily", async () => {
  const root = await withEsbuild(APP, join(scratch, "whole"), {}, { splitting: false });
  const cases = Object.values(CASES);
  using site = await serveSite({ root, cases });
  expectRight(await visit(browser, site, "inPage"), { name: "wasm" }, cases);
});

describe("an uncommon op", () => {
  const program = (from: string, before = "") => `import { init, raw, loadRareOps } from "${from}";
    await init();
    ${before}
    const report = (body) => fetch("/report", { method: "POST", body: JSON.stringify(body) });
    try {
      await report({ found: raw.StaticRegexFullMatch({ input: "aa", pattern: "a+" }).arraySync() });
    } catch ({ message }) {
      await report({ message });
    }`;

  async function run(root: string, text: string) {
    writeFileSync(join(root, "eager.js"), text);
    writeFileSync(join(root, "eager.html"), '<script type="module" src="eager.js"></script>');
    using site = await serveSite({ root, cases: [] });
    const [page, report] = [await browser.newPage(), site.nextReport()];
    await page.goto(`${site.origin}/eager.html`);
    return await report.finally(() => page.close());
  }

  test("is there at once for a bundle that calls ops", async () => {
    const stdin = { contents: program("tfn"), resolveDir: APP };
    const { outputFiles } = await build({ stdin, bundle: true, format: "esm", write: false });
    expect(await run(SITES.esbuild, outputFiles[0].text)).toEqual({ found: true });
  });

  test("needs loadRareOps in run.js, which says so", async () => {
    const [root, from] = [SITES["script tag"], "./web/run.js"];
    expect((await run(root, program(from))).message).toContain("loadRareOps");
    expect(await run(root, program(from, "await loadRareOps();"))).toEqual({ found: true });
  });

  test("loads with a model that has it", async () => {
    const cases = [CASES.classifier];
    using site = await serveSite({ root: SITES["script tag"], cases });
    expectRight(await visit(browser, site, "inPage"), { name: "wasm" }, cases);
  });
});

describe("an op that WebAssembly lacks", () => {
  const root = SITES.esbuild;

  /** Runs one output of a graph in which y is -x, and z is a summary of x. */
  async function run(output) {
    const float = { type: "DT_FLOAT" };
    const node = [
      { name: "x", op: "Placeholder", attr: { dtype: float } },
      { name: "y", op: "Neg", input: ["x"], attr: { T: float } },
      { name: "z", op: "TensorSummary", input: ["x"], attr: { T: float } },
    ];
    const [inputs, outputs] = ["x", output].map((name) => ({ [name]: { name: `${name}:0` } }));
    const model = { modelTopology: { node }, weightsManifest: [], signature: { inputs, outputs } };
    writeFileSync(join(root, "model.json"), JSON.stringify(model));
    const cases = [{ url: "/model.json", inputs: { x: [[2]] }, output }];
    using site = await serveSite({ root, cases });
    const report = await visit(browser, site, "inPage");
    const fetched = [...site.served.values()].some((bytes) => bytes.includes("TensorSummary|"));
    return { ...report, fetched };
  }

  test("a model that only holds it runs, with the whole registry", async () => {
    expect(await run("y")).toMatchObject({ outputs: [[-2]], fetched: true });
  });

  test("a model that needs it is refused by its name", async () => {
    const error = { code: "UNSUPPORTED", message: expect.stringContaining("TensorSummary") };
    expect(await run("z")).toMatchObject({ error });
  });
});
