import { dispose, executeOp, raw, tensor, tidy } from "@tfn/core";
import { DTYPES, fromHost, isObject, opNames, specOf, viewOf } from "@tfn/core/internal";
import { describe, expect, test } from "vitest";
import { graphOf, loopAttrs } from "./graphs.ts";
import { backend, take, withCode } from "./setup.ts";

const run = (body) => take(tidy(body));

test("reports what it runs on", () => {
  expect(backend.info).toMatchObject({
    name: "native",
    threads: 2,
    tensorflowVersion: expect.stringMatching(/^2\./),
  });
});

describe("tensors", () => {
  test.each(Object.keys(DTYPES).filter((dtype) => !isObject(dtype)))(
    "%s keeps its bytes",
    (dtype) => {
      const bytes = Uint8Array.from({ length: 6 * DTYPES[dtype].bytes }, (_, i) =>
        dtype === "bool" ? i % 2 : 255 - i,
      );
      using x = fromHost({
        dtype,
        shape: [2, 3],
        data: new DTYPES[dtype].array(bytes.slice().buffer),
      });
      using y = raw.Identity({ input: x });
      expect([y.dtype, y.shape, y.bytesSync()]).toEqual([dtype, [2, 3], bytes]);
    },
  );

  test("strings keep any bytes, at any length", () => {
    const data = [new Uint8Array(0), Uint8Array.of(0, 255, 0), new Uint8Array(100_000).fill(7)];
    using x = fromHost({ dtype: "string", shape: [3], data });
    using y = raw.ReverseV2({ tensor: x, axis: [0] });
    expect(y.bytesSync()).toEqual(data.toReversed());
  });

  test.each(["float32", "string"])("an empty %s tensor keeps its shape", (dtype) => {
    using x = tensor([], [2, 0, 3], dtype);
    using y = raw.Transpose({ x, perm: [2, 1, 0] });
    expect([y.shape, y.dataSync().length]).toEqual([[3, 0, 2], 0]);
  });

  test.each([[[1, 2, 3, 4]], [["a", "b", "c", "d"]]])(
    "a view of %j runs in its own shape",
    (values) => {
      using flat = tensor(values);
      using square = viewOf(flat, specOf(flat.dtype, [2, 2]));
      const [a, b, c, d] = values;
      expect(take(raw.Transpose({ x: square, perm: [1, 0] }))).toEqual([
        [a, c],
        [b, d],
      ]);
    },
  );

  test("a slice that shares a buffer reads only its own elements", () => {
    using rows = tensor(
      Array.from({ length: 64 }, (_, i) => i),
      [4, 16],
    );
    expect(take(raw.Slice({ input: rows, begin: [1, 0], size: [1, 16] }))[0]).toEqual(
      Array.from({ length: 16 }, (_, i) => 16 + i),
    );
  });

  test("an input is never overwritten", () => {
    using x = raw.Fill({ dims: [4096], value: 1 });
    for (let round = 0; round < 100; round++) raw.Neg({ x }).dispose();
    expect(new Set(x.dataSync())).toEqual(new Set([1]));
  });

  test("each call gets the shape that its data gives", () => {
    for (const values of [
      [1, 1, 2],
      [1, 2, 3],
      [5, 5, 5],
    ]) {
      expect(run(() => raw.Unique({ x: values }).y)).toEqual([...new Set(values)]);
    }
  });

  test("thousands of inputs and outputs", () => {
    const values = Array.from({ length: 3000 }, (_, i) => i);
    const pieces = raw.Unpack({ value: values, num: values.length });
    expect(take(raw.Pack({ values: pieces }))).toEqual(values);
    dispose(pieces);
  });
});

describe("attributes", () => {
  const double = () => graphOf(["float32"], (x) => [raw.AddV2({ x, y: x })]);
  const negate = () => graphOf(["float32"], (x) => [raw.Neg({ x })]);
  const image = () => tensor([1, 2, 3, 4], [1, 2, 2, 1]);

  test.each([
    ["string", () => raw.StringJoin({ inputs: ["a", "b"], separator: "é\0" }), "aé\0b"],
    ["int", () => raw.Pack({ values: [[1], [2]], axis: -1 }), [[1, 2]]],
    ["float", () => raw.LeakyRelu({ features: [-4], alpha: 0.25 }), [-1]],
    ["bool", () => raw.Cumsum({ x: [1, 2], axis: 0, reverse: true }), [3, 2]],
    ["type", () => raw.Cast({ x: [-1.5], DstT: "int64" }), [-1n]],
    ["shape", () => raw.EnsureShape({ input: [[1]], shape: [-1, 1] }), [[1]]],
    ["shape of unknown rank", () => raw.EnsureShape({ input: [1], shape: null }), [1]],
    ["function", () => raw.PartitionedCall({ args: [3], Tout: ["float32"], f: double() })[0], 6],
    [
      "int list",
      () =>
        raw.MaxPool({
          input: image(),
          ksize: [1, 2, 2, 1],
          strides: [1, 1, 1, 1],
          padding: "VALID",
        }),
      [[[[4]]]],
    ],
    ["float list", () => raw.Bucketize({ input: [0, 1, 3], boundaries: [0.5, 2] }), [0, 1, 2]],
    [
      "function list",
      () =>
        raw.Case({
          branch_index: 1,
          input: [3],
          Tout: ["float32"],
          branches: [double(), negate()],
        })[0],
      -3,
    ],
  ])("%s", (_, body, expected) => {
    expect(run(body)).toEqual(expected);
  });

  test("an int beyond 2^53 arrives exactly", () => {
    const hash = (key) =>
      run(() => raw.StringToHashBucketStrong({ input: "a", num_buckets: 2 ** 40, key: [key, 1] }));
    expect(hash(2n ** 62n)).not.toBe(hash(2n ** 62n + 1n));
    expect(hash(-7n)).toBe(hash(-7));
  });

  test("lists of strings, types and shapes", () => {
    const parsed = () =>
      raw.ParseSingleExample({
        serialized: "",
        dense_defaults: [tensor([7, 8])],
        num_sparse: 0,
        sparse_keys: [],
        sparse_types: [],
        dense_keys: ["absent"],
        dense_shapes: [[2]],
      }).dense_values[0];
    expect(run(parsed)).toEqual([7, 8]);
  });

  test("tensor", () => {
    const summary = (color) =>
      tidy(() =>
        raw
          .ImageSummary({
            tag: "t",
            tensor: tensor([Number.NaN], [1, 1, 1, 1]),
            bad_color: tensor([color], [1], "uint8"),
          })
          .bytesSync(),
      );
    expect(summary(0)).not.toEqual(summary(255));
  });

  test("a loop runs eagerly", () => {
    expect(run(() => executeOp("While", [[0n, 10n]], loopAttrs())[0])).toBe(10n);
  });
});

describe("resources and variants", () => {
  const newVariable = () => raw.VarHandleOp({ dtype: "float32", shape: [2], shared_name: "same" });

  test("variables never alias, and a read keeps its value", () => {
    using a = newVariable();
    using b = newVariable();
    raw.AssignVariableOp({ resource: a, value: [1, 2] });
    raw.AssignVariableOp({ resource: b, value: [5, 6] });
    const earlier = raw.ReadVariableOp({ resource: a, dtype: "float32" });
    raw.AssignAddVariableOp({ resource: a, value: [1, 1] });
    expect(take(earlier)).toEqual([1, 2]);
    expect(take(raw.ReadVariableOp({ resource: a, dtype: "float32" }))).toEqual([2, 3]);
  });

  test("an unassigned variable and a wrong dtype are errors", () => {
    using resource = newVariable();
    expect(() => raw.ReadVariableOp({ resource, dtype: "float32" })).toThrow(
      withCode("FAILED_PRECONDITION"),
    );
    raw.AssignVariableOp({ resource, value: [1, 2] });
    expect(() => raw.ResourceGather({ resource, indices: [0], dtype: "int32" })).toThrow(
      withCode("INVALID_ARGUMENT", /float32/),
    );
  });

  test("a variable's memory goes with its last handle", () => {
    const cycle = () =>
      tidy(() => {
        const resource = raw.VarHandleOp({ dtype: "float32", shape: null });
        raw.AssignVariableOp({ resource, value: raw.Fill({ dims: [2 ** 24], value: 1 }) });
      });
    cycle();
    const before = process.memoryUsage.rss();
    for (let round = 0; round < 8; round++) cycle();
    expect(process.memoryUsage.rss() - before).toBeLessThan(2 ** 26);
  });

  test("tables of one name are separate", () => {
    const lookUp = (value) => {
      const table_handle = raw.HashTableV2({
        shared_name: "same",
        key_dtype: "string",
        value_dtype: "int64",
      });
      raw.LookupTableImportV2({ table_handle, keys: ["a"], values: [value] });
      return raw.LookupTableFindV2({ table_handle, keys: ["a", "b"], default_value: -1n });
    };
    expect(run(() => lookUp(1n))).toEqual([1n, -1n]);
    expect(run(() => lookUp(2n))).toEqual([2n, -1n]);
  });

  test("a TensorList", () => {
    const stacked = () => {
      const list = raw.TensorListFromTensor({
        tensor: [1, 2],
        element_shape: tensor([], [0], "int32"),
      });
      const input_handle = raw.TensorListPushBack({ input_handle: list, tensor: 3 });
      return raw.TensorListStack({ input_handle, element_shape: -1, element_dtype: "float32" });
    };
    expect(run(stacked)).toEqual([1, 2, 3]);
  });
});

describe("errors", () => {
  test.each([
    ["INVALID_ARGUMENT", /^GatherV2: /, () => raw.GatherV2({ params: [1], indices: [5], axis: 0 })],
    ["INVALID_ARGUMENT", /^Fill: /, () => raw.Fill({ dims: [-1], value: 0 })],
    ["RESOURCE_EXHAUSTED", /^Fill: /, () => raw.Fill({ dims: [2 ** 24, 2 ** 24], value: 0 })],
    ["NOT_FOUND", /^ReadFile: /, () => raw.ReadFile({ filename: `${import.meta.dirname}/absent` })],
    ["UNSUPPORTED", /reference/, () => raw.VariableV2({ shape: [], dtype: "float32" })],
    [
      "UNSUPPORTED",
      /^CrossReplicaSum: [^\n]*\n?[^\n]*$/,
      () => raw.CrossReplicaSum({ input: [1], group_assignment: [[0]] }),
    ],
  ])("%s %s", (code, pattern, body) => {
    expect(() => tidy(body)).toThrow(withCode(code, pattern));
  });

  test("an op works again after it has failed", () => {
    const gather = (index) => run(() => raw.GatherNd({ params: [1, 2], indices: [index] }));
    expect(gather(1)).toBe(2);
    expect(() => gather(2)).toThrow(withCode("INVALID_ARGUMENT"));
    expect(gather(0)).toBe(1);
  });
});

test("raw lists every public op, and nothing else", () => {
  expect(Object.keys(raw)).toEqual(opNames().filter((name) => name[0] !== "_"));
  expect(["AddV2" in raw, raw.NoSuchOp, raw.then]).toEqual([true, undefined, undefined]);
});
