import { executeOp, type Tensor, tensor } from "@tfn/core";
import { type Graph, IDENTITY_OPS, isConditionDType, op, trace } from "@tfn/core/internal";
import { type AnyCase, ints } from "../case.ts";
import { DATA_TYPES } from "../variant.ts";
import { INVALID, program, text } from "./host/helpers.ts";

/** A function for arguments like these, of any shape. */
const functionOf = (like: Tensor[], body: (...inputs: Tensor[]) => Tensor[]): Graph =>
  trace(
    like.map(({ dtype }) => ({ dtype, shape: null })),
    (inputs) => body(...inputs),
    { keepDynamic: true },
  ).graph;

const loop = (
  name: string,
  start: Tensor[],
  cond: (...inputs: Tensor[]) => Tensor,
  body: (...inputs: Tensor[]) => Tensor[],
) =>
  executeOp(name, [start], {
    cond: functionOf(start, (...inputs) => [cond(...inputs)]),
    body: functionOf(start, body),
  });

const zero = () => tensor(0, [], "int32");
const next = (count: Tensor) => op("AddV2", [count, 1]);
const unary = (x: Tensor, name: string) => functionOf([x], (input) => [op(name, [input])]);

const branches = ["If", "StatelessIf"].flatMap((name) =>
  [0, 2, [0], []].map(
    (values): AnyCase => ({
      name: `${name} on ${JSON.stringify(values)}`,
      inputs: [{ values }, { dtype: "float32", shape: [3] }],
      dtypes: Array.isArray(values)
        ? ["bool", ...DATA_TYPES.filter((dtype) => dtype !== "bool" && isConditionDType(dtype))]
        : ["bool", "int32", "int64", "float32"],
      nativeGap: Array.isArray(values)
        ? "in a function, libtensorflow takes only a scalar as a bool condition."
        : undefined,
      program: (_, condition, x) =>
        executeOp(name, [condition, [x]], {
          Tout: [x.dtype],
          then_branch: unary(x, "Neg"),
          else_branch: unary(x, "Square"),
        }),
    }),
  ),
);

const switches = ["Case", "StatelessCase"].flatMap((name) =>
  [0, 1, 5, -1].map(
    (index): AnyCase => ({
      name: `${name} on ${index}`,
      inputs: [ints(index), { shape: [3] }],
      program: (_, branch, x) =>
        executeOp(name, [branch, [x]], {
          Tout: [x.dtype],
          branches: ["Neg", "Square", "Abs"].map((each) => unary(x, each)),
        }),
    }),
  ),
);

const loops = ["While", "StatelessWhile"].flatMap((name) =>
  [0, 3].flatMap((trips): AnyCase[] => [
    {
      name: `${name} grows a tensor ${trips} times`,
      inputs: [ints(trips), { shape: [2] }],
      program: (_, limit, x) =>
        loop(
          name,
          [zero(), limit, x],
          (count, most) => op("Less", [count, most]),
          (count, most, grown) => [
            next(count),
            most,
            op("ConcatV2", [[grown, op("Neg", [grown])], 0]),
          ],
        ),
    },
    ...["a constant", "an input"].map(
      (decider): AnyCase => ({
        name: `${name} maps ${trips} of a list, as ${decider} says`,
        inputs: [ints(trips), { shape: [4, 2] }],
        program: (_, limit, x) => {
          const attrs = { element_dtype: x.dtype };
          const lists = [
            op("TensorListFromTensor", [x, [2]]),
            op("TensorListReserve", [[2], 4], attrs),
          ];
          const results = loop(
            name,
            [zero(), decider === "an input" ? limit : tensor(trips, [], "int32"), ...lists],
            (count, most) => op("Less", [count, most]),
            (count, most, from, to) => {
              const item = op("Square", [op("TensorListGetItem", [from, count, [2]], attrs)]);
              return [next(count), most, from, op("TensorListSetItem", [to, count, item])];
            },
          );
          return op("TensorListStack", [results[3], [2]], attrs);
        },
      }),
    ),
  ]),
);

const optional = (x: Tensor) => op("OptionalFromValue", [[x, zero()]]);
const valueIn = (handle: Tensor, x: Tensor) =>
  executeOp("OptionalGetValue", [handle], {
    output_types: [x.dtype, "int32"],
    output_shapes: [[-1], []],
  });

export const cases: AnyCase[] = [
  ...branches,
  ...switches,
  ...loops,
  {
    name: "a list's index is an input",
    inputs: [ints(1), { shape: [3, 2] }],
    program: (_, index, x) =>
      op("TensorListGetItem", [op("TensorListFromTensor", [x, [2]]), index, [2]], {
        element_dtype: x.dtype,
      }),
  },
  ...["PartitionedCall", "StatefulPartitionedCall"].map((name) =>
    program(name, [[3]], (x) => executeOp(name, [[x]], { Tout: [x.dtype], f: unary(x, "Neg") })),
  ),
  program("a loop updates a variable", [[3]], (x) => {
    const attrs = { dtype: x.dtype };
    const handle = op("VarHandleOp", [], { ...attrs, shape: [3] });
    executeOp("AssignVariableOp", [handle, x]);
    loop(
      "While",
      [zero(), handle, x],
      (count) => op("Less", [count, 4]),
      (count, variable, step) => {
        executeOp("AssignAddVariableOp", [variable, step]);
        return [next(count), variable, step];
      },
    );
    return op("ReadVariableOp", [handle], attrs);
  }),
  program(
    "an error in a loop's body",
    [[3]],
    (x) =>
      loop(
        "While",
        [zero(), x],
        (count) => op("Less", [count, 9]),
        (count, same) => {
          executeOp("Assert", [op("Less", [count, 2]), [same]]);
          return [next(count), same];
        },
      ),
    { error: INVALID },
  ),

  ...IDENTITY_OPS.split(" ").map(
    (name): AnyCase => ({
      op: name,
      inputs: name === "IdentityN" ? [[{ shape: [2] }, { shape: [] }]] : [{ shape: [2, 3] }],
      attrs: name === "PlaceholderWithDefault" ? { shape: [-1, 3] } : {},
    }),
  ),
  { op: "NoOp", inputs: [] },

  program("optionals", [[3]], (x) => [
    ...valueIn(optional(x), x),
    ...[optional(x), op("OptionalNone", [])].map((handle) => op("OptionalHasValue", [handle])),
  ]),
  program("an optional with no value", [[3]], (x) => valueIn(op("OptionalNone", []), x), {
    error: INVALID,
  }),

  { op: "Assert", inputs: [{ values: true }, [{ shape: [2] }]] },
  { op: "Assert", inputs: [{ values: false }, [text("too big:"), ints([1, 2])]], error: INVALID },
  { op: "Assert", inputs: [{ values: [true] }, [ints(1)]], error: INVALID },
  { op: "Print", inputs: [{ shape: [2] }, [ints(1)]], attrs: { first_n: 0 } },
  { op: "PrintV2", inputs: [text("")], attrs: { end: "" } },
  {
    op: "PrintV2",
    inputs: [text("")],
    attrs: { output_stream: "file://log.txt" },
    error: "PERMISSION_DENIED",
  },
];
