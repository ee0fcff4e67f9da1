/** What Python's TFLite converter needs of a SavedModel. Python itself is not part of the tests. */
import { fromBinary, Message, SAVED_MODEL } from "@tfn/core/internal";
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
  const metaGraph = Message.of(
    SAVED_MODEL,
    "SavedModel",
    fromBinary(files["saved_model.pb"]),
  ).message("metaGraphs");
  const graph = metaGraph.message("graphDef");
  const functions = graph.message("library").messages("function");
  nodes = graph.messages("node");
  bodies = functions.map((each) => each.messages("nodeDef"));
  rootChildren = metaGraph.message("objectGraphDef").messages("nodes")[0].messages("children");
});

const withOp = (all, op) => all.filter((node) => node.string("op") === op);
const attrOf = (node, name) => node.map("attr").get(name);

test("each variable's shared name is that of its node", () => {
  const handles = withOp(nodes, "VarHandleOp");
  expect(handles).toHaveLength(3);
  for (const node of handles)
    expect(attrOf(node, "shared_name").string("s")).toBe(node.string("name"));
});

test("a split's sizes are int32", () => {
  const types = withOp(bodies.flat(), "SplitV").map((node) => attrOf(node, "Tlen").number("type"));
  expect(new Set(types)).toEqual(new Set([INT32]));
});

test("a list of a fixed length is stacked with that length", () => {
  const stacks = withOp(bodies.flat(), "TensorListStack");
  expect(new Set(stacks.map((node) => attrOf(node, "num_elements").number("i")))).toEqual(
    new Set([5]),
  );
});

test("it does not pass for an export of Keras, of which one signature would be kept", () => {
  const names = rootChildren.map((child) => child.string("localName"));
  expect(names).toContain("_default_save_signature");
});
