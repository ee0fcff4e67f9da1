import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as tfn from "tfn";
import { expect, test } from "vitest";
import { failure } from "../api/backends.ts";
import { NODE, start } from "../support/command-line.ts";
import { scratchFolder } from "../support/scratch.ts";
import { bytesOf, failOnLeaks, read, upTo } from "./support.ts";

failOnLeaks();

test("JSON Lines and text", async () => {
  const text = bytesOf('\uFEFF{"a": NaN, "b": "NaN"}\r\n\r\n{"a": 2, "b": "x"}');
  expect(await read(tfn.data.jsonLines(text).batch(2))).toEqual([
    { a: [Number.NaN, 2], b: ["NaN", "x"] },
  ]);
  expect(await read(tfn.data.textLines(bytesOf("a\r\n\n b")))).toEqual(["a", " b"]);
  await expect(read(tfn.data.jsonLines(bytesOf("1\n\n{")))).rejects.toEqual(
    failure("INVALID_FILE", /line 3/),
  );
  await expect(read(tfn.data.textLines("no/such.txt"))).rejects.toEqual(
    failure("NOT_FOUND", /no\/such.txt/),
  );
});

test("TFRecord files that TensorFlow wrote", async () => {
  const path = "test/fixtures/toolbox/examples.tfrecord";
  const features = { id: "int", score: "float", name: "string", tags: "int[]" } as const;
  const wanted = upTo(3).map((id) => ({
    id: -id || 0,
    score: id / 2,
    name: `é${id}`,
    tags: upTo(id),
  }));
  expect(await read(tfn.data.tfRecord([path, `${path}.gz`], { features }))).toEqual([
    ...wanted,
    ...wanted,
  ]);
  const bytes = readFileSync(path);
  const refused = (file, message, options?) =>
    expect(tfn.data.tfRecord(file, options).toArray()).rejects.toEqual(
      failure("INVALID_FILE", message),
    );
  await refused(bytes.subarray(0, -1), /record 3: the file ends/);
  await refused(bytes.with(-9, 99), /record 3: its checksum/);
  await refused(bytesOf("id,score\n1,2\n3,4\n"), /not a TFRecord/);
  await refused(bytes, /record 1: feature "tags" has 0 values/, { features: { tags: "int" } });
});

test("a folder of pictures", async () => {
  const folder = scratchFolder();
  const files = {
    "dog/a.PNG": "rgba.png",
    "cat/old/b.jpg": "grey.jpg",
    "cat/c.gif": "animated.gif",
    "cat/._c.jpg": "",
    "cat/notes.txt": "",
    ".git/d.png": "",
  };
  for (const [path, fixture] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), fixture && readFileSync(`test/fixtures/images/${fixture}`));
  }
  const open = () => tfn.data.imageFolder(folder, { size: [4, 5], shuffle: false });
  const pictures = await open();
  expect(pictures.classNames).toEqual(["cat", "dog"]);
  const shapes = pictures.batch(3).map(({ x, y }) => [x.shape, y]);
  expect(await read(shapes)).toEqual([
    [
      [3, 4, 5, 3],
      [0, 0, 1],
    ],
  ]);

  writeFileSync(join(folder, "cat/bad.jpg"), "<html>");
  const spoilt = await open();
  await expect(read(spoilt.batch(4))).rejects.toEqual(failure("INVALID_FILE", /cat\/bad.jpg/));
  // What is passed over is not decoded.
  expect(await read(spoilt.map(({ y }) => y).skip(1))).toEqual([0, 0, 1]);
});

test("memory is flat at ten times the rows", async () => {
  const folder = scratchFolder();
  async function heapAt(rows) {
    const path = join(folder, `${rows}.csv`);
    writeFileSync(
      path,
      `a,b,c\n${upTo(rows)
        .map((at) => `${at},${at / 7},word${at}\n`)
        .join("")}`,
    );
    const program = `import * as tfn from "tfn";
      await tfn.init({ backend: "wasm", threads: 1 });
      let most = 0, count = 0;
      const [rows] = tfn.data.csv(${JSON.stringify(path)}).map((row) => row).split(0.9);
      for await (const batch of rows.shuffle(1000).batch(100)) {
        if (count++ % 250 !== 249) continue;
        gc();
        const { heapUsed, arrayBuffers } = process.memoryUsage();
        most = Math.max(most, heapUsed + arrayBuffers);
      }
      console.log(most);`;
    return Number(
      (await start([...NODE, "--expose-gc", "--input-type=module", "-e", program]).ended).stdout,
    );
  }
  const [small, large] = [await heapAt(30_000), await heapAt(300_000)];
  expect(small).toBeGreaterThan(0);
  expect(large - small).toBeLessThan(4e6);
});
