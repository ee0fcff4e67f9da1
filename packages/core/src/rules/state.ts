/** Lists, arrays, variables and tables. What depends on a handle's contents is for kernels to check. */

import type { Attrs } from "../registry/op-def.ts";
import { invalid, TfnError } from "../support/errors.ts";
import { formatShape, type PartialShape, sameShape, sizeOf } from "../tensor/shape.ts";
import { checkRanks, checkSameLength, ranked } from "./ranks.ts";
import { forOps, type Rule, type Rules, rule } from "./rule.ts";

/** Two of the inputs, from `first` on, have one row for each element. Gives a scalar. */
const scatters = (signature: string, first: number): Rule =>
  rule((inputs) => {
    checkRanks(signature, inputs);
    checkSameLength("the indices and the values", inputs[first], inputs[first + 1]);
    return { shapes: [[]] };
  });

export const TABLE_OPS = `HashTableV2 MutableHashTableV2 MutableHashTableOfTensorsV2 MutableDenseHashTableV2 AnonymousHashTable
  AnonymousMutableHashTable AnonymousMutableHashTableOfTensors AnonymousMutableDenseHashTable`;

const table = rule((marks, attrs: Attrs) => {
  const shape = attrs.value_shape as PartialShape | undefined;
  if (shape === null || (shape && (shape.length > 1 || sizeOf(shape) < 0))) {
    invalid(`value_shape must be a scalar's or a vector's, but is ${formatShape(shape)}.`);
  }
  if (marks.length > 0) {
    checkRanks("empty_key:0-1", marks);
    if (!sameShape(marks[0].shape, marks[1].shape) || marks[0].size === 0) {
      invalid("empty_key and deleted_key must have one shape, which is not empty.");
    }
  }
  return { shapes: [[]] };
});

export const stateRules: Rules = {
  EmptyTensorList: ranked("element_shape:0-1 max_num_elements:0", []),
  TensorListReserve: ranked("element_shape:0-1 num_elements:0", []),
  TensorListFromTensor: ranked("tensor:1- element_shape:0-1", []),
  TensorListSplit: ranked("tensor:1- element_shape:0-1 lengths:1", []),
  TensorListScatter: scatters("tensor:1- indices:1 element_shape:0-1", 0),
  TensorListScatterV2: scatters("tensor:1- indices:1 element_shape:0-1 num_elements:0", 0),
  TensorListScatterIntoExistingList: scatters("list:0 tensor:1- indices:1", 1),
  ...forOps("TensorListLength TensorListPushBack OptionalHasValue", ranked("handle:0", [])),
  ...forOps("TensorListElementShape OptionalGetValue", ranked("handle:0")),
  TensorListResize: ranked("list:0 size:0", []),
  TensorListPopBack: ranked("list:0 element_shape:0-1", []),
  TensorListSetItem: ranked("list:0 index:0", []),
  TensorListGetItem: ranked("list:0 index:0 element_shape:0-1"),
  TensorListStack: ranked("list:0 element_shape:0-1"),
  TensorListGather: ranked("list:0 indices element_shape:0-1"),
  TensorListConcat: ranked("list:0", null, [-1]),
  TensorListConcatV2: ranked("list:0 element_shape:0-1 leading_dims:1", null, [-1]),
  TensorListConcatLists: rule(([a, b]) => {
    if (sameShape(a.shape, b.shape)) return { shapes: [a.shape] };
    return invalid(`the handles have shapes ${formatShape(a.shape)} and ${formatShape(b.shape)}.`);
  }),
  TensorListPushBackBatch: rule((inputs) => {
    checkRanks("input_handles:1 tensor:1-", inputs);
    checkSameLength("input_handles and tensor", inputs[0], inputs[1]);
    return { shapes: [inputs[0].shape] };
  }),

  TensorArrayV3: ranked("size:0", null, []),
  TensorArrayReadV3: ranked("handle index:0"),
  TensorArrayWriteV3: ranked("handle index:0 value flow_in:0", []),
  TensorArrayGatherV3: ranked("handle indices:1"),
  TensorArrayScatterV3: scatters("handle indices:1 value:1- flow_in:0", 1),
  TensorArrayConcatV3: ranked("handle", null, [-1]),
  TensorArraySplitV3: ranked("handle value:1- lengths:1 flow_in:0", []),

  ...forOps(
    "VarHandleOp VarIsInitializedOp OptionalNone OptionalFromValue LookupTableSizeV2 TensorArraySizeV3",
    ranked("", []),
  ),
  VariableShape: ranked("input", [-1]),
  ...forOps(TABLE_OPS, table),
  InitializeTableV2: ranked("table keys:1 values:1"),

  Assert: ranked("condition:0"),
  Print: rule(([{ shape }]) => ({ shapes: [shape] }), { partial: true }),
  PrintV2: rule((inputs, { output_stream }: Attrs) => {
    checkRanks("input:0", inputs);
    const stream = String(output_stream);
    if (stream.startsWith("file://")) {
      throw new TfnError("PERMISSION_DENIED", `printing to ${stream} would write a file.`);
    }
    if (!/^(stdout|stderr|log\((info|warning|error)\))$/.test(stream)) {
      invalid(`output_stream is ${stream}, but must be stdout, stderr or log(info).`);
    }
    return { shapes: [] };
  }),
};
