import { executeOp, type Tensor, tensor, tidy } from "@tfn/core";
import { expect, test } from "vitest";
import { failure, onEachBackend } from "./backends.ts";

const summaryOf = (make: () => Tensor) =>
  tidy(() => {
    const made = make();
    return [made.dtype, made.shape, [...made.dataSync()]];
  });

onEachBackend(() => {
  test.each([
    [1.5, "float32", [], [1.5]],
    [[[1], [2]], "float32", [2, 1], [1, 2]],
    [[[], []], "float32", [2, 0], []],
    [[true, false], "bool", [2], [1, 0]],
    [[2n ** 53n + 1n], "int64", [1], [2n ** 53n + 1n]],
    [["é", "\ufeff"], "string", [2], ["é", "\ufeff"]],
    [Uint8ClampedArray.of(7), "uint8", [1], [7]],
    [[Int16Array.of(1), Int16Array.of(-2)], "int16", [2, 1], [1, -2]],
  ])("%o is a tensor of %s", (values, ...expected) => {
    expect(summaryOf(() => tensor(values))).toEqual(expected);
  });

  test("a dtype rounds floats, and takes complex numbers whole or as reals", () => {
    expect(summaryOf(() => tensor([2049, 1e6], null, "float16"))[2]).toEqual([2048, Infinity]);
    expect(summaryOf(() => tensor([257], null, "bfloat16"))[2]).toEqual([256]);
    expect(summaryOf(() => tensor([1, 2], [1], "complex64"))).toEqual(["complex64", [1], [1, 2]]);
    expect(summaryOf(() => tensor([1, 2], [2], "complex64"))[2]).toEqual([1, 0, 2, 0]);
  });

  test.each([
    ["a fraction as an integer", () => tensor(1.5, [], "int32"), /1.5 cannot be held as int32/],
    ["an integer out of range", () => tensor(256, [], "uint8"), /256 cannot/],
    ["a negative uint64", () => tensor(-1n, [], "uint64"), /-1 cannot/],
    ["a number that may be rounded", () => tensor(2 ** 53, [], "int64"), /bigint/],
    ["2 as a bool", () => tensor(2, [], "bool"), /2 cannot/],
    ["a string among numbers", () => tensor([1, "2"]), /"2" cannot/],
    ["a missing element", () => tensor([1, undefined]), /undefined cannot/],
    ["ragged arrays", () => tensor([[1, 2], [3]]), /ragged/],
    ["too few values", () => tensor([1, 2, 3], [2, 2]), /needs 4 values, but got 3/],
    ["a negative size", () => tensor([], [-1]), /non-negative/],
    ["an unknown dtype", () => tensor(1, [], "constructor"), /not a dtype/],
    ["null", () => tensor(null), /null/],
  ])("%s is refused", (_, make, message) => {
    expect(make).toThrow(failure("INVALID_ARGUMENT", message));
  });

  test.each([2, 1000])("arrays of %i bytes never alias a tensor", async (length) => {
    const given = Buffer.alloc(length, 1);
    using x = tensor(given);
    for (const array of [given, x.dataSync(), await x.data(), x.bytesSync()]) array.fill(9);
    expect(x.dataSync()).toEqual(new Uint8Array(length).fill(1));
  });

  test("a string keeps bytes that are not UTF-8", () => {
    using x = tensor([Uint8Array.of(0xff, 0)], null, "string");
    using same = executeOp("Identity", [x])[0];
    expect(same.bytesSync()).toEqual([Uint8Array.of(0xff, 0)]);
  });

  test("a number takes the dtype of the tensor that it meets", () => {
    const sum = (dtype, number) =>
      summaryOf(() => executeOp("AddV2", [number, tensor([1], null, dtype)])[0]);
    expect(sum("int64", 2)).toEqual(["int64", [1], [3n]]);
    expect(sum("float64", 1e-10)).toEqual(["float64", [1], [1 + 1e-10]]);
    expect(() => sum("int32", 0.5)).toThrow(failure("INVALID_ARGUMENT", /AddV2: 0.5 cannot/));
    expect(() => sum("uint8", -1)).toThrow(failure("INVALID_ARGUMENT"));
  });

  test("numbers that stand for axes and sizes are integers", () => {
    expect(summaryOf(() => executeOp("ConcatV2", [[[1, 2], [3]], 0])[0])).toEqual([
      "float32",
      [3],
      [1, 2, 3],
    ]);
    expect(summaryOf(() => executeOp("Fill", [[2], 0.5])[0])).toEqual(["float32", [2], [0.5, 0.5]]);
  });

  test.each([
    ["an unknown op", ["__proto__", []], "UNKNOWN_OP", /__proto__/],
    ["too few inputs", ["AddV2", [1]], "INVALID_ARGUMENT", /takes 2 inputs \(x, y\), but got 1/],
    ["an unknown attribute", ["Neg", [1], { axis: 0 }], "INVALID_ARGUMENT", /no attribute "axis"/],
    ["a missing attribute", ["Cast", [1]], "INVALID_ARGUMENT", /needs the attribute DstT/],
    [
      "an attribute of the wrong kind",
      ["Pack", [[1]], { axis: "0" }],
      "INVALID_ARGUMENT",
      /kind int/,
    ],
    ["a list that is no array", ["Pack", [1]], "INVALID_ARGUMENT", /must be an array/],
    [
      "shapes that do not broadcast",
      [
        "Mul",
        [
          [1, 2],
          [1, 2, 3],
        ],
      ],
      "INVALID_ARGUMENT",
      /^Mul: \[2\] and \[3\]/,
    ],
    ["an index out of range", ["GatherV2", [[1, 2], 5, 0]], "INVALID_ARGUMENT", /5/],
  ])("executeOp reports %s", (_, call, code, message) => {
    expect(() => executeOp(...call)).toThrow(failure(code, message));
  });

  test("tensors of different dtypes are never promoted", () => {
    using whole = tensor(1, [], "int32");
    using real = tensor(1);
    expect(() => executeOp("AddV2", [whole, real])).toThrow(
      failure("INVALID_ARGUMENT", /x is int32 but y is float32/),
    );
  });
});
