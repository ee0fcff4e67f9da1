/** A call as plain JSON, and how it becomes tensors. */

import type { DType, OpAttrs, OpInput, Tensor } from "@tfn/core";
import * as tfn from "@tfn/core";
import {
  arrayLength,
  DTYPES,
  fromHost,
  type HostTensor,
  hostTensor,
  opDefOf,
  sizeOf,
  trace,
  zeroedArray,
} from "@tfn/core/internal";
import { castValues } from "../../test/conformance/inputs.ts";

export interface Data {
  dtype: DType;
  shape: number[];
  /** Repeated to fill the shape. Text stands for NaN, infinities and 64-bit integers too. */
  values: (number | string)[];
}

/** A resource or variant of one of the kinds in `HANDLES`, which holds the data. */
export interface Input extends Data {
  handle?: string;
}

export interface SweepCall {
  op: string;
  /** One list for each of the op's arguments. */
  inputs: Input[][];
  attrs: Record<string, unknown>;
}

const first = (op: string, inputs: OpInput[], attrs?: OpAttrs): Tensor =>
  tfn.executeOp(op, inputs, attrs)[0];
const int32 = (values: number | readonly number[]): Tensor =>
  tfn.tensor(values as number, null, "int32");
const element = ({ dtype }: Tensor): OpAttrs => ({ output_types: [dtype], output_shapes: [null] });
const unassigned = ({ dtype, shape }: Tensor): Tensor => first("VarHandleOp", [], { dtype, shape });
const dataset = (x: Tensor): Tensor =>
  first("TensorSliceDataset", [[x]], { output_shapes: [null] });

function after(handle: Tensor, op: string, ...inputs: OpInput[]): Tensor {
  tfn.executeOp(op, [handle, ...inputs]);
  return handle;
}

/** The same resource, by a handle that the op which made it did not give. */
const passedOn = (handle: Tensor): Tensor =>
  first("OptionalGetValue", [first("OptionalFromValue", [[handle]])], element(handle));

let queueCount = 0;

/** TensorFlow would give the same queue again, perhaps closed, if its name were the same. */
function filled(op: string, x: Tensor): Tensor {
  const attrs = { component_types: [x.dtype], shapes: [x.shape], shared_name: `q${queueCount++}` };
  return after(first(op, [], attrs), "QueueEnqueueV2", [x]);
}

export const HANDLES: Record<string, Record<string, (x: Tensor) => Tensor>> = {
  resource: {
    Variable: (x) => after(unassigned(x), "AssignVariableOp", x),
    unassigned,
    passedOn: (x) => passedOn(after(unassigned(x), "AssignVariableOp", x)),
    Table: ({ dtype }) =>
      first("AnonymousMutableHashTable", [], { key_dtype: "int64", value_dtype: dtype }),
    DenseTable: ({ dtype, shape }) =>
      first("AnonymousMutableDenseHashTable", [-1n, -2n], {
        value_dtype: dtype,
        value_shape: shape.slice(0, 1),
      }),
    Initialize: ({ dtype }) =>
      first("AnonymousHashTable", [], { key_dtype: "int64", value_dtype: dtype }),
    TensorArray: ({ dtype, size }) => first("TensorArrayV3", [int32(size)], { dtype }),
    Stack: ({ dtype }) => first("StackV2", [int32(4)], { elem_type: dtype }),
    Queue: (x) => filled("FIFOQueueV2", x),
    padding: (x) => filled("PaddingFIFOQueueV2", x),
    shuffling: (x) => filled("RandomShuffleQueueV2", x),
    Mutex: () => first("MutexV2", []),
    Iterator(x) {
      const iterator = first("AnonymousIteratorV3", [], element(x));
      tfn.executeOp("MakeIterator", [dataset(x), iterator]);
      return iterator;
    },
  },
  variant: {
    TensorList: (x) => first("TensorListFromTensor", [x, int32(x.shape.slice(1))]),
    reserved: ({ dtype, size }) =>
      first("TensorListReserve", [int32(-1), int32(size)], { element_dtype: dtype }),
    Dataset: dataset,
    Optional: (x) => first("OptionalFromValue", [[x]]),
    TensorMap: (x) => first("TensorMapInsert", [first("EmptyTensorMap", []), int32(1), x]),
    SparseMatrix: (x) => first("DenseToCSRSparseMatrix", [x, first("Where", [x])]),
    Ragged: (x) => first("RaggedTensorToVariant", [[], x], { batched_input: false }),
  },
};

const numberOf = (value: number | string): number | bigint =>
  typeof value === "string" && /^-?\d+$/.test(value) ? BigInt(value) : Number(value);

function hostOf({ dtype, shape, values }: Data): HostTensor {
  const size = sizeOf(shape);
  if (size === 0)
    return { dtype, shape, data: dtype === "string" ? [] : zeroedArray(dtype, shape) };
  const isWhole = !["float", "complex"].includes(DTYPES[dtype].kind);
  const items = values.map((value) => {
    if (dtype === "string") return Buffer.from(String(value), "latin1");
    return castValues(isWhole ? numberOf(value) : Number(value), dtype);
  });
  const length = arrayLength(dtype, size);
  return hostTensor(
    Array.from({ length }, (_, index) => items[index % items.length]),
    shape,
    dtype,
  );
}

/** The data of every input, flat. */
export const dataOf = ({ inputs }: SweepCall): Tensor[] =>
  inputs.flat().map((input) => fromHost(hostOf(input)));

/** A function is drawn as its dtypes, and returns its inputs or zeros. A loop's condition is false. */
function functionOf([from, to]: DType[][], isCondition: boolean): unknown {
  const types = from.map((dtype) => ({ dtype, shape: null }));
  const body = (inputs: Tensor[]): Tensor[] =>
    to.map((dtype, port) =>
      from[port] === dtype && !isCondition ? inputs[port] : tfn.zeros([], dtype),
    );
  return trace(types, body, { keepDynamic: true }).graph;
}

function attrsOf({ op, attrs }: SweepCall): OpAttrs {
  const revive = (name: string, kind: string, value: unknown): unknown => {
    if (kind === "tensor") return hostOf(value as Data);
    if (kind === "func") return functionOf(value as DType[][], name === "cond");
    if (kind === "float") return Number(value);
    return kind === "int" ? numberOf(value as number) : value;
  };
  return Object.fromEntries(
    opDefOf(op)
      .attrs.filter(({ name }) => name in attrs)
      .map(({ name, kind, list }) => [
        name,
        list && Array.isArray(attrs[name])
          ? attrs[name].map((item) => revive(name, kind, item))
          : revive(name, kind, attrs[name]),
      ]),
  ) as OpAttrs;
}

/** Many faults in a list or a dataset show only when something reads it. */
function readBack(call: SweepCall, handle: Tensor): Tensor[] {
  const { op, inputs } = call;
  const attrs = call.attrs as OpAttrs;
  if (op.includes("TensorList")) {
    const element_dtype = attrs.element_dtype ?? inputs[0][0].dtype;
    return tfn.executeOp("TensorListStack", [handle, int32(-1)], { element_dtype });
  }
  if (!/Dataset(V\d)?$/.test(op) || !attrs.output_types) return [];
  // Repeating nothing two billion times takes as long as it says.
  if (op.includes("Repeat") && inputs[0][0].shape[0] === 0) return [];
  const element = { output_types: attrs.output_types, output_shapes: attrs.output_shapes };
  const iterator = first("AnonymousIteratorV3", [], element);
  tfn.executeOp("MakeIterator", [handle, iterator]);
  return tfn.executeOp("IteratorGetNext", [iterator], element);
}

/** Runs or traces the call on `data`, and gives the results that can be read. */
export function perform(call: SweepCall, data: readonly Tensor[]): Tensor[] {
  const { inputs: args } = opDefOf(call.op);
  const makers = { ...HANDLES.resource, ...HANDLES.variant };
  let next = 0;
  const inputs = call.inputs.map((list, index) => {
    const tensors = list.map(({ handle }) =>
      handle ? makers[handle](data[next++]) : data[next++],
    );
    return (args[index].numberAttr ?? args[index].typeListAttr) ? tensors : tensors[0];
  });
  return tfn.executeOp(call.op, inputs, attrsOf(call)).flatMap((result) => {
    if (result.dtype === "variant") return readBack(call, result);
    return result.dtype === "resource" ? [] : result;
  });
}
