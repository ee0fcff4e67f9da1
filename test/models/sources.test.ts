import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { loadModel } from "tfn";
import { expect, onTestFinished, test, vi } from "vitest";
import { scratchFolder } from "../support/scratch.ts";
import { tarGzOf, tarOf, zipOf } from "./archives.ts";
import {
  copyOf,
  failure,
  filesIn,
  fixture,
  runOnce,
  serve,
  serveFiles,
  useBackend,
  valuesOf,
} from "./support.ts";

useBackend("wasm");

const DENSE = fixture("dense_exported");
const SHARDED = fixture("tfjs_fused", "model");
const loads = async (from, options) =>
  expect(await runOnce(from, [[3, 4]], options)).toEqual({ output_0: [[11.5]] });
const formatOf = async (from, options) => {
  using model = await loadModel(from, options);
  return model.format;
};

test("a folder, or the file in it, by any spelling of its path", async () => {
  const folder = copyOf(DENSE, "mon modèle #1 100%");
  const url = pathToFileURL(folder);
  const near = relative(process.cwd(), folder);
  for (const from of [
    folder,
    `${folder}/`,
    join(folder, "saved_model.pb"),
    url,
    url.href,
    near,
    `file://./${near}`,
    dirname(folder),
  ]) {
    await loads(from);
  }
  expect(await formatOf(SHARDED)).toBe("tfjs_graph");
});

test("the highest of numbered versions", async () => {
  const folder = scratchFolder();
  cpSync(fixture("twelve_outputs"), join(folder, "9"), { recursive: true });
  cpSync(DENSE, join(folder, "10"), { recursive: true });
  writeFileSync(join(folder, "labels.json"), "[]");
  await loads(folder);
});

test("a download cache, whose files are links into one store", async () => {
  const cache = scratchFolder();
  mkdirSync(join(cache, "blobs"));
  for (const [name, bytes] of Object.entries(filesIn(DENSE, "snapshot/"))) {
    writeFileSync(join(cache, "blobs", basename(name)), bytes);
    mkdirSync(dirname(join(cache, name)), { recursive: true });
    symlinkSync(join(cache, "blobs", basename(name)), join(cache, name));
  }
  await loads(join(cache, "snapshot"));
});

test("archives, with the model at any depth", async () => {
  const deep = `${"dossier à rallonge ".repeat(6)}/3/`;
  const litter = { "__MACOSX/._model": Buffer.from("x"), ".DS_Store": Buffer.from("x") };
  const archives = {
    "flat.zip": zipOf(filesIn(DENSE), 0),
    "deep.zip": zipOf({ ...filesIn(DENSE, deep), ...litter }),
    "windows.zip": zipOf(
      Object.fromEntries(
        Object.entries(filesIn(DENSE, "m/")).map(([name, bytes]) => [
          name.replaceAll("/", "\\"),
          bytes,
        ]),
      ),
    ),
    "flat.tar.gz": await tarGzOf(filesIn(DENSE, "./")),
    "deep.tar": await tarOf(filesIn(DENSE, deep)),
    "nested.tgz": await tarGzOf({ "model.zip": zipOf(filesIn(DENSE)) }),
  };
  const folder = scratchFolder();
  for (const [name, bytes] of Object.entries(archives)) {
    writeFileSync(join(folder, name), bytes);
    await loads(join(folder, name));
  }
});

test("bytes, which the caller may then reuse", async () => {
  const zip = zipOf(filesIn(DENSE));
  for (const from of [zip, zip.slice().buffer, new Blob([zip]), new File([zip], "upload")])
    await loads(from);
  expect(await formatOf(readFileSync(fixture("switch_and_merge", "model.pb")))).toBe("graph_def");

  const files = filesIn(DENSE);
  using model = await loadModel(files);
  for (const bytes of Object.values(files)) bytes.fill(0);
  expect(valuesOf(await model.run([[3, 4]]))).toEqual({ output_0: [[11.5]] });
});

test("picked files, with their folders or without", async () => {
  const picked = (folder) =>
    Object.entries(filesIn(folder, "picked/")).map(([path, bytes]) => [
      path,
      new File([bytes], basename(path)),
    ]);
  await loads(picked(DENSE).map(([, file]) => file));
  await loads(
    picked(DENSE).map(([webkitRelativePath, file]) => Object.assign(file, { webkitRelativePath })),
  );
  expect(await formatOf(picked(SHARDED).map(([, file]) => file))).toBe("tfjs_graph");
});

test("URLs of folders, files and archives", async () => {
  const zip = zipOf(filesIn(DENSE));
  const url = await serveFiles({
    ...filesIn(DENSE, "modèle 1.0/"),
    ...filesIn(SHARDED, "js/"),
    ...filesIn(fixture("vocabulary"), "words/"),
    "m.zip": zip,
    download: zip,
  });
  for (const path of [
    "modèle 1.0",
    "modèle 1.0/",
    "mod%C3%A8le%201.0/saved_model.pb",
    "m.zip",
    "download",
  ])
    await loads(`${url}/${path}`);
  await loads(`data:application/zip;base64,${Buffer.from(zip).toString("base64")}`);
  expect(await formatOf(new URL(`${url}/js`))).toBe("tfjs_graph");
  expect(await runOnce(`${url}/words`, ["hiver"])).toEqual({ id: [1], score: [-2] });
});

test("a server that answers every unknown path with its index page", async () => {
  const files = filesIn(SHARDED, "js/");
  const url = await serve((name, response) =>
    response.end(files[name] ?? "<!DOCTYPE html><html></html>"),
  );
  expect(await formatOf(`${url}/js/`)).toBe("tfjs_graph");
});

test("shards download together, through the caller's fetch, with the query and with progress", async () => {
  const files = filesIn(SHARDED);
  const waiting = [];
  // No shard is sent until all have been asked for.
  const url = await serve((name, response, { search }) => {
    const send = () => response.writeHead(search === "?key=1" ? 200 : 403).end(files[name]);
    if (name === "model.json") send();
    else if (waiting.push(send) === Object.keys(files).length - 1)
      for (const each of waiting) each();
  });
  const fetched = [];
  const reports = [];
  await formatOf(`${url}/model.json?key=1`, {
    fetch: (address, init) => fetched.push(address) && fetch(address, init),
    onProgress: (progress) => reports.push(progress),
  });
  const size = Object.values(files).reduce((sum, { length }) => sum + length, 0);
  expect(fetched).toHaveLength(Object.keys(files).length);
  expect(reports.at(-1)).toEqual({ loadedBytes: size, totalBytes: size });
  const loaded = reports.map(({ loadedBytes }) => loadedBytes);
  expect(loaded).toEqual(loaded.toSorted((a, b) => a - b));
});

test("a file of many chunks, from disk and from a server that gives its size, none or a smaller one", async () => {
  const values = Float32Array.from({ length: 2_500_000 }, (_, index) => index);
  const dtype = { type: "DT_FLOAT" };
  const weights = [{ name: "w", dtype: "float32", shape: [values.length] }];
  const model = {
    modelTopology: {
      node: [
        { name: "w", op: "Const", attr: { dtype } },
        { name: "y", op: "Identity", input: ["w"], attr: { T: dtype } },
      ],
    },
    weightsManifest: [{ paths: ["w.bin"], weights }],
  };
  const files = {
    "model.json": Buffer.from(JSON.stringify(model)),
    "w.bin": Buffer.from(values.buffer),
  };
  const folder = scratchFolder();
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(folder, name), bytes);
  files["model.zip"] = zipOf(files, 0);
  const url = await serve((name, response, { search }) => {
    const body = search === "?gzip" ? gzipSync(files[name], { level: 1 }) : files[name];
    if (search === "?gzip") response.setHeader("Content-Encoding", "gzip");
    if (search !== "?chunked") response.setHeader("Content-Length", body.length);
    response.writeHead(200).end(body);
  });
  const urls = ["", "?chunked", "?gzip"].flatMap((how) =>
    ["json", "zip"].map((kind) => `${url}/model.${kind}${how}`),
  );
  for (const from of [folder, ...urls]) {
    using loaded = await loadModel(from);
    using y = (await loaded.run()).y;
    expect(files["w.bin"].equals(y.bytesSync()), from).toBe(true);
  }
});

test("a checkpoint that arrives a few bytes at a time", async () => {
  const files = filesIn(DENSE);
  const trickle = async (url) => {
    const bytes = files[new URL(url).pathname.slice(1)];
    const chunks = Array.from({ length: Math.ceil(bytes.length / 7) }, (_, at) =>
      bytes.subarray(7 * at, 7 * at + 7),
    );
    return new Response(ReadableStream.from(chunks));
  };
  await loads("http://models.test/", { fetch: trickle });
});

/** A fetch that answers with streams of a few bytes at a time, which `enqueue` hands over. */
function fetchOfStreams(files, type, enqueue) {
  return async (url) => {
    let rest = files[new URL(url).pathname.slice(1)];
    const pull = (controller) => {
      if (rest.length === 0) return controller.close();
      controller.enqueue(enqueue(rest.subarray(0, 64)));
      rest = rest.subarray(64);
    };
    return new Response(new ReadableStream({ type, pull }, { highWaterMark: 0 }));
  };
}

test("a replaced global fetch may answer with its own stream of bytes", async () => {
  onTestFinished(() => vi.unstubAllGlobals());
  vi.stubGlobal(
    "fetch",
    fetchOfStreams(filesIn(DENSE), "bytes", (part) => new Uint8Array(part)),
  );
  await loads("http://models.test/");
});

test("a stream may reuse its Buffer", async () => {
  const fetch = (url) => {
    const reused = Buffer.alloc(64);
    const fill = (part) => reused.subarray(0, part.copy(reused));
    return fetchOfStreams(filesIn(DENSE), undefined, fill)(url);
  };
  await loads("http://models.test/", { fetch });
});

test("a manifest's word alone reserves no memory", async () => {
  const weightsManifest = Array.from({ length: 64 }, (_, index) => ({
    paths: [`${index}.bin`],
    weights: [{ name: `w${index}`, dtype: "float32", shape: [2 ** 26] }],
  }));
  const model = JSON.stringify({ modelTopology: { node: [] }, weightsManifest });
  const before = process.memoryUsage().arrayBuffers;
  let peak = before;
  const fetch = async (url) => {
    peak = Math.max(peak, process.memoryUsage().arrayBuffers);
    return new Response(String(url).endsWith(".json") ? model : "abcd");
  };
  await expect(loadModel("http://models.test/model.json", { fetch })).rejects.toEqual(
    failure("INVALID_FILE", /truncated/),
  );
  expect(peak - before).toBeLessThan(2 ** 26);
});

test("a signal ends a download that has stalled", async () => {
  const files = filesIn(DENSE);
  const stopper = new AbortController();
  const url = await serve((name, response) => {
    if (name.includes(".data-")) response.write("x", () => stopper.abort());
    else response.end(files[name]);
  });
  await expect(loadModel(url, { signal: stopper.signal })).rejects.toEqual(
    failure("CANCELLED", /Cancelled/),
  );
  await expect(loadModel(DENSE, { signal: stopper.signal })).rejects.toEqual(
    failure("CANCELLED", /Cancelled/),
  );
});
