import { executeOp, type Tensor, tensor } from "@tfn/core";
import { op } from "@tfn/core/internal";
import { TABLE_OPS } from "../../../packages/core/src/rules/state.ts";
import type { AnyCase, Input, ProgramCase } from "../case.ts";
import { INVALID, typesOf } from "./host/helpers.ts";

const NOT_READY = { error: "FAILED_PRECONDITION" };

interface Table {
  readonly handle: Tensor;
  /** Makes another table of the same kind. */
  make(): Tensor;
  readonly keys: Tensor;
  readonly values: Tensor;
  /** Known and unknown keys. */
  readonly queries: Tensor;
  run(name: string, ...inputs: Tensor[]): Tensor[];
  /** What the queries find, and the size. */
  state(): Tensor[];
}

function tableCase(
  maker: string,
  what: string,
  use: (table: Table) => Tensor[],
  rest: Partial<ProgramCase> = {},
): AnyCase {
  const value_shape = maker.includes("OfTensors") ? [2] : [];
  const valueInput = (...shape: number[]): Input => ({
    dtype: "float32",
    shape: [...shape, ...value_shape],
  });
  return {
    name: `${maker}: ${what}`,
    dtypes: ["int32", "int64", "string"],
    inputs: [
      { values: [5, -7, 300] },
      valueInput(3),
      { values: [300, 4, 5, -7], shape: maker.includes("Dense") ? [4] : [2, 2] },
      valueInput(),
    ],
    constants: [{ values: -1 }, { values: -2 }],
    program: (_, keys, values, queries, fallback, ...marks) => {
      const attrs = {
        key_dtype: keys.dtype,
        value_dtype: values.dtype,
        ...(value_shape.length > 0 && { value_shape }),
      };
      const make = () => op(maker, maker.includes("Dense") ? marks : [], attrs);
      const handle = make();
      const run = (name: string, ...inputs: Tensor[]) => executeOp(name, [handle, ...inputs]);
      const state = () => [
        ...run("LookupTableFindV2", queries, fallback),
        ...run("LookupTableSizeV2"),
      ];
      return use({ handle, make, keys, values, queries, run, state });
    },
    ...rest,
  };
}

const first = (x: Tensor) => op("GatherV2", [x, [0], 0]);
const exported = ({ handle, keys, values }: Table) =>
  executeOp("LookupTableExportV2", [handle], { Tkeys: keys.dtype, Tvalues: values.dtype });

const immutable = ["HashTableV2", "AnonymousHashTable"].flatMap((maker) => [
  ...["LookupTableImportV2", "InitializeTableV2"].map((load) =>
    tableCase(maker, `${load}, twice`, ({ run, keys, values, state }) => [
      ...run(load, keys, values),
      ...run(load, keys, values),
      ...state(),
    ]),
  ),
  tableCase(maker, "before initialization", ({ state }) => state(), NOT_READY),
  tableCase(
    maker,
    "initialized again with other entries",
    ({ run, keys, values }) => [
      ...run("LookupTableImportV2", keys, values),
      ...run("LookupTableImportV2", first(keys), first(values)),
    ],
    NOT_READY,
  ),
  tableCase(
    maker,
    "one key with two values",
    ({ run, keys, values }) =>
      run("LookupTableImportV2", op("GatherV2", [keys, [0, 1, 0], 0]), values),
    NOT_READY,
  ),
  tableCase(
    maker,
    "inserting",
    ({ run, keys, values }) => run("LookupTableInsertV2", keys, values),
    { error: "UNSUPPORTED" },
  ),
  tableCase(
    maker,
    "too few values",
    ({ run, keys, values }) => run("LookupTableImportV2", keys, first(values)),
    { error: INVALID },
  ),
]);

const mutable = ["MutableHashTable", "MutableHashTableOfTensors", "MutableDenseHashTable"]
  .flatMap((name) => [`${name}V2`, `Anonymous${name}`])
  .flatMap((maker) => [
    tableCase(maker, "inserting, removing and overwriting", ({ run, keys, values, state }) => [
      ...state(),
      ...run("LookupTableInsertV2", keys, values),
      ...state(),
      ...run("LookupTableRemoveV2", first(keys)),
      ...state(),
      ...run("LookupTableInsertV2", keys, op("Neg", [values])),
      ...state(),
    ]),
    tableCase(maker, "importing an export", (table) => {
      const { run, keys, values, state } = table;
      const handle = table.make();
      executeOp("LookupTableInsertV2", [handle, first(keys), first(values)]);
      const saved = exported({ ...table, handle });
      run("LookupTableInsertV2", keys, values);
      return [...run("LookupTableImportV2", ...saved), ...state()];
    }),
    // Of one entry, since the order of several is libtensorflow's own.
    tableCase(
      maker,
      "exporting",
      (table) => [
        ...table.run("LookupTableInsertV2", first(table.keys), first(table.values)),
        ...exported(table),
      ],
      maker.includes("Dense")
        ? { knownGap: "libtensorflow exports every bucket, and WASM only the filled ones." }
        : {},
    ),
  ]);

/** libtensorflow has bool values only for string keys, and string values mostly for int64 keys. */
const valueTypes = TABLE_OPS.split(/\s+/).flatMap((maker) =>
  typesOf(maker, "value_dtype").map((value_dtype): AnyCase => {
    const value_shape = maker.includes("OfTensors") ? [2] : undefined;
    const valueInput = (...shape: number[]): Input => ({
      dtype: value_dtype,
      shape: [...shape, ...(value_shape ?? [])],
      special: true,
    });
    const keys =
      value_dtype === "bool"
        ? ["__proto__", "b", "", "x", "y"]
        : [2n ** 53n, 2n ** 53n + 1n, 0n, -1n, -2n];
    return {
      name: `${maker} of ${value_dtype}`,
      dtypes: [value_dtype === "bool" ? "string" : "int64"],
      inputs: [
        { values: keys.slice(0, 2) },
        valueInput(2),
        { values: keys.slice(0, 3) },
        valueInput(),
      ],
      constants: keys.slice(3).map((values) => ({ values })),
      program: (_, known, values, queries, fallback, ...marks) => {
        const handle = op(maker, maker.includes("Dense") ? marks : [], {
          key_dtype: known.dtype,
          value_dtype,
          value_shape,
        });
        executeOp(maker.includes("Mutable") ? "LookupTableInsertV2" : "LookupTableImportV2", [
          handle,
          known,
          values,
        ]);
        return op("LookupTableFindV2", [handle, queries, fallback]);
      },
    };
  }),
);

export const cases: AnyCase[] = [
  ...immutable,
  ...mutable,
  ...valueTypes,
  tableCase(
    "MutableDenseHashTableV2",
    "the empty key",
    ({ run, values }) => run("LookupTableInsertV2", tensor([-1n]), first(values)),
    { dtypes: ["int64"], error: INVALID },
  ),
];
