/** `tfn run` on rows. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as tfn from "tfn";
import { expect, test } from "vitest";
import { runCli } from "../support/command-line.ts";
import { scratchFolder } from "../support/scratch.ts";
import { fixture } from "./support.ts";

await tfn.init();

async function run(model, name, text) {
  const path = join(scratchFolder(), name);
  writeFileSync(path, text);
  const { status, stdout, stderr } = await runCli(["run", model, path]);
  return status === 0 ? Object.values(JSON.parse(stdout)).map(({ values }) => values) : stderr;
}

test.each([
  ["bare.csv", "3,4\n3,4\n"],
  ["saved.csv", "\uFEFFa;b\r\n3,0;4\r\n\r\n3;4,0\r\n"],
  ["records.json", '[{"a": 3, "b": 4}, {"b": 4, "a": 3}]'],
  ["request.json", '{"instances": [[3, 4], [3, 4]]}'],
  [
    "named.json",
    '{"signature_name": "serving_default", "instances": [{"x": [3, 4]}, {"x": [3, 4]}]}',
  ],
])("one input takes the rows of %s", async (name, text) => {
  expect(await run(fixture("dense_exported"), name, text)).toEqual([[[11.5], [11.5]]]);
});

test("columns go to the inputs of their names", async () => {
  const model = join(scratchFolder(), "model");
  const inputs = { price: { shape: [null, 1] }, code: { shape: [null], dtype: "string" } };
  const call = ({ price, code }) => ({
    a: tfn.mul(price, 2),
    b: tfn.raw.Identity({ input: code }),
  });
  await tfn.saveModel({ inputs, call }, model);
  const wanted = [
    [[3], [4]],
    ["007", "8"],
  ];
  expect(await run(model, "a.csv", "id,code,price\n1,007,1.5\n2,8,2\n")).toEqual(wanted);
  const records = '[{"code": "007", "price": 1.5}, {"code": "8", "price": 2}]';
  expect(await run(model, "a.json", `{"instances": ${records}}`)).toEqual(wanted);
  expect(await run(model, "a.csv", "code,price\na,1\nb,cheap\n")).toMatch(/line 3.*price.*cheap/);
  expect(await run(model, "a.json", '[{"code": "a", "prize": 1}]')).toMatch(/"price".*prize/);
});
