import { readFileSync } from "node:fs";
import { chromium } from "playwright-core";
import * as tfn from "tfn";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { servePlayground } from "../../examples/playground/server.ts";
import { fixture } from "../models/support.ts";
import { chromiumPath, FAKE_CAMERA } from "./page.ts";

const MARKUP = "<img src=x onerror=alert(1)>";
const PATIENT = { timeout: 60_000 };

await tfn.init({ backend: "wasm", threads: 1 });
const server = await servePlayground(0);
const args = [...FAKE_CAMERA, "--enable-unsafe-webgpu"];
const browser = await chromium.launch({ executablePath: chromiumPath(), args });
afterAll(() => browser.close().finally(() => server.close()));

const file = (name, mimeType, bytes) => ({ name, mimeType, buffer: Buffer.from(bytes) });

/** A model that gives `compute` of its one input. */
async function modelOf(shape, compute, name = "x") {
  const call = (inputs) => ({ [name]: compute(inputs[name]) });
  const bytes = await tfn.modelToBytes({ inputs: { [name]: { shape } }, call }, "saved_model");
  return file(`${name}.zip`, "application/zip", bytes);
}

async function pictureOf(height, width, level) {
  using pixels = tfn.fill([height, width, 3], level, "uint8");
  return file("plain.png", "image/png", await tfn.encodePng(pixels));
}

async function open(options) {
  const page = await browser.newPage(options);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  onTestFinished(async () => {
    await page.close();
    expect(errors).toEqual([]);
  });
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  const card = (name) => page.getByRole("region", { name, exact: true });
  const shows = (name, text) => card(name).getByText(text).first().waitFor();
  const button = (name) => page.getByRole("button", { name, exact: true });
  await shows("Time per op", /Linear/);
  return {
    page,
    card,
    shows,
    button,
    press: (name) => button(name).click(),
    pick: (label, files) => page.getByLabel(label).setInputFiles(files),
    points: async () => Number((await card("Data").innerText()).match(/(\d+) points/)[1]),
  };
}

test("it runs models, shows their names as text, and trains", async () => {
  const { page, card, shows, press, pick } = await open();
  await pick("Choose an image", "test/fixtures/images/rgb.png");
  await card("Outputs").locator("canvas").waitFor();

  await pick("Choose a folder", fixture("dense_exported"));
  await card("Inputs").getByLabel("x", { exact: true }).fill("3, 4\n3 4");
  await press("Run");
  await shows("Outputs", "float32 [2, 1]");

  await pick("Choose files", await modelOf([2, 1], tfn.neg, MARKUP));
  await shows("Outputs", MARKUP);
  expect(await page.locator("img[src=x]").count()).toBe(0);

  await pick("Choose files", fixture("tflite_classifier", "model.tflite"));
  await shows("Model", /Labels \(3\)/);
  await shows("Outputs", /^green$/);
  expect(await card("Inputs").getByLabel("Pixel values").inputValue()).toBe("The model's own");

  await press("Train a network");
  await press("Squares");
  await press("Train");
  await shows("Loss", /^(9\d|100)%$/);
  await press("Open in the first tab");
  await shows("Outputs", "orange");
  expect(await page.locator(":focus").innerText()).toBe("Run a model");
});

test("it takes numbers as people write them, and marks outputs that are out of date", async () => {
  const { card, shows, press, pick } = await open();
  await pick("Choose files", await modelOf([null, 2, 2], (x) => tfn.sum(x)));
  for (const [text, wanted] of [
    [".5 +1 1e1 2.", "13.5"],
    ["[1, 2, 3, 4]", "10"],
    ["[[1. 2.]\n [3. 5.]]", "11"],
    ["array([[[1., 2.], [3., 6.]]], dtype=float32)", "12"],
    ["1 2 3 4 5", /has 5 numbers, but needs 4, or a multiple/],
    [" ", /it is empty/],
  ]) {
    await card("Inputs").getByLabel("x", { exact: true }).fill(text);
    await shows("Outputs", /Out of date/);
    await press("Run");
    await shows("Outputs", wanted);
    expect(await card("Outputs").innerText()).not.toContain("Out of date");
  }
});

test("a picture goes to the model that came with it or before it, and keeps its shape and its white", async () => {
  const { page, card, shows, button, pick } = await open();
  const model = await modelOf([1, null, null, 3], (x) => tfn.mul(x, 1));
  await pick("Choose files", [model, await pictureOf(200, 400, 255)]);
  await shows("Outputs", "[1, 200, 400, 3]");
  const corner = (canvas) => [...canvas.getContext("2d").getImageData(0, 0, 1, 1).data];
  expect(await card("Outputs").locator("canvas").evaluate(corner)).toEqual([255, 255, 255, 255]);
  await pick("Choose files", await pictureOf(30, 20, 0));
  await shows("Outputs", "[1, 30, 20, 3]");
  await shows("Model", "x.zip");

  await button("Choose an image").first().focus();
  await pick("Choose an image", await pictureOf(10, 40, 0));
  await shows("Outputs", "[1, 10, 40, 3]");
  expect(await page.locator(":focus").innerText()).toBe("Choose an image");
});

test("it runs on the camera's frames until it is stopped, on either backend", async () => {
  const { page, card, shows, press, pick } = await open();
  await pick("Choose files", await modelOf([1, 16, 16, 3], (x) => tfn.mean(x)));
  await shows("Outputs", "float32 []");
  await press("Webcam");
  const outputs = () => card("Outputs").innerText();
  for (const backend of ["WebAssembly", "WebGPU"]) {
    await page.getByLabel("Backend").selectOption(backend);
    if (backend === "WebGPU") await page.getByText("in software").waitFor();
    const seen = new Set();
    await expect
      .poll(async () => seen.add((await outputs()).match(/0\.\d+/)?.[0]).size, PATIENT)
      .toBeGreaterThan(3);
    expect(await page.getByRole("alert").count()).toBe(0);
  }
  await press("Stop");
  const isOn = () => page.locator("video").evaluate(({ srcObject }) => srcObject.active);
  await expect.poll(isOn, PATIENT).toBe(false);
});

test("a precision loads the model anew", async () => {
  const { page, card, shows, pick } = await open();
  using weights = tfn.fill([64, 64], 1 + 2 ** -12);
  await pick(
    "Choose files",
    await modelOf([1, 1], (x) => tfn.max(tfn.matMul(tfn.tile(x, [1, 64]), weights))),
  );
  await shows("Outputs", "64.01");
  await page.getByLabel("Precision").selectOption("float16");
  await expect.poll(() => card("Outputs").innerText(), PATIENT).toMatch(/\b64$/);
});

test("messages have no advice for code, and no raw bytes", async () => {
  const { page, pick } = await open();
  const cut = readFileSync("test/fixtures/keras/dense.keras").subarray(0, 100);
  const reading = await modelOf([1], () => tfn.raw.ReadFile({ filename: tfn.scalar("a.txt") }));
  for (const given of [
    file("cut.keras", "application/zip", cut),
    file("model.json", "application/json", [0x7b, 0, 1, 2, 0xff, 0xfe]),
    reading,
  ]) {
    await pick("Choose files", given);
    await page.getByRole("heading", { name: given.name }).waitFor();
    expect(await page.getByRole("alert").innerText()).toMatch(/^[^`\p{Cc}\uFFFD]{20,}$/u);
    expect(await page.getByRole("alert").innerText()).not.toMatch(/trust|\.npy|\\u00/);
  }
});

test.each([360, 390])("at %i px wide, nothing is cut off", async (width) => {
  const { page, card, shows, pick } = await open({ viewport: { width, height: 700 } });
  await pick(
    "Choose files",
    await modelOf([1, null, null, 3], (x) => tfn.mean(tfn.exp(x), [1, 2])),
  );
  await shows("Outputs", "float32 [1, 3]");
  await shows("Time per op", /Mean/);
  for (const label of ["Shape", "Pixel values"])
    expect((await card("Inputs").getByLabel(label).boundingBox()).width).toBeGreaterThan(130);
  const cutOff = await page.evaluate(() =>
    [...document.querySelectorAll("html, main *")]
      .filter((each) => each.checkVisibility() && each.scrollWidth > each.clientWidth + 1)
      .filter((each) => getComputedStyle(each).display !== "inline")
      .map((each) => each.outerHTML.slice(0, 80)),
  );
  expect(cutOff).toEqual([]);
});

test("keys and taps add points, scrolling does not, and Undo takes them back", async () => {
  const { page, press, points } = await open({
    viewport: { width: 390, height: 600 },
    hasTouch: true,
  });
  await press("Train a network");
  const [board, before] = [page.getByRole("application"), await points()];
  await board.press("ArrowLeft");
  await board.press("Enter");
  await board.tap();
  expect(await points()).toBe(before + 2);

  const { x, y, width, height } = await board.boundingBox();
  const scrolled = await page.evaluate(() => scrollY);
  const touch = await page.context().newCDPSession(page);
  for (const [step, type] of ["Start", "Move", "Move", "Move", "End"].entries()) {
    const touchPoints = type === "End" ? [] : [{ x: x + width / 2, y: y + height / 2 - 40 * step }];
    await touch.send("Input.dispatchTouchEvent", { type: `touch${type}`, touchPoints });
  }
  await expect.poll(() => page.evaluate(() => scrollY), PATIENT).toBeGreaterThan(scrolled);
  expect(await points()).toBe(before + 2);
  await press("Undo");
  await press("Undo");
  expect(await points()).toBe(before);
});
