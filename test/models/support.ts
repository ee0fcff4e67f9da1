import { once } from "node:events";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join, relative } from "node:path";
import { init, loadModel } from "tfn";
import { afterEach, beforeEach, describe, expect, onTestFinished } from "vitest";
import { valuesOf } from "../api/backends.ts";
import { scratchFolder } from "../support/scratch.ts";
import { liveCounts } from "./case.ts";
import { FIXTURES } from "./find-cases.ts";

export { failure, valuesOf } from "../api/backends.ts";

export const fixture = (name, model = "saved_model") => join(FIXTURES, name, model);

/** Starts a backend for the tests that follow. One that leaves anything allocated fails. */
export function useBackend(backend) {
  let before;
  beforeEach(async () => {
    await init({ backend, threads: 1 });
    before = liveCounts();
  });
  afterEach(() => expect(liveCounts()).toEqual(before));
}

export function onBothBackends(declare) {
  describe.each(["native", "wasm"])("%s", (backend) => {
    useBackend(backend);
    declare(backend);
  });
}

export function copyOf(path, name = "model") {
  const copy = join(scratchFolder(), name);
  cpSync(path, copy, { recursive: true });
  return copy;
}

/** `change` gives the file's new contents, or alters the bytes in place. */
export function editFile(path, change) {
  const bytes = readFileSync(path);
  writeFileSync(path, change(bytes) ?? bytes);
}

/** Swaps a name for another of the same length, which leaves a protocol buffer well formed. */
export const renameIn = (path, from, to) =>
  editFile(path, (bytes) => Buffer.from(bytes.toString("latin1").replaceAll(from, to), "latin1"));

export function filesIn(folder, prefix = "") {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(
    paths.map((path) => [prefix + relative(folder, path), readFileSync(path)]),
  );
}

/** Serves `respond` on the loopback interface until the test ends, and gives the URL. */
export async function serve(respond) {
  const server = createServer((request, response) => {
    const url = new URL(request.url, "http://localhost");
    respond(decodeURIComponent(url.pathname.slice(1)), response, url);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export const serveFiles = (files) =>
  serve((name, response) => response.writeHead(files[name] ? 200 : 404).end(files[name]));

export async function runOnce(from, inputs, options) {
  using model = await loadModel(from, options);
  return valuesOf(await model.run(inputs));
}
