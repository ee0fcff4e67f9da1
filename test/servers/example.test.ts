import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as tfn from "tfn";
import { expect, onTestFinished, test } from "vitest";
import { loadClassifier } from "../../examples/server/classifier.ts";
import { serve } from "../../examples/server/server.ts";
import { Versions } from "../../examples/server/versions.ts";
import { fixture, useBackend } from "../models/support.ts";
import { scratchFolder } from "../support/scratch.ts";

useBackend("native");

async function startServer() {
  const folder = scratchFolder();
  const publish = (name) =>
    cpSync(fixture("convolutional"), join(folder, name), { recursive: true });
  publish("9");
  const versions = new Versions(folder, (path) => loadClassifier(path, { pixelRange: [0, 1] }));
  const server = await serve(versions, 0);
  onTestFinished(() => void server.close());
  using image = tfn.fill([12, 10, 3], 200, "uint8");
  const png = await tfn.encodePng(image);
  const { address, port } = server.address();
  async function post(body = png) {
    const response = await fetch(`http://${address}:${port}/classify`, { method: "POST", body });
    return { status: response.status, ...(await response.json()) };
  }
  return {
    folder,
    address,
    publish,
    stats: async () => (await fetch(`http://${address}:${port}/stats`)).json(),
    versions,
    post,
    [Symbol.dispose]: () => versions.dispose(),
  };
}

test("it swaps in a new version under load, and no request is lost", async () => {
  using server = await startServer();
  expect(server.address).toBe("127.0.0.1");
  const first = await server.post();
  expect(first).toMatchObject({ status: 200, version: "9", classes: { length: 3 } });
  async function client() {
    for (let sent = 0; sent < 20_000; sent++) {
      const { status, version, classes } = await server.post();
      expect({ status, classes }).toEqual({ status: 200, classes: first.classes });
      if (version === "10") return version;
    }
  }
  const clients = Promise.all([1, 2, 3, 4].map(client));
  server.publish("10");
  await server.versions.refresh();
  expect(await clients).toEqual(["10", "10", "10", "10"]);
});

test("a broken version, a bad image and a huge body do not stop it", async () => {
  using server = await startServer();
  mkdirSync(join(server.folder, "11"));
  writeFileSync(join(server.folder, "11/saved_model.pb"), "half a file");
  await expect(server.versions.refresh()).rejects.toThrow(/saved_model.pb/);
  expect(await server.post("not an image")).toMatchObject({ status: 400 });
  expect(await server.post(new Uint8Array(9 << 20))).toMatchObject({ status: 413 });
  expect(await server.post()).toMatchObject({ status: 200, version: "9" });
  // One run warmed the model.
  expect(await server.stats()).toMatchObject({ version: "9", succeeded: 2, queueDepth: 0 });
});
