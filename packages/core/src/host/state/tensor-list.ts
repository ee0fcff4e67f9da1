import { op } from "../../dispatch/execute-op.ts";
import { type Implementations, implement } from "../../dispatch/implementation.ts";
import { type Call, forOps } from "../../rules/rule.ts";
import { invalid } from "../../support/errors.ts";
import type { DType } from "../../tensor/dtype.ts";
import type { PartialShape } from "../../tensor/shape.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import {
  checkDType,
  checkIndex,
  integers,
  misshapen,
  numbersIn,
  range,
  tensorOf,
} from "../elements.ts";
import { handleOf, objectIn, objectsIn } from "./handle.ts";
import {
  commonShape,
  concat,
  isKnown,
  List,
  mergeShapes,
  partialShapeOf,
  split,
  stack,
  tailOf,
  unstack,
  zeros,
} from "./list.ts";

interface ListAttrs {
  readonly element_dtype: DType;
  readonly shape_type: DType;
  readonly element_shape?: PartialShape;
  readonly num_elements: number;
  readonly resize_if_index_out_of_bounds: boolean;
}

function shapeIn(tensor: Tensor): PartialShape {
  const sizes = numbersIn(tensor);
  if (tensor.rank ? sizes.some((size) => size < -1) : sizes[0] !== -1) {
    invalid(`element_shape is a vector of sizes, or -1 for any shape, but is [${sizes}].`);
  }
  return tensor.rank ? sizes : null;
}

function countIn(tensor: Tensor, name: string, least = 0): number {
  const [count] = numbersIn(tensor);
  return count >= least ? count : invalid(`${name} is ${count}, but must be at least ${least}.`);
}

const itemsOf = (list: List, indices: readonly number[] = range(list.length)) =>
  indices.map((index) => list.slots.get(checkIndex(index, list.length)));

/** Makes the handle first, so that the list is freed if `fill` throws. */
function build(list: List, fill?: (list: List) => unknown): Tensor {
  const handle = handleOf("variant", list);
  fill?.(list);
  return handle;
}

const listFrom = (dtype: DType, shape: PartialShape, items: Tensor[]): Tensor[] => [
  build(new List(dtype, shape), (list) => items.map((item, index) => list.set(index, item))),
];

function scatter(into: List, tensor: Tensor, indices: Tensor, bound = Infinity): Tensor[] {
  const fill = (list: List): void => {
    const items = unstack(tensor);
    numbersIn(indices).forEach((index, at) => void list.set(checkIndex(index, bound), items[at]));
  };
  return [build(into, fill)];
}

function checkItem(list: List, item: Tensor): void {
  checkDType("the list", list.dtype, item.dtype);
  mergeShapes(list.elementShape, partialShapeOf(item));
}

const withItem = (list: List, index: number, item: Tensor): Tensor[] => {
  checkItem(list, item);
  return [build(list.copy().set(index, item))];
};

/** An op on the list that is its first input. */
const listOp = (run: (list: List, inputs: Tensor[], attrs: ListAttrs) => Tensor[]) =>
  implement(([handle, ...inputs], { attrs }: Call<unknown, ListAttrs>) => {
    const list = objectIn(handle, List);
    checkDType("the list", list.dtype, attrs.element_dtype ?? list.dtype);
    return run(list, inputs, attrs);
  });

const makesList = (run: (dtype: DType, inputs: readonly Tensor[]) => Tensor[]) =>
  implement((inputs, { attrs }: Call<unknown, ListAttrs>) => run(attrs.element_dtype, inputs));

const wantedShape = (list: List, shape: Tensor): PartialShape =>
  mergeShapes(list.elementShape, shapeIn(shape));

const isVariant = ({ T }: { readonly T?: unknown }): boolean => T === "variant";

export const tensorListKernels: Implementations = {
  EmptyTensorList: makesList((dtype, [shape, capacity]) => [
    build(new List(dtype, shapeIn(shape), 0, numbersIn(capacity)[0])),
  ]),
  TensorListReserve: makesList((dtype, [shape, count]) => [
    build(new List(dtype, shapeIn(shape), countIn(count, "num_elements"))),
  ]),
  TensorListFromTensor: makesList((dtype, [tensor, shape]) => {
    mergeShapes(shapeIn(shape), tensor.shape.slice(1));
    return listFrom(dtype, shapeIn(shape), unstack(tensor));
  }),
  TensorListSplit: makesList((dtype, [tensor, shape, lengths]) => {
    const elementShape = shapeIn(shape);
    if (elementShape?.length === 0) invalid("element_shape must have rank 1 or more.");
    mergeShapes(tailOf(elementShape), tensor.shape.slice(1));
    return listFrom(dtype, elementShape, split(tensor, numbersIn(lengths)));
  }),
  ...forOps(
    "TensorListScatter TensorListScatterV2",
    makesList((dtype, [tensor, indices, shape, count]) => {
      const length = count ? countIn(count, "num_elements", -1) : -1;
      const list = new List(dtype, shapeIn(shape), Math.max(length, 0));
      return scatter(list, tensor, indices, length < 0 ? Infinity : length);
    }),
  ),
  TensorListScatterIntoExistingList: listOp((list, [tensor, indices]) =>
    scatter(list.copy(), tensor, indices),
  ),
  TensorListLength: listOp((list) => [integers(list.length, "int32")]),
  TensorListElementShape: listOp((list, _, attrs) => [
    integers(list.elementShape ?? -1, attrs.shape_type),
  ]),
  TensorListResize: listOp((list, [size]) => [build(list.copy(countIn(size, "size")))]),
  TensorListPushBack: listOp((list, [item]) => {
    const { length, capacity } = list;
    if (capacity !== -1 && length >= capacity) invalid(`the list is full, at ${length} elements.`);
    return withItem(list, length, item);
  }),
  TensorListPopBack: listOp((list, [shape]) => {
    if (list.length === 0) invalid("the list is empty.");
    const item = list.slots.get(list.length - 1) ?? zeros(list.dtype, wantedShape(list, shape));
    return [build(list.copy(list.length - 1)), item];
  }),
  TensorListSetItem: listOp((list, [index, item], attrs) => {
    const bound = attrs.resize_if_index_out_of_bounds ? Infinity : list.length;
    return withItem(list, checkIndex(numbersIn(index)[0], bound), item);
  }),
  TensorListGetItem: listOp((list, [index, shape]) => {
    const [item] = itemsOf(list, numbersIn(index));
    if (item) return [item];
    const wanted = wantedShape(list, shape);
    return [zeros(list.dtype, isKnown(wanted) ? wanted : commonShape(wanted, list.slots.values()))];
  }),
  TensorListStack: listOp((list, [shape], { num_elements }) => {
    if (num_elements !== -1 && num_elements !== list.length) {
      invalid(`num_elements is ${num_elements}, but the list has ${list.length}.`);
    }
    return [stack(list.dtype, wantedShape(list, shape), itemsOf(list))];
  }),
  TensorListGather: listOp((list, [indices, shape]) => [
    stack(list.dtype, wantedShape(list, shape), itemsOf(list, numbersIn(indices))),
  ]),
  ...forOps(
    "TensorListConcat TensorListConcatV2",
    listOp((list, [shape, leading], attrs) => {
      const given = shape ? shapeIn(shape) : (attrs.element_shape ?? null);
      if (given?.length === 0) invalid("element_shape must have rank 1 or more.");
      const lengths = leading ? numbersIn(leading) : [];
      const known = list.slots.values().map((item) => item.shape[0]);
      const agreed = !isKnown(tailOf(given)) && known.every((length) => length === known[0]);
      const usual = given && given[0] >= 0 ? given[0] : agreed ? known[0] : undefined;
      return concat(list.dtype, tailOf(given), itemsOf(list), (at) => usual ?? lengths[at] ?? -1);
    }),
  ),
  TensorListConcatLists: implement(([a, b], { attrs }: Call<unknown, ListAttrs>) => {
    const [firsts, seconds] = [objectsIn(a, List), objectsIn(b, List)];
    firsts.forEach((first, at) => {
      const { dtype, elementShape } = seconds[at];
      for (const held of [first.dtype, dtype]) checkDType("the list", held, attrs.element_dtype);
      if (`${first.elementShape ?? "*"}` !== `${elementShape ?? "*"}`) {
        misshapen("an element", elementShape, first.elementShape);
      }
    });
    const joined = firsts.map((first, at) => {
      const items = itemsOf(seconds[at]);
      const list = first.copy(first.length + items.length);
      items.forEach((item, index) => void (item && list.set(first.length + index, item)));
      return list;
    });
    return [tensorOf("variant", a.shape, joined)];
  }),
  TensorListPushBackBatch: implement(([handles, tensor]) => {
    const items = unstack(tensor);
    const lists = objectsIn(handles, List);
    lists.forEach((list, at) => void checkItem(list, items[at]));
    const pushed = lists.map((list, at) => list.copy().set(list.length, items[at]));
    return [tensorOf("variant", handles.shape, pushed)];
  }),

  // The gradient of a loop starts from a list of zeros, and adds lists up.
  ZerosLike: implement(
    ([handle]) => {
      const source = objectIn(handle, List);
      const fill = (list: List): unknown =>
        itemsOf(source).map((item, index) => item && list.set(index, op("ZerosLike", [item])));
      return [build(source.copy(), fill)];
    },
    { supports: isVariant },
  ),
  AddN: implement(
    (handles) => {
      const lists = handles.map((handle) => objectIn(handle, List));
      const [{ dtype, length }] = lists;
      const shape = lists.reduce<PartialShape>((merged, list) => {
        checkDType("the list", list.dtype, dtype);
        if (list.length !== length)
          invalid(`the lists have ${length} and ${list.length} elements.`);
        return mergeShapes(merged, list.elementShape);
      }, null);
      const fill = (sum: List): void => {
        for (const index of range(length)) {
          const terms = lists.flatMap(({ slots }) => slots.get(index) ?? []);
          if (terms.length > 0) sum.set(index, op("AddN", [terms]));
        }
      };
      return [build(new List(dtype, shape, length), fill)];
    },
    { supports: isVariant },
  ),
};
