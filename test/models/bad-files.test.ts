import { mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { loadModel, TfnError } from "tfn";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../support/scratch.ts";
import { tarGzOf, zipOf } from "./archives.ts";
import {
  copyOf,
  editFile,
  failure,
  filesIn,
  fixture,
  renameIn,
  serve,
  serveFiles,
  useBackend,
} from "./support.ts";

const DENSE = fixture("dense_exported");
const SHARDED = fixture("tfjs_fused", "model");
const INDEX = "variables/variables.index";
const DATA = "variables/variables.data-00000-of-00001";
const LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";
const HTML = "\n<!DOCTYPE html>\n<html><body>Sign in</body></html>";

const refuses = (from, code, pattern, options) =>
  expect(loadModel(from, options)).rejects.toEqual(failure(code, pattern));
const remove = (path) => rmSync(path);
const cutTo = (length) => (path) => editFile(path, (bytes) => bytes.subarray(0, length));
const replaceWith = (text) => (path) => writeFileSync(path, text);
const corrupt = (end) => (path) => editFile(path, (bytes) => void bytes.fill(0x55, 0, end));
const graphOf = (text) => ({ "graph.pbtxt": Buffer.from(text) });

describe.each([
  ["wasm", "importer"],
  ["native", "auto"],
  ["native", "libtensorflow"],
])("%s, %s", (backend, loader) => {
  useBackend(backend);

  test.each([
    ["saved_model.pb", cutTo(5000), "INVALID_FILE", /saved_model\.pb: .*truncated/],
    ["saved_model.pb", cutTo(0), "INVALID_FILE", /saved_model\.pb: the file is empty/],
    [
      "saved_model.pb",
      replaceWith(LFS_POINTER),
      "INVALID_FILE",
      /saved_model\.pb: .*Git LFS.*git lfs pull/,
    ],
    [INDEX, remove, "NOT_FOUND", /variables\.index: .*missing/],
    [INDEX, cutTo(100), "INVALID_FILE", /variables\.index: .*truncated/],
    [INDEX, corrupt(9), "INVALID_FILE", /variables\.index: .*checksum/],
    [DATA, remove, "NOT_FOUND", /00001: .*missing/],
    [DATA, replaceWith(LFS_POINTER), "INVALID_FILE", /00001: .*Git LFS/],
    [DATA, corrupt(24), "INVALID_FILE", /checksum/i],
  ])("a SavedModel with a bad %s (%#)", async (name, damage, code, pattern) => {
    const folder = copyOf(DENSE);
    damage(join(folder, name));
    await refuses(folder, code, pattern, { loader });
  });

  test("a link that leaves the folder is followed only on trust", async () => {
    const folder = copyOf(DENSE);
    const outside = join(dirname(folder), "outside");
    renameSync(join(folder, DATA), outside);
    symlinkSync(outside, join(folder, DATA));
    await refuses(folder, "PERMISSION_DENIED", /outside the model's folder/, { loader });
    (await loadModel(folder, { loader, trust: true })).dispose();
  });

  test("an asset cannot be outside the folder", async () => {
    const folder = copyOf(fixture("vocabulary"));
    renameIn(join(folder, "saved_model.pb"), "mots cl", "../../x");
    await refuses(folder, "PERMISSION_DENIED", /"\.\.\/\.\.\/x.*outside its folder/, { loader });
  });
});

describe("any backend", () => {
  useBackend("wasm");

  test("nothing there", async () => {
    const folder = scratchFolder();
    await refuses(join(folder, "absent"), "NOT_FOUND", /absent: there is no such model/);
    await refuses(
      join(folder, "no", "model.json"),
      "NOT_FOUND",
      /model\.json: there is no such file/,
    );
    writeFileSync(join(folder, "notes.txt"), "hello");
    await refuses(folder, "NOT_FOUND", /no model here.*"notes\.txt"/);
    await refuses(join(folder, "notes.txt"), "INVALID_FILE", /notes\.txt: this is not a model/);
    for (const name of ["a", "b"]) mkdirSync(join(folder, name));
    await refuses(folder, "NOT_FOUND", /Name the model that you mean: "a\/", "b\/"/);
    await refuses("", "NOT_FOUND", /no such model/);
    await refuses("gs://bucket/model", "INVALID_ARGUMENT", /only file:, http: and https:/);
    for (const from of [undefined, 7, [], {}])
      await refuses(from, "INVALID_ARGUMENT", /takes a path/);
  });

  test("other frameworks' files", async () => {
    const bytes = (text) => Buffer.from(text, "latin1");
    await refuses(
      { "m.onnx": bytes("\x08\x08\x12\x07pytorch") },
      "UNSUPPORTED",
      /m\.onnx: this is an ONNX file/,
    );
    await refuses({ "m.pth": bytes("\x80\x02\x8a\n") }, "UNSUPPORTED", /m\.pth: this is a PyTorch/);
    await refuses(
      { "m.pt": zipOf({ "m/data.pkl": bytes("\x80\x02") }) },
      "UNSUPPORTED",
      /m\.pt.*PyTorch/,
    );
    await refuses(
      { "config.json": bytes('{"layers": 3}') },
      "INVALID_FILE",
      /not a TF\.js model\.json/,
    );
  });

  test("truncated and missing shards", async () => {
    const data = filesIn(DENSE);
    await refuses(
      { ...data, [DATA]: data[DATA].subarray(0, 2) },
      "INVALID_FILE",
      /00001: the file is truncated/,
    );
    const { "shard 1.bin": shard, ...others } = filesIn(SHARDED);
    await refuses(others, "NOT_FOUND", /shard 1\.bin: .*missing/);
    await refuses(
      { ...others, "shard 1.bin": shard.subarray(9) },
      "INVALID_FILE",
      /shard 1\.bin: .*truncated/,
    );
  });

  test.each([
    "../secret.bin",
    "/secret.bin",
    "http://models.test/secret.bin",
    "a/../../secret.bin",
  ])("a shard at %s", async (path) => {
    const folder = copyOf(SHARDED);
    renameIn(join(folder, "model.json"), "shard 0.bin", path);
    await refuses(folder, "PERMISSION_DENIED", /outside its folder/);
  });

  test("a bad vocabulary names its line", async () => {
    const files = {
      ...filesIn(fixture("vocabulary")),
      "assets/mots clés.txt": Buffer.from("a\t1\nb\tmany\n"),
    };
    await refuses(files, "INVALID_FILE", /clés\.txt: line 2 has "many"/);
  });

  test("servers that fail", async () => {
    const url = await serveFiles({
      ...filesIn(SHARDED),
      "shard 1.bin": HTML,
      "page/model.json": HTML,
    });
    await refuses(
      `${url}/page/model.json`,
      "INVALID_FILE",
      /page\/model\.json: this is an HTML page/,
    );
    await refuses(`${url}/model.json`, "INVALID_FILE", /shard%201\.bin: this is an HTML page/);
    await refuses(`${url}/absent`, "NOT_FOUND", /absent: there is no such model/);
    const broken = await serve((name, response) => {
      if (name !== "cut.pb") response.writeHead(503).end();
      else response.writeHead(200, { "Content-Length": 99 }).write("\n", () => response.destroy());
    });
    await refuses(`${broken}/model.json`, "IO", /model\.json: the server answered 503/);
    await refuses(`${broken}/folder/`, "IO", /answered 503/);
    await refuses(`${broken}/cut.pb`, "IO", /cut\.pb: could not be read/);
  });

  test("bad archives", async () => {
    const zip = Buffer.from(zipOf(filesIn(DENSE), 0));
    await refuses({ "m.zip": zip.subarray(0, 999) }, "INVALID_FILE", /m\.zip: .*truncated/);
    zip[zip.indexOf("serving_default")] ^= 1;
    await refuses({ "m.zip": zip }, "INVALID_FILE", /m\.zip: saved_model\.pb fails its checksum/);
    const tarball = await tarGzOf(filesIn(DENSE));
    await refuses({ "m.tgz": tarball.subarray(0, 999) }, "INVALID_FILE", /m\.tgz: .*truncated/);
    await refuses({ "m.gz": gzipSync("no tar") }, "INVALID_FILE", /m\.gz: /);
    await refuses(
      await tarGzOf({ "../up.pb": Buffer.from("x") }),
      "PERMISSION_DENIED",
      /outside its folder/,
    );
    await expect(loadModel(zipOf({ "../up.pb": Buffer.from("x") }))).rejects.toBeInstanceOf(
      TfnError,
    );
  });

  test("an archive that would unpack to too much", async () => {
    const zip = Buffer.from(zipOf({ "model.pb": Buffer.alloc(999) }));
    const UNPACKED_SIZE_OFFSET = 24;
    zip.writeUInt32LE(2 ** 31, zip.indexOf("PK\x01\x02") + UNPACKED_SIZE_OFFSET);
    await refuses(zip, "RESOURCE_EXHAUSTED", /more than the limit/);
  });

  test("graphs past the limits", async () => {
    const x = 'node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }';
    const calling = (count, calls) => {
      const functions = Array.from({ length: count }, (_, index) => {
        const op = index + 1 < count ? `f${index + 1}` : "Neg";
        const nodes = calls.map(
          ([name, input]) => `node_def { name: "${name}" op: "${op}" input: "${input}" }`,
        );
        const args =
          'input_arg { name: "x" type: DT_FLOAT } output_arg { name: "y" type: DT_FLOAT }';
        return `function { signature { name: "f${index}" ${args} } ${nodes.join(" ")} ret { key: "y" value: "b:y:0" } }`;
      });
      return graphOf(
        `${x} node { name: "y" op: "f0" input: "x" } library { ${functions.join(" ")} }`,
      );
    };
    await refuses(calling(99, [["b", "x"]]), "RESOURCE_EXHAUSTED", /nested past the limit/);
    await refuses(
      calling(40, [
        ["a", "x"],
        ["b", "a:y:0"],
      ]),
      "RESOURCE_EXHAUSTED",
      /limit of 2000000 nodes/,
    );
    const huge =
      'attr { key: "value" value { tensor { dtype: DT_FLOAT tensor_shape { dim { size: 9999999999 } } } } }';
    await refuses(
      graphOf(`node { name: "c" op: "Const" ${huge} } node { name: "y" op: "Neg" input: "c" }`),
      "RESOURCE_EXHAUSTED",
      /2 GiB/,
    );
    const cycle = 'node { name: "a" op: "Neg" input: "a" } node { name: "y" op: "Neg" input: "a" }';
    await refuses(graphOf(cycle), "INVALID_FILE", /"a" depends on itself/);
  });

  test("a graph far deeper than the call stack, with odd names, loads", async () => {
    const nodes = Array.from(
      { length: 20_000 },
      (_, at) =>
        `node { name: "n${at}" op: "Identity" input: "${at ? `n${at - 1}` : "__proto__"}" }`,
    );
    using model = await loadModel(
      graphOf(
        `node { name: "__proto__" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } } ${nodes.join(" ")}`,
      ),
    );
    using result = (await model.run({ ["__proto__"]: 3 }))["n19999:0"];
    expect(result.arraySync()).toBe(3);
  });

  test.each([
    ["stateful", "saved_model", "saved_model.pb"],
    ["text_format", "saved_model", "saved_model.pbtxt"],
    ["switch_and_merge", ".", "model.pb"],
    ["tfjs_initializer", "model", "model.json"],
  ])("changed bytes in %s give a model or a TfnError", async (name, folder, main) => {
    const files = filesIn(fixture(name, folder));
    const edits = fc.array(fc.tuple(fc.noBias(fc.nat(files[main].length - 1)), fc.nat(127)), {
      minLength: 1,
      maxLength: 3,
    });
    const loads = async (changes) => {
      const bytes = readFileSync(join(fixture(name, folder), main));
      for (const [at, value] of changes) bytes[at] = value;
      const outcome = await loadModel({ ...files, [main]: bytes }).catch((error) => error);
      if (outcome instanceof Error) expect(outcome).toBeInstanceOf(TfnError);
      else outcome.dispose();
    };
    await fc.assert(fc.asyncProperty(edits, loads), {
      seed: 1,
      numRuns: Number(process.env.TFN_FUZZ_RUNS ?? 100),
    });
  });
});
