import { executeOp, type OpAttrs, type Tensor } from "@tfn/core";
import { isFloat, isInteger, op, opDefOf } from "@tfn/core/internal";
import { type AnyCase, type Input, ints } from "../case.ts";
import { INVALID, longs, program, times, typesOf } from "./host/helpers.ts";

const unassigned = ({ dtype }: Tensor, shared_name = "") =>
  op("VarHandleOp", [], { dtype, shape: null, shared_name });
const read = (handle: Tensor, { dtype }: Tensor) => op("ReadVariableOp", [handle], { dtype });

function variableOf(x: Tensor, name = ""): Tensor {
  const handle = unassigned(x, name);
  executeOp("AssignVariableOp", [handle, x]);
  return handle;
}

/** Runs an op whose first `count` inputs are variables, and gives their values and its results. */
const onVariables = (
  name: string,
  inputs: Input[],
  attrs: OpAttrs = {},
  rest = {},
  count = 1,
): AnyCase => ({
  name: `${name} ${JSON.stringify([attrs, inputs.map((input) => input.shape ?? input.values)])}`,
  inputs,
  dtypes:
    "error" in rest
      ? undefined
      : typesOf(name, opDefOf(name).attrs.some((attr) => attr.name === "T") ? "T" : "dtype"),
  program: (_, ...tensors) => {
    const handles = tensors.slice(0, count).map((x) => variableOf(x));
    const typed = name.includes("Gather") ? { ...attrs, dtype: tensors[0].dtype } : attrs;
    return [
      ...executeOp(name, [...handles, ...tensors.slice(count)], typed),
      ...handles.map((handle) => read(handle, tensors[0])),
    ];
  },
  ...rest,
});

const matrix: Input = { shape: [4, 3] };
const positive = (...shape: number[]): Input => ({ shape, range: [1, 3] });
const summed = { tolerance: "accumulated" };
const fails = { error: INVALID };

const scatters = ["Update", "Add", "Sub", "Min", "Max", "Mul", "Div"].flatMap((kind) => {
  const name = `ResourceScatter${kind}`;
  const dtypes = typesOf(name, "dtype").filter((dtype) => kind !== "Div" || !isInteger(dtype));
  return [
    onVariables(
      name,
      [
        matrix,
        ints([
          [3, 0],
          [3, 1],
        ]),
        positive(2, 2, 3),
      ],
      {},
      { ...summed, dtypes },
    ),
    onVariables(name, [matrix, longs([2, 1]), positive()], {}, { ...summed, dtypes: ["float32"] }),
    onVariables(name, [matrix, ints([4]), positive(1, 3)], {}, fails),
  ];
});

const optimizers = Object.entries({
  GradientDescent: [{}],
  Momentum: [{}, { use_nesterov: true }],
  KerasMomentum: [{}, { use_nesterov: true }],
  Adagrad: [{}, { update_slots: false }],
  AdagradV2: [{}],
  Adadelta: [{}],
  RMSProp: [{}],
  Adam: [{}, { use_nesterov: true }],
}).flatMap(([kind, variants]) => {
  const name = `ResourceApply${kind}`;
  const args = opDefOf(name).inputs;
  const count = args.filter(({ type }) => type === "resource").length;
  const inputs = args.map((arg, index): Input => {
    if (index < count) return positive(2, 3);
    return arg.name === "grad" || arg.name === "delta"
      ? { shape: [2, 3] }
      : { shape: [], range: [0.2, 0.8] };
  });
  const dtypes = typesOf(name, "T").filter(isFloat);
  return [
    ...variants.map((attrs) => onVariables(name, inputs, attrs, { ...summed, dtypes }, count)),
    onVariables(name, inputs.with(count, positive(2)), {}, fails, count),
  ];
});

const variables = [
  program(
    "assigning and reading a variable",
    [[2, 3], [4]],
    (x, y) => {
      const handle = unassigned(x);
      const results = [op("VarIsInitializedOp", [handle])];
      for (const value of [x, y]) {
        executeOp("AssignVariableOp", [handle, value]);
        executeOp("DisableCopyOnRead", [handle]);
        results.push(read(handle, x), op("VarIsInitializedOp", [handle]));
        results.push(
          ...["int32", "int64"].map((out_type) => op("VariableShape", [handle], { out_type })),
        );
      }
      executeOp("DestroyResourceOp", [handle]);
      return results;
    },
    { dtypes: typesOf("AssignVariableOp", "dtype") },
  ),
  program("variables of one name are distinct", [[2], [2]], (x, y) =>
    [x, y].map((value) => variableOf(value, "w")).map((handle) => read(handle, x)),
  ),
  program("reading an unassigned variable", [[2]], (x) => read(unassigned(x), x), {
    error: "FAILED_PRECONDITION",
    nativeGap: "inside a function, libtensorflow reads an unassigned nameless variable as empty.",
  }),
  program(
    "reading a variable as another dtype",
    [[2]],
    (x) => op("ReadVariableOp", [variableOf(x)], { dtype: "int32" }),
    fails,
  ),
  onVariables("AssignVariableOp", [matrix, { shape: [3] }], { validate_shape: true }, fails),
  ...["AssignAddVariableOp", "AssignSubVariableOp"].flatMap((name) => [
    onVariables(name, [matrix, matrix]),
    onVariables(name, [matrix, { shape: [3] }], {}, fails),
  ]),
  onVariables("ResourceGather", [
    matrix,
    ints([
      [3, 0],
      [1, 1],
    ]),
  ]),
  onVariables(
    "ResourceGather",
    [matrix, longs(times(4, (row) => [row % 3, 0]))],
    { batch_dims: 1 },
    { dtypes: ["float32"] },
  ),
  onVariables("ResourceGather", [matrix, ints([4])], {}, fails),
  onVariables("ResourceGatherNd", [
    matrix,
    ints([
      [3, 0],
      [1, 2],
    ]),
  ]),
  ...["Update", "Add", "Sub", "Min", "Max"].map((kind) =>
    onVariables(
      `ResourceScatterNd${kind}`,
      [matrix, ints([[3], [1]]), { shape: [2, 3] }],
      {},
      {
        dtypes: typesOf(`ResourceScatterNd${kind}`, "T").filter(
          (dtype) => dtype !== "bool" || kind === "Update",
        ),
      },
    ),
  ),
  onVariables("ResourceStridedSliceAssign", [
    matrix,
    ints([1]),
    ints([4]),
    ints([2]),
    { shape: [2, 3] },
  ]),
];

export const cases: AnyCase[] = [...variables, ...scatters, ...optimizers];
