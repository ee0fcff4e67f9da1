/** The state through which TensorFlow 1 runs a loop backwards, for a saliency map or a force. */

import { type Implementations, implement } from "../../dispatch/implementation.ts";
import { add } from "../../ops/arithmetic.ts";
import { type Call, checkRank } from "../../rules/rule.ts";
import { invalid } from "../../support/errors.ts";
import type { DType } from "../../tensor/dtype.ts";
import type { HostObject } from "../../tensor/host-tensor.ts";
import { dispose } from "../../tensor/lifetime.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { checkCount, checkDType, checkIndex, checkSameShape, numbersIn } from "../elements.ts";
import { handleOf, hold, objectIn } from "../state/handle.ts";
import { zeros } from "../state/list.ts";
import { TensorArray } from "../state/tensor-array.ts";

class Stack implements HostObject {
  static readonly noun = "a stack";
  readonly items: Tensor[] = [];
  readonly dtype: DType;
  readonly capacity: number;

  constructor(dtype: DType, capacity: number) {
    this.dtype = dtype;
    this.capacity = capacity < 0 ? Infinity : capacity;
  }

  dispose(): void {
    dispose(this.items.splice(0));
  }
}

/** Adds up what is written to one place. A place with no gradient reads as zeros. */
class GradientArray extends TensorArray {
  /** Only their shapes are read, which a freed tensor keeps. */
  private readonly forward: ReadonlyMap<number, Tensor>;

  constructor({ size, attrs, items, elementShape }: TensorArray) {
    super(size, { ...attrs, dynamic_size: false, element_shape: elementShape });
    this.forward = items;
  }

  override write(index: number, item: Tensor): void {
    using before = this.items.get(index);
    if (before) checkSameShape("a gradient", item, before.shape);
    this.items.delete(index);
    super.write(index, before ? add(before, item) : item);
  }

  override read(index: number): Tensor {
    const shape = this.forward.get(checkIndex(index, this.size))?.shape;
    return shape && !this.items.has(index) ? zeros(this.attrs.dtype, shape) : super.read(index);
  }
}

export const loopGradientKernels: Implementations = {
  StackV2: implement(([capacity], { attrs }: Call) => {
    checkRank("max_size", capacity, 0);
    return [handleOf("resource", new Stack(attrs.elem_type as DType, numbersIn(capacity)[0]))];
  }),
  StackPushV2: implement(([handle, item]) => {
    const { items, dtype, capacity } = objectIn(handle, Stack);
    checkDType("the stack", dtype, item.dtype);
    if (checkCount(items.length) >= capacity) invalid(`the stack is full, at ${capacity} items.`);
    items.push(hold(item));
    return [item];
  }),
  StackPopV2: implement(([handle], { attrs }: Call) => {
    const { items, dtype } = objectIn(handle, Stack);
    checkDType("the stack", dtype, attrs.elem_type as DType);
    using item = items.pop() ?? invalid("the stack is empty.");
    return [item.share()];
  }),
  TensorArrayGradV3: implement(([handle, flow], { attrs: { source } }: Call) => {
    const array = objectIn(handle, TensorArray);
    if (array.isClosed) invalid("the array has been closed.");
    if (!array.gradients.has(source))
      array.gradients.set(source, hold(handleOf("resource", new GradientArray(array))));
    return [array.gradients.get(source) as Tensor, flow];
  }),
};
