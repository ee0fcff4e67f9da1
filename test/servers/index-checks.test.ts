/** The checks that a GPU gets. Here they run on the CPU, without the ops, which would fail by themselves. */
import { activeBackend, trace } from "@tfn/core/internal";
import * as tfn from "tfn";
import { expect, test } from "vitest";
import { checkingIndices, withIndexChecks } from "../../packages/native/src/index-checks.ts";
import { failure } from "../api/backends.ts";

await tfn.init({ backend: "native", engine: "libtensorflow" });
const table = tfn.ones([3, 5]);
const tuples = (ids) => tfn.reshape(ids, [1, 2]);
const refusal = failure("INVALID_ARGUMENT", /an index is negative, or not below/);

test.each([
  ["gather", (ids) => tfn.gather(table, ids, -1), [0, 4], [0, 5], [-1, 0]],
  ["gatherND", (ids) => tfn.gatherND(table, tuples(ids)), [2, 4], [3, 4], [2, 5]],
  ["scatterND", (ids) => tfn.scatterND(tuples(ids), [1], [3, 5]), [2, 4], [3, 0]],
  ["segments", (ids) => tfn.unsortedSegmentSum(table, ids, 2), [-1, 0, 1], [0, 1, 2]],
  [
    "classes",
    (labels) => tfn.raw.SparseSoftmaxCrossEntropyWithLogits({ features: table, labels }).loss,
    [0, 4, 1],
    [0, 5, 1],
  ],
])("%s, in a graph", (_, body, good, ...bad) => {
  const { graph } = trace([{ dtype: "int32", shape: [good.length] }], ([ids]) => [body(ids)]);
  const checked = withIndexChecks(graph);
  const isAssert = ({ op }) => op === "Assert";
  const nodes = checked.nodes.slice(0, checked.nodes.findIndex(isAssert) + 1);
  const executable = activeBackend().compile({ ...checked, nodes, outputs: [0] });
  const run = (ids) => executable.runSync([tfn.tensor(ids, null, "int32")]);
  expect(run(good)[0].arraySync()).toEqual(good);
  for (const ids of bad) expect(() => run(ids)).toThrow(refusal);
});

test("eagerly, on a variable's resource", () => {
  const resource = tfn.raw.VarHandleOp({ dtype: "float32", shape: [3, 5] });
  tfn.raw.AssignVariableOp({ resource, value: table });
  const { run } = checkingIndices({ op: "ResourceGather", attrs: {} }, { run: () => ["ran"] });
  expect(run([resource, tfn.tensor([2], null, "int32")])).toEqual(["ran"]);
  expect(() => run([resource, tfn.tensor([3], null, "int32")])).toThrow(refusal);
});
