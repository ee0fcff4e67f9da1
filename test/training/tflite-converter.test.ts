/** What Python's TFLite converter needs of a SavedModel. Python itself is not part of the tests. */
import { binaryMessage } from "@tfn/core/internal";
import { unzipSync } from "fflate";
import * as tfn from "tfn";
import { beforeAll, expect, test } from "vitest";

const INT32 = 3;

let [nodes, bodies, rootChildren] = [[], [], []];

beforeAll(async () => {
  await tfn.init({ backend: "wasm", threads: 1 });
  using model = tfn.sequential([
    tfn.input({ shape: [5, 3] }),
    tfn.layers.gru({ units: 2, returnSequences: true, name: "first step" }),
  ]);
  const files = unzipSync(await tfn.modelToBytes(model, "saved_model"));
  const metaGraph = binaryMessage(files["saved_model.pb"]).message(2, "metaGraphs");
  const graph = metaGraph.message(2, "graphDef");
  const functions = graph.message(2, "library").messages(1, "function");
  nodes = graph.messages(1, "node");
  bodies = functions.map((each) => each.messages(3, "nodeDef"));
  rootChildren = metaGraph
    .message(7, "objectGraphDef")
    .messages(1, "nodes")[0]
    .messages(1, "children");
});

const withOp = (all, op) => all.filter((node) => node.string(2, "op") === op);
const attrOf = (node, name) => node.map(5, "attr").get(name);

test("each variable's shared name is that of its node", () => {
  const handles = withOp(nodes, "VarHandleOp");
  expect(handles).toHaveLength(3);
  for (const node of handles)
    expect(attrOf(node, "shared_name").string(2, "s")).toBe(node.string(1, "name"));
});

test("a split's sizes are int32", () => {
  const types = withOp(bodies.flat(), "SplitV").map((node) =>
    attrOf(node, "Tlen").number(6, "type"),
  );
  expect(new Set(types)).toEqual(new Set([INT32]));
});

test("of a shape's sizes, only a list's length is unpacked", () => {
  const body = bodies.find((each) => withOp(each, "TensorListReserve").length > 0);
  const inputs = body.flatMap((node) => node.strings(3, "input"));
  const [reserve] = withOp(body, "TensorListReserve");
  const unpacks = withOp(body, "Unpack")
    .filter((node) => node.strings(3, "input")[0].includes("/Shape:"))
    .map((node) => node.string(1, "name"));
  const unpacked = inputs.filter((input) => unpacks.includes(input.split(":")[0]));
  expect(new Set(unpacked)).toEqual(new Set([reserve.strings(3, "input")[1]]));
});

test("it does not pass for an export of Keras, of which one signature would be kept", () => {
  const names = rootChildren.map((child) => child.string(2, "localName"));
  expect(names).toContain("_default_save_signature");
});
