/** TensorFlow 1's mutable arrays. The float `flow` only orders the ops. */
import { tensor } from "../../dispatch/create.ts";
import { type Implementations, implement } from "../../dispatch/implementation.ts";
import type { Call } from "../../rules/rule.ts";
import { invalid } from "../../support/errors.ts";
import type { DType } from "../../tensor/dtype.ts";
import type { HostObject } from "../../tensor/host-tensor.ts";
import { dispose } from "../../tensor/lifetime.ts";
import type { PartialShape } from "../../tensor/shape.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { checkDType, checkIndex, integers, numbersIn, range } from "../elements.ts";
import { handleOf, hold, objectIn } from "./handle.ts";
import { concat, mergeShapes, split, stack, unstack, zeros } from "./list.ts";

interface ArrayAttrs {
  readonly dtype: DType;
  readonly T?: DType;
  readonly element_shape: PartialShape;
  readonly element_shape_except0: PartialShape;
  readonly dynamic_size: boolean;
  readonly clear_after_read: boolean;
  readonly identical_element_shapes: boolean;
}

export class TensorArray implements HostObject {
  static readonly noun = "a TensorArray";
  readonly attrs: ArrayAttrs;
  elementShape: PartialShape;
  size: number;
  isClosed = false;
  /** An item that has been cleared stays here, disposed. */
  readonly items = new Map<number, Tensor>();

  /** Handles on the arrays of its gradients, by their sources. */
  readonly gradients = new Map<unknown, Tensor>();

  constructor(size: number, attrs: ArrayAttrs) {
    this.size = size;
    this.attrs = attrs;
    this.elementShape = attrs.element_shape;
  }

  write(index: number, item: Tensor): void {
    checkIndex(index, this.attrs.dynamic_size ? Infinity : this.size);
    const merged = mergeShapes(this.elementShape, item.shape);
    if (this.items.has(index)) invalid(`element ${index} has already been written or read.`);
    if (this.attrs.identical_element_shapes) this.elementShape = merged;
    this.size = Math.max(this.size, index + 1);
    this.items.set(index, hold(item));
  }

  read(index: number): Tensor {
    if (!this.items.has(checkIndex(index, this.size))) {
      this.write(index, zeros(this.attrs.dtype, this.elementShape));
    }
    const item = this.items.get(index) as Tensor;
    if (item.isDisposed)
      invalid(`element ${index} was cleared by a read. Set clear_after_read to false.`);
    const result = item.share();
    if (this.attrs.clear_after_read) item.dispose();
    return result;
  }

  dispose(): void {
    this.isClosed = true;
    dispose([this.items, this.gradients]);
  }
}

const arrayOp = (run: (array: TensorArray, inputs: Tensor[], attrs: ArrayAttrs) => Tensor[]) =>
  implement(([handle, ...inputs], { attrs }: Call<unknown, ArrayAttrs>) => {
    const array = objectIn(handle, TensorArray);
    const { dtype } = array.attrs;
    if (array.isClosed) invalid("the array has been closed.");
    checkDType("the array", dtype, attrs.dtype ?? attrs.T ?? dtype);
    return run(array, inputs, attrs);
  });

export const tensorArrayKernels: Implementations = {
  TensorArrayV3: implement(([size], { attrs }: Call<unknown, ArrayAttrs>) => {
    const array = new TensorArray(checkIndex(numbersIn(size)[0], Infinity, "size"), attrs);
    return [handleOf("resource", array), tensor(0)];
  }),
  TensorArraySizeV3: arrayOp((array) => [integers(array.size, "int32")]),
  TensorArrayCloseV3: arrayOp((array) => {
    array.dispose();
    return [];
  }),
  TensorArrayReadV3: arrayOp((array, [index]) => [array.read(numbersIn(index)[0])]),
  TensorArrayWriteV3: arrayOp((array, [index, value, flow]) => {
    array.write(numbersIn(index)[0], value);
    return [flow];
  }),
  TensorArrayGatherV3: arrayOp((array, [indices], { dtype, element_shape }) => {
    array.elementShape = mergeShapes(array.elementShape, element_shape);
    const items = numbersIn(indices).map((index) => array.read(index));
    return [stack(dtype, array.elementShape, items)];
  }),
  TensorArrayScatterV3: arrayOp((array, [indices, value, flow]) => {
    const items = unstack(value);
    numbersIn(indices).forEach((index, at) => void array.write(index, items[at]));
    return [flow];
  }),
  TensorArrayConcatV3: arrayOp((array, _, { dtype, element_shape_except0 }) => {
    const items = range(array.size).map((index) => array.read(index));
    return concat(dtype, element_shape_except0, items, () => -1);
  }),
  TensorArraySplitV3: arrayOp((array, [value, lengths, flow]) => {
    const { size } = lengths;
    if (size < array.size)
      invalid(`the array has ${array.size} elements, but lengths has ${size}.`);
    split(value, numbersIn(lengths)).forEach((item, index) => void array.write(index, item));
    return [flow];
  }),
};
