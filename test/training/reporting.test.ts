import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as tfn from "tfn";
import { afterEach, beforeAll, expect, test, vi } from "vitest";
import { fromBinary } from "../../packages/core/src/proto/message.ts";
import { maskedChecksum } from "../../packages/models/src/formats/tensorflow/sorted-table.ts";
import { scratchFolder } from "../support/scratch.ts";

beforeAll(() => tfn.init({ backend: "wasm", threads: 1 }));
afterEach(() => vi.restoreAllMocks());

async function fit(options) {
  using model = tfn.sequential([tfn.layers.dense({ units: 1, name: "d" })]);
  model.compile({ optimizer: "sgd", loss: "mse" });
  const data = [[1], [2], [3], [4]];
  return await model.fit(data, data, { epochs: 2, batchSize: 1, validationSplit: 0.5, ...options });
}

/** The summaries in a folder's event file, with each record's checksums checked. */
function summariesIn(folder) {
  let rest = readFileSync(join(folder, readdirSync(folder)[0]));
  const events = [];
  while (rest.length > 0) {
    const end = 12 + rest.readUInt32LE(0);
    expect(rest.readUInt32LE(8)).toBe(maskedChecksum([rest.subarray(0, 8)]));
    expect(rest.readUInt32LE(end)).toBe(maskedChecksum([rest.subarray(12, end)]));
    events.push(fromBinary(rest.subarray(12, end)));
    rest = rest.subarray(end + 4);
  }
  expect(events.shift().strings(3)).toEqual(["brain.Event:2"]);
  return events.map((event) => {
    // By number, so that the schema is checked too.
    const [summary] = event.messages(5)[0].messages(1);
    const counts = summary.messages(5)[0]?.numbers(7, "bucket", "double");
    const [step] = event.numbers(2, "step", "int");
    return [summary.strings(1)[0], step, counts ?? summary.numbers(2, "value", "float")[0]];
  });
}

test("fit writes TensorBoard events", async () => {
  const folder = scratchFolder();
  const callbacks = tfn.tensorBoard(folder, { updateFreq: 2, histogramFreq: 2 });
  const { history } = await fit({ callbacks });
  expect(summariesIn(join(folder, "validation"))).toEqual(
    history.val_loss.map((loss, epoch) => ["epoch_loss", epoch, Math.fround(loss)]),
  );
  expect(summariesIn(join(folder, "train")).map(([name, step]) => `${name} ${step}`)).toEqual([
    ...["batch_loss 2", "epoch_learning_rate 0", "epoch_loss 0", "d/kernel 0", "d/bias 0"],
    ...["batch_loss 4", "epoch_learning_rate 1", "epoch_loss 1"],
  ]);
});

test("a histogram counts the finite values", () => {
  const folder = scratchFolder();
  tfn.summaryWriter(folder).histogram("h", [0, 1, 1.5, 3, NaN, Infinity], 7, 3);
  expect(summariesIn(folder)).toEqual([["h", 7, [1, 2, 1]]]);
});

test.each([
  [false, undefined, /^$/],
  [true, false, /^$/],
  [false, true, /^(Epoch \d\/2 {2}loss \S+ {2}val_loss \S+\n){2}$/],
  [true, undefined, /Epoch 1\/2 {2}\[.{20}\] \d\/2.*Epoch 2\/2 {2}loss/s],
])("progress with isTTY %s and verbose %s", async (isTTY, verbose, expected) => {
  let written = "";
  const write = (text) => {
    written += text;
  };
  vi.spyOn(process, "stderr", "get").mockReturnValue({ isTTY, columns: 100, write });
  await fit({ verbose });
  expect(written).toMatch(expected);
});
