/** Runs the webcam guide's page, on the browser's test pattern. */
import { readFileSync } from "node:fs";
import * as tfn from "tfn";
import { expect, onTestFinished, test } from "vitest";
import { openPage } from "../browser/page.ts";
import { pathTo } from "../support/command-line.ts";

const [, html] = readFileSync(pathTo("docs/webcam.md"), "utf8").match(/```html\n(.*?)```/s);

await tfn.init();
// A model is known by its contents, whatever its file is called.
const model = await tfn.modelToBytes(
  {
    inputs: { x: { shape: [1, 256, 256, 3] } },
    call: ({ x }) => ({ mask: tfn.cast(tfn.greater(tfn.max(x, -1, true), 0.2), "float32") }),
  },
  "saved_model",
);

test.each([false, true])("the mask is drawn over the picture (WebGPU: %s)", async (webgpu) => {
  const { page, close } = await openPage({
    entry: new URL("../browser/loading-page.ts", import.meta.url),
    folders: { web: pathTo("packages/tfn/dist/web") },
    webgpu,
  });
  onTestFinished(close);
  const errors = [];
  page.on("pageerror", ({ message }) => errors.push(message));
  await page.route("**/guide", (route) => route.fulfill({ contentType: "text/html", body: html }));
  await page.route("**/models/*", (route) => route.fulfill({ body: Buffer.from(model) }));
  await page.goto(new URL("guide", page.url()).href);
  // The pattern's ground is green, with no red.
  const red = (canvas) => canvas.getContext("2d").getImageData(630, 470, 1, 1).data[0];
  await expect
    .poll(async () => errors[0] ?? (await page.locator("canvas").evaluate(red)), {
      timeout: 60_000,
    })
    .toBeCloseTo(153, -1);
});
