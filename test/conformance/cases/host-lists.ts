import { executeOp, type Tensor } from "@tfn/core";
import { op } from "@tfn/core/internal";
import type { AnyCase } from "../case.ts";
import { INVALID, program, times, typesOf } from "./host/helpers.ts";

const dtypes = typesOf("TensorListStack", "element_dtype");
const fails = { error: INVALID };
const like = ({ dtype }: Tensor) => ({ element_dtype: dtype });
const fromTensor = (x: Tensor, shape: number | number[] = -1) =>
  op("TensorListFromTensor", [x, shape]);
const reserve = (x: Tensor, shape: number | number[], count: number) =>
  op("TensorListReserve", [shape, count], like(x));
const empty = (x: Tensor, capacity = -1) => op("EmptyTensorList", [-1, capacity], like(x));
const stack = (list: Tensor, x: Tensor, shape: number | number[] = -1) =>
  op("TensorListStack", [list, shape], like(x));
const get = (list: Tensor, index: number, x: Tensor) =>
  op("TensorListGetItem", [list, index, -1], like(x));
const set = (list: Tensor, index: number, x: Tensor, attrs = {}) =>
  op("TensorListSetItem", [list, index, x], attrs);
const push = (list: Tensor, x: Tensor) => op("TensorListPushBack", [list, x]);
const pop = (list: Tensor, x: Tensor) => executeOp("TensorListPopBack", [list, -1], like(x));

const lists = [
  program(
    "a list from a tensor",
    [[4, 3]],
    (x) => {
      const list = fromTensor(x, [-1]);
      return [
        get(list, 2, x),
        stack(list, x),
        op("TensorListGather", [list, [3, 0, 3], -1], like(x)),
        op("TensorListLength", [list]),
      ];
    },
    { dtypes },
  ),
  program(
    "unset elements are zeros",
    [[2, 3]],
    (x) => {
      const list = set(reserve(x, [-1, 3], 3), 1, x);
      return [
        stack(list, x),
        get(list, 2, x),
        stack(reserve(x, [2], 2), x),
        stack(reserve(x, -1, 0), x, [5]),
        pop(reserve(x, [3], 1), x)[1],
      ];
    },
    { dtypes },
  ),
  program(
    "earlier versions of a list keep their elements",
    [[2], [2]],
    (x, y) => {
      const one = push(empty(x), x);
      const [two, other] = [push(one, y), push(one, x)];
      const [popped, last] = pop(two, x);
      return [...[one, two, other, set(two, 0, y), popped].map((list) => stack(list, x)), last];
    },
    { dtypes },
  ),
  program(
    "scattering into lists",
    [[3, 2]],
    (x) => {
      const list = op("TensorListScatterV2", [x, [4, 0, 2], [2], 6]);
      const more = op("TensorListScatterIntoExistingList", [list, x, [6, 0, 1]]);
      return [list, more, op("TensorListScatter", [x, [1, 3, 1], -1])].map((each) =>
        stack(each, x),
      );
    },
    { dtypes },
  ),
  program(
    "splitting and concatenating lists",
    [[5, 2]],
    (x) => {
      const list = op("TensorListSplit", [x, [-1, 2], [2, 0, 3]]);
      const longer = op("TensorListResize", [list, 4]);
      return [
        ...executeOp("TensorListConcat", [list], like(x)),
        ...executeOp("TensorListConcatV2", [longer, [-1, 2], [2, 0, 3, 4]], like(x)),
        ...executeOp("TensorListConcatV2", [reserve(x, -1, 0), [-1, 3], []], like(x)),
        ...executeOp("TensorListConcatV2", [set(reserve(x, -1, 2), 0, x), -1, []], like(x)),
        ...executeOp(
          "TensorListConcat",
          [op("TensorListConcatLists", [list, list], like(x))],
          like(x),
        ),
      ];
    },
    { dtypes },
  ),
  program(
    "a batch of lists",
    [[2, 3]],
    (x) => {
      const variants = { element_dtype: "variant" } as const;
      const outer = push(push(op("EmptyTensorList", [[], -1], variants), fromTensor(x)), empty(x));
      const pushed = op("TensorListPushBackBatch", [
        op("TensorListStack", [outer, []], variants),
        x,
      ]);
      return [0, 1].map((index) =>
        stack(op("TensorListGetItem", [fromTensor(pushed), index, -1], variants), x),
      );
    },
    { dtypes },
  ),
  program("a list's element shape", [[2, 3]], (x) =>
    [fromTensor(x), fromTensor(x, [-1]), reserve(x, [], 1)].flatMap((list) =>
      ["int32", "int64"].map((shape_type) => op("TensorListElementShape", [list], { shape_type })),
    ),
  ),
  program("resizing a long list", [[300, 2], [2]], (x, y) => {
    const resize = (list: Tensor, size: number) => op("TensorListResize", [list, size]);
    const cut = [0, 1, 15, 16, 17, 256, 257].map((size) =>
      resize(resize(fromTensor(x, [2]), size), 270),
    );
    return [...cut, set(cut[1], 280, y, { resize_if_index_out_of_bounds: true })].map((list) =>
      stack(list, x),
    );
  }),
  program(
    "lists as gradients",
    [[2], [2]],
    (x, y) => {
      const [one, other] = [set(set(reserve(x, [2], 3), 0, x), 1, y), set(reserve(x, -1, 3), 1, x)];
      return [op("ZerosLike", [one]), op("AddN", [[one, other, other]])].map((list) =>
        stack(list, x),
      );
    },
    { tolerance: "accumulated" },
  ),
  program("many pushes and pops", [[2], [2]], (x, y) => {
    const full = times(300, (index) => (index % 3 ? x : y)).reduce(push, empty(x));
    return stack(
      times(45, () => x).reduce((list) => pop(list, x)[0], full),
      x,
    );
  }),
  program("an index past a list's end", [[2, 3]], (x) => get(fromTensor(x), 2, x), fails),
  program("a negative list index", [[2, 3]], (x) => stack(set(fromTensor(x), -1, x), x), fails),
  program(
    "an element of the wrong shape",
    [[2]],
    (x) => stack(set(reserve(x, [3], 1), 0, x), x),
    fails,
  ),
  program(
    "stacking unequal elements",
    [[2], [3]],
    (x, y) => stack(push(push(empty(x), x), y), x),
    fails,
  ),
  program("stacking with no shape", [[2]], (x) => stack(reserve(x, -1, 2), x), fails),
  program("popping an empty list", [[2]], (x) => pop(empty(x), x)[1], fails),
  program("pushing onto a full list", [[2]], (x) => stack(push(push(empty(x, 1), x), x), x), fails),
  program(
    "a list of another dtype",
    [[2]],
    (x) => op("TensorListStack", [fromTensor(x), -1], { element_dtype: "int32" }),
    fails,
  ),
  program(
    "scattering past num_elements",
    [[2]],
    (x) => stack(op("TensorListScatterV2", [x, [0, 2], -1, 2]), x),
    fails,
  ),
  program(
    "splitting by the wrong lengths",
    [[3]],
    (x) => stack(op("TensorListSplit", [x, -1, [1, 1]]), x),
    fails,
  ),
];

const array = (x: Tensor, size: number, attrs = {}) =>
  executeOp("TensorArrayV3", [size], { dtype: x.dtype, ...attrs });
const read = (handle: Tensor, index: number, flow: Tensor, { dtype }: Tensor) =>
  op("TensorArrayReadV3", [handle, index, flow], { dtype });
const write = (handle: Tensor, index: number, x: Tensor, flow: Tensor) =>
  op("TensorArrayWriteV3", [handle, index, x, flow]);

const arrays = [
  program(
    "writing and reading an array",
    [[2]],
    (x) => {
      const [handle, start] = array(x, 1, { dynamic_size: true, clear_after_read: false });
      const flow = write(handle, 2, x, start);
      const results = [
        read(handle, 2, flow, x),
        read(handle, 2, flow, x),
        op("TensorArraySizeV3", [handle, flow]),
      ];
      executeOp("TensorArrayCloseV3", [handle]);
      return results;
    },
    { dtypes: typesOf("TensorArrayReadV3", "dtype") },
  ),
  program(
    "scattering and gathering an array",
    [[3, 2]],
    (x) => {
      const [handle, start] = array(x, 4, { identical_element_shapes: true });
      const flow = op("TensorArrayScatterV3", [handle, [3, 0, 1], x, start]);
      return op("TensorArrayGatherV3", [handle, x.dtype === "string" ? [0, 3] : [0, 2, 3], flow], {
        dtype: x.dtype,
      });
    },
    { dtypes: typesOf("TensorArrayScatterV3", "T") },
  ),
  program(
    "splitting and concatenating an array",
    [[5, 2]],
    (x) => {
      const [handle, start] = array(x, 3);
      const flow = op("TensorArraySplitV3", [handle, x, [1, 0, 4], start]);
      return executeOp("TensorArrayConcatV3", [handle, flow], { dtype: x.dtype });
    },
    { dtypes: typesOf("TensorArraySplitV3", "T") },
  ),
  ...Object.entries({
    "reading a cleared element": (handle, flow, x) => [
      read(handle, 0, flow, x),
      read(handle, 0, flow, x),
    ],
    "writing an element twice": (handle, flow, x) => write(handle, 0, x, flow),
    "writing past a fixed array": (handle, flow, x) => write(handle, 2, x, flow),
    "reading an unwritten element": (handle, flow, x) => read(handle, 1, flow, x),
  } satisfies Record<string, (...inputs: Tensor[]) => unknown>).map(([name, misuse]) =>
    program(
      name,
      [[2]],
      (x) => {
        const [handle, start] = array(x, 2);
        return misuse(handle, write(handle, 0, x, start), x);
      },
      fails,
    ),
  ),
];

export const cases: AnyCase[] = [...lists, ...arrays];
