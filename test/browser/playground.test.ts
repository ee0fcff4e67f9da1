import { readFileSync } from "node:fs";
import { chromium } from "playwright-core";
import * as tfn from "tfn";
import { expect, onTestFinished, test } from "vitest";
import { servePlayground } from "../../examples/playground/server.ts";
import { fixture } from "../models/support.ts";
import { chromiumPath } from "./page.ts";

const MARKUP = "<img src=x onerror=alert(1)>";

async function modelWithMarkup() {
  await tfn.init({ backend: "wasm", threads: 1 });
  const call = (inputs) => ({ [MARKUP]: tfn.neg(inputs[MARKUP]) });
  const bytes = await tfn.modelToBytes(
    { inputs: { [MARKUP]: { shape: [2, 1] } }, call },
    "saved_model",
  );
  return { name: `${MARKUP}.zip`, mimeType: "application/zip", buffer: Buffer.from(bytes) };
}

test("the playground runs models, shows their names as text, and trains", async () => {
  const server = await servePlayground(0);
  onTestFinished(() => void server.close());
  const browser = await chromium.launch({ executablePath: chromiumPath() });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  const card = (name) => page.getByRole("region", { name, exact: true });
  const shows = (name, text) => card(name).getByText(text).first().waitFor();
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const pick = (label, files) => page.getByLabel(label).setInputFiles(files);

  await shows("Time per op", /Linear/);
  await pick("Choose an image", "test/fixtures/images/rgb.png");
  await card("Outputs").locator("canvas").waitFor();

  await pick("Choose a folder", fixture("dense_exported"));
  await card("Inputs").getByLabel("x", { exact: true }).fill("[[3, 4]]");
  await press("Run");
  await shows("Outputs", "[[11.5]]");
  await card("Inputs").getByLabel("x", { exact: true }).fill("3, 4\n3 4");
  await press("Run");
  await shows("Outputs", "float32 [2, 1]");

  await pick("Choose files", await modelWithMarkup());
  await shows("Outputs", MARKUP);
  expect(await page.locator("img[src=x]").count()).toBe(0);

  await pick("Choose files", fixture("tflite_classifier", "model.tflite"));
  await shows("Model", /Labels \(3\)/);
  await shows("Outputs", /^green$/);
  expect(await card("Inputs").getByLabel("Pixel values").inputValue()).toBe("The model's own");

  const buffer = readFileSync("test/fixtures/keras/dense.keras").subarray(0, 100);
  await pick("Choose files", { name: "cut.keras", mimeType: "application/zip", buffer });
  expect(await page.getByRole("alert").textContent()).toContain("cut.keras");

  await press("Train a network");
  await press("Squares");
  await press("Train");
  await shows("Loss", /^(9\d|100)%$/);
  await press("Open in the first tab");
  await shows("Outputs", "orange");
  expect(errors).toEqual([]);
});
