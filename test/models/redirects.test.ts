/** Where a model's other files are sought when its main file has been redirected. */
import { loadModel } from "tfn";
import { expect, test } from "vitest";
import { failure, filesIn, fixture, serve, useBackend } from "./support.ts";

useBackend("wasm");

const GRAPH = fixture("tfjs_fused", "model");

/** Serves `files`, redirects the names in `moves`, and notes each request. */
async function site(files, moves = {}) {
  const requests = [];
  const url = await serve((name, response, { search }) => {
    requests.push({ name, search, key: response.req.headers["x-key"] });
    if (moves[name]) response.writeHead(302, { Location: moves[name] }).end();
    else response.writeHead(files[name] ? 200 : 404).end(files[name]);
  });
  return { url, requests };
}

const withKey = (url, init) => fetch(url, { ...init, headers: { "X-Key": "secret" } });
const shardsIn = ({ requests }) => requests.filter(({ name }) => name.endsWith(".bin"));

async function formatOf(url) {
  using model = await loadModel(url, { fetch: withKey });
  return model.format;
}

test("on the same origin they follow it, with the query and the caller's fetch", async () => {
  const stale = Object.keys(filesIn(GRAPH, "latest/")).map((name) => [name, "stale"]);
  const server = await site(
    { ...filesIn(GRAPH, "v2/"), ...Object.fromEntries(stale) },
    { "latest/model.json": "/v2/model.json" },
  );
  expect(await formatOf(`${server.url}/latest/model.json?token=1`)).toBe("tfjs_graph");
  expect(shardsIn(server)[0]).toMatchObject({ search: "?token=1", key: "secret" });
});

test("another origin gets neither the query nor the caller's fetch", async () => {
  const other = await site(filesIn(GRAPH, "v2/"));
  const server = await site({}, { "model.json": `${other.url}/v2/model.json` });
  expect(await formatOf(`${server.url}/model.json?token=1`)).toBe("tfjs_graph");
  const seen = new Set(shardsIn(other).map(({ search, key }) => `${search}${key}`));
  expect(seen).toEqual(new Set(["undefined"]));
});

test.each(["", "?signature=1"])("they may have stayed behind (%j)", async (query) => {
  const other = await site({ blob: filesIn(GRAPH)["model.json"] });
  const server = await site(filesIn(GRAPH), { "model.json": `${other.url}/blob${query}` });
  expect(await formatOf(`${server.url}/model.json`)).toBe("tfjs_graph");
  expect(shardsIn(other).length > 0).toBe(query === "");
});

test("a SavedModel's folder may have moved", async () => {
  const server = await site(filesIn(fixture("vocabulary"), "a/b/"), {
    "old/saved_model.pb": "/a/b/saved_model.pb",
  });
  expect(await formatOf(`${server.url}/old`)).toBe("saved_model");
});

test("a file that is in neither place is missing", async () => {
  const files = { "v2/model.json": filesIn(GRAPH)["model.json"] };
  const server = await site(files, { "model.json": "/v2/model.json" });
  await expect(loadModel(`${server.url}/model.json`)).rejects.toEqual(
    failure("NOT_FOUND", /\.bin: the model needs this file/),
  );
});
