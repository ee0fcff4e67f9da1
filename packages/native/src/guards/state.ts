/** Guards that ask a variable or a list what it holds. */

import { type DType, dispose, type Shape, type Tensor } from "@tfn/core";
import {
  applyOp,
  checkCall,
  formatShape,
  invalid,
  numbersIn,
  sameShape,
  specOf,
} from "@tfn/core/internal";
import { type Guard, placeOf } from "./guard.ts";

function shapeOfVariable(handle: Tensor): Shape {
  using shape = applyOp("VariableShape", [handle], { out_type: "int64" })[0];
  return numbersIn(shape);
}

/** The input `name` has one of the variable's rows for each index. */
export const rowsOfVariable =
  (name: string, mayBeScalar = false): Guard =>
  (call) => {
    const [rows, indices] = [name, "indices"].map((each) => call.inputs[placeOf(call, each)].shape);
    return ([handle]) => {
      const shape = shapeOfVariable(handle);
      if (shape.length === 0) invalid("the variable is a scalar, so it has no rows.");
      const wanted = [...indices, ...shape.slice(1)];
      if (sameShape(rows, wanted) || (mayBeScalar && rows.length === 0)) return;
      invalid(`${name} must have shape ${formatShape(wanted)}, but has ${formatShape(rows)}.`);
    };
  };

/** An optimizer's slots have the shape of the variable that they serve. */
export const slotsFitVariable: Guard = ({ inputs }) => {
  const count = inputs.filter(({ dtype }) => dtype === "resource").length;
  if (count < 2) return undefined;
  return (handles) => {
    const [shape, ...slots] = handles.slice(0, count).map(shapeOfVariable);
    const other = slots.find((slot) => !sameShape(slot, shape));
    if (other) invalid(`var is ${formatShape(shape)}, but a slot is ${formatShape(other)}.`);
  };
};

/** With batch axes, applies the rule for gathering from a plain tensor. */
export const gathersFromVariable: Guard = ({ attrs, inputs: [, { dtype, shape }] }) => {
  const given = attrs.batch_dims as number;
  if (given === 0) return undefined;
  const axis = given + (given < 0 ? shape.length : 0);
  return ([handle]) => {
    const specs = [
      specOf("float32", shapeOfVariable(handle)),
      specOf(dtype, shape),
      specOf("int32", []),
    ];
    checkCall("GatherV2", specs, { batch_dims: axis }, () => Int32Array.of(axis));
  };
};

/** The state of a generator is copied into a result of three elements, however long it is. */
export const holdsRngState: Guard =
  () =>
  ([handle]) => {
    const shape = shapeOfVariable(handle);
    if (shape.length === 1 && shape[0] <= 3) return;
    invalid(`a generator's state has 3 elements at most, but this has ${formatShape(shape)}.`);
  };

/** What a dense table exports, which is its buckets. Other tables export a vector of keys. */
function bucketsOf([table, keys, values]: readonly Tensor[]): Shape[] | undefined {
  try {
    const attrs = { Tkeys: keys.dtype, Tvalues: values.dtype };
    const exported = applyOp("LookupTableExportV2", [table], attrs);
    dispose(exported);
    return exported[0].rank === 2 ? exported.map(({ shape }) => shape) : undefined;
  } catch {
    // It has no entries yet, or the import will say what is wrong.
    return undefined;
  }
}

/** A dense table takes what it imports for its buckets, as they are. */
export const fitsBuckets: Guard = () => (inputs) => {
  const count = inputs[1].shape[0];
  const wanted = bucketsOf(inputs)?.map(([, width]) => [count, width]);
  if (!wanted) return;
  const isPowerOfTwo = count > 0 && (count & (count - 1)) === 0;
  if (isPowerOfTwo && wanted.every((shape, at) => sameShape(inputs[at + 1].shape, shape))) return;
  invalid(
    `a dense table imports what it exported: a power of two of rows, of ${wanted[0][1]} keys and of ${wanted[1][1]} values.`,
  );
};

/** Making an iterator is the one thing that compares a dataset's dtypes with those declared. */
export const keepsElementTypes: Guard = ({ attrs }) => {
  const types = (attrs.output_types ?? attrs.Toutput_types) as readonly DType[];
  const element = { output_types: types, output_shapes: types.map(() => null) };
  return ([dataset]) => {
    using iterator = applyOp("AnonymousIteratorV3", [], element)[0];
    applyOp("MakeIterator", [dataset, iterator]);
  };
};

/** A sparse matrix counts its entries for each batch, or once if it has no batch axis. */
export const sameBatches: Guard = () => (matrices) => {
  const [a, b] = matrices.map((matrix) => {
    using counts = applyOp("SparseMatrixNNZ", [matrix])[0];
    return counts.shape;
  });
  if (!sameShape(a, b)) invalid(`the batches are ${formatShape(a)} and ${formatShape(b)}.`);
};
