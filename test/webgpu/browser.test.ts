/** A sample of the cases in Chromium, whose adapter is SwiftShader. TFN_GPU_SAMPLE=1 takes them all. */
import { relative } from "node:path";
import { afterAll, expect, test } from "vitest";
import { openPage } from "../browser/page.ts";
import { answersOf } from "../conformance/answers.ts";
import { loadFamilies, startBackends } from "../conformance/suite.ts";
import { FIXTURES, findCases, modelPathOf } from "../models/find-cases.ts";

const ONE_IN = Number(process.env.TFN_GPU_SAMPLE ?? 8);
const isSampled = (_, index) => index % ONE_IN === 0;

const backends = await startBackends();
const page = await openPage({
  entry: new URL("browser-page.ts", import.meta.url),
  webgpu: true,
  folders: { models: FIXTURES },
});
afterAll(page.close);

test("a page downloads the backend only once it asks for it", async () => {
  const hasShaders = async () => {
    const scripts = page.requests.filter((path) => path.endsWith(".js"));
    const read = (paths) => Promise.all(paths.map(async (path) => (await fetch(path)).text()));
    return (await page.page.evaluate(read, scripts)).some((text) => text.includes("@compute"));
  };
  await page.call("start", "auto");
  expect(await hasShaders()).toBe(false);
  expect(await page.call("start", "webgpu")).toMatchObject({ name: "webgpu", isSoftware: true });
  expect(await hasShaders()).toBe(true);
});

for (const { name, cases } of await loadFamilies()) {
  if (/^host|^codecs/.test(name)) continue;
  test(name, async () => {
    await page.call("start", "webgpu");
    const sample = [...cases.entries()]
      .filter(isSampled)
      .filter(([, { knownGap }]) => !knownGap)
      .map(([index, each]) => {
        const answers = answersOf(each, backends);
        return [
          index,
          answers.filter(({ dtype }, at) => dtype === "float32" || at === index % answers.length),
        ];
      });
    expect(await page.call("checkCases", name, sample)).toEqual([]);
  });
}

const models = findCases().filter(({ folder }) => folder.startsWith(FIXTURES));

test.each(models.filter(isSampled))("$name", async (found) => {
  await page.call("start", "webgpu");
  const [folder, url] = [found.folder, modelPathOf(found)].map(
    (path) => `/models/${relative(FIXTURES, path)}`,
  );
  expect(await page.call("runModel", found.spec, folder, url)).toEqual([]);
});
