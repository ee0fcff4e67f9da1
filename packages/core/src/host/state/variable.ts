/**
 * TensorFlow's resource variables. As on the native backend, each VarHandleOp makes a new variable
 * whatever its name, which lives exactly as long as its handles.
 */
import { tensor } from "../../dispatch/create.ts";
import { op } from "../../dispatch/execute-op.ts";
import {
  type Implementation,
  type Implementations,
  implement,
} from "../../dispatch/implementation.ts";
import type { Attrs } from "../../registry/op-def.ts";
import { type Call, forOps } from "../../rules/rule.ts";
import { type DType, isInteger } from "../../tensor/dtype.ts";
import type { HostObject } from "../../tensor/host-tensor.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { checkDType, checkIndex, checkSameShape, integers, numbersIn } from "../elements.ts";
import { handleOf, hold, notReady, objectIn } from "./handle.ts";

export class Cell implements HostObject {
  static readonly noun = "a variable";
  readonly dtype: DType;
  value: Tensor | undefined = undefined;

  constructor(dtype: DType) {
    this.dtype = dtype;
  }

  /** Borrowed until the next `assign`. */
  read(dtype: DType = this.dtype): Tensor {
    checkDType("the variable", this.dtype, dtype);
    return this.value ?? notReady("the variable has not been assigned a value yet.");
  }

  assign(value: Tensor): Tensor[] {
    checkDType("the variable", this.dtype, value.dtype);
    const held = hold(value);
    this.dispose();
    this.value = held;
    return [];
  }

  dispose(): void {
    this.value?.dispose();
  }
}

type Use<Result> = (value: Tensor, inputs: Tensor[], attrs: Attrs) => Result;

const cellOp = (run: (cell: Cell, inputs: Tensor[], attrs: Attrs) => Tensor[]): Implementation =>
  implement(([handle, ...inputs], { attrs }: Call) => run(objectIn(handle, Cell), inputs, attrs));

const valueFor = (cell: Cell, attrs: Attrs): Tensor => cell.read((attrs.dtype ?? attrs.T) as DType);

const reads = (use: Use<Tensor>): Implementation =>
  cellOp((cell, inputs, attrs) => [use(valueFor(cell, attrs), inputs, attrs)]);

const updates = (use: Use<Tensor>): Implementation =>
  cellOp((cell, inputs, attrs) => cell.assign(use(valueFor(cell, attrs), inputs, attrs)));

const accumulates = (name: string): Implementation =>
  updates((value, [delta]) => {
    checkSameShape("value", delta, value.shape);
    return op(name, [value, delta]);
  });

/** Hands `combine` a vector of checked row numbers, and one row of updates for each. */
const scatters = (combine: (value: Tensor, rows: Tensor, updates: Tensor) => Tensor) =>
  updates((value, [indices, given]) => {
    const [length = 0, ...rowShape] = value.shape;
    if (given.rank > 0) checkSameShape("updates", given, [...indices.shape, ...rowShape]);
    const rows = numbersIn(indices).map((row) => checkIndex(row, length));
    if (rows.length * value.size === 0) return value;
    const shape = integers([rows.length, ...rowShape], "int32");
    const changes = given.rank > 0 ? op("Reshape", [given, shape]) : op("Fill", [shape, given]);
    return combine(value, integers(rows, "int32"), changes);
  });

const scattersProducts = (name: string): Implementation =>
  scatters((value, rows, factors) =>
    op(name, [value, op("UnsortedSegmentProd", [factors, rows, value.shape[0]])]),
  );

const scatterKernels = ["Update", "Add", "Sub", "Min", "Max"].flatMap((kind) => {
  const apply = (...inputs: Tensor[]): Tensor => op(`TensorScatter${kind}`, inputs);
  const policy = ({ bad_indices_policy }: Attrs): Attrs => ({ bad_indices_policy });
  return [
    [
      `ResourceScatter${kind}`,
      scatters((value, rows, changes) => apply(value, op("ExpandDims", [rows, 1]), changes)),
    ],
    [
      `ResourceScatterNd${kind}`,
      {
        ...updates((value, inputs, attrs) =>
          op(`TensorScatter${kind}`, [value, ...inputs], policy(attrs)),
        ),
        supports: ({ T }: Attrs) => T !== "bool" || kind === "Update",
      },
    ],
  ];
});

export const variableKernels: Implementations = {
  VarHandleOp: implement((_, { attrs }: Call) => [
    handleOf("resource", new Cell(attrs.dtype as DType)),
  ]),
  // In TensorFlow too, a resource whose handles are counted outlives DestroyResourceOp.
  ...forOps(
    "DestroyResourceOp DisableCopyOnRead",
    implement(() => []),
  ),
  VarIsInitializedOp: cellOp((cell) => [tensor(cell.value !== undefined)]),
  VariableShape: reads((value, _, attrs) => integers(value.shape, attrs.out_type as DType)),
  ReadVariableOp: reads((value) => value),
  AssignVariableOp: cellOp((cell, [value], attrs) => {
    if (attrs.validate_shape && cell.value) checkSameShape("value", value, cell.value.shape);
    return cell.assign(value);
  }),
  AssignAddVariableOp: accumulates("AddV2"),
  AssignSubVariableOp: accumulates("Sub"),
  ResourceGather: reads((value, [indices], { batch_dims }) => {
    const axis = (batch_dims as number) + ((batch_dims as number) < 0 ? indices.rank : 0);
    return op("GatherV2", [value, indices, axis], { batch_dims: axis });
  }),
  ResourceGatherNd: reads((value, [indices]) => op("GatherNd", [value, indices])),
  ResourceStridedSliceAssign: updates((value, inputs, attrs) =>
    op("TensorStridedSliceUpdate", [value, ...inputs], attrs),
  ),
  ...Object.fromEntries(scatterKernels),
  ResourceScatterMul: scattersProducts("Mul"),
  // The product of a row's integer divisors could wrap.
  ResourceScatterDiv: {
    ...scattersProducts("RealDiv"),
    supports: ({ dtype }) => !isInteger(dtype as DType),
  },
};
