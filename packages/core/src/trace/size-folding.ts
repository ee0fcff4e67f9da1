/** A graph's own arithmetic on shapes, done on free sizes. */

import { fromValues, hostTensor } from "../dispatch/create.ts";
import { op } from "../dispatch/execute-op.ts";
import { SizeStorage } from "../dispatch/size-storage.ts";
import { groupByArg } from "../registry/bind.ts";
import { type Call, forOps, numbersOf, opTable } from "../rules/rule.ts";
import {
  isLess,
  larger,
  minus,
  plus,
  quotient,
  remainder,
  smaller,
  sumOf,
  times,
} from "../sizes/arithmetic.ts";
import { exampleOf } from "../sizes/scope.ts";
import type { DType } from "../tensor/dtype.ts";
import { tidy } from "../tensor/lifetime.ts";
import { sizeOf } from "../tensor/shape.ts";
import { fromHost, type Tensor } from "../tensor/tensor.ts";

/** Computes a call on small constants. */
export type Fold = (call: Call, inputs: readonly Tensor[]) => Tensor[];
type Sizes = readonly number[];
/** Gives the elements of each output, or undefined if it cannot. */
type SizeFold = (call: Call, inputs: readonly Tensor[], fold: Fold) => Sizes[] | undefined;

export const holdsSizes = (dtype: DType): boolean => dtype === "int32" || dtype === "int64";

const elementsOf = ({ dtype, storage }: Tensor): Sizes =>
  storage instanceof SizeStorage ? storage.sizes : numbersOf({ dtype, host: storage.read() });

const binary =
  (operation: (a: number, b: number) => number): SizeFold =>
  ({ outputs: [{ size }] }, inputs) => {
    const [a, b] = inputs.map(elementsOf);
    if (![a, b].every(({ length }) => length === 1 || length === size)) return undefined;
    return [Array.from({ length: size }, (_, at) => operation(a[at] ?? a[0], b[at] ?? b[0]))];
  };

const total =
  (operation: (sizes: Sizes) => number): SizeFold =>
  ({ outputs: [{ size }] }, [x]) =>
    size === 1 ? [[operation(elementsOf(x))]] : undefined;

/** The op moves the sizes' places in a table, whose first entry is the zero that it may pad with. */
const movement: SizeFold = (call, inputs, fold) => {
  const { def, attrs } = call;
  const table = [0];
  const places = groupByArg(def.inputs, attrs, inputs).flatMap((tensors, index) => {
    if (def.inputs[index].typeAttr !== def.outputs[0].typeAttr) return tensors;
    return tensors.map((tensor) => {
      const own = elementsOf(tensor).map((size) => table.push(size) - 1);
      return fromHost(hostTensor(own, tensor.shape, tensor.dtype));
    });
  });
  if (places.some(({ storage }) => storage instanceof SizeStorage)) return undefined;
  return fold(call, places).map((moved) => elementsOf(moved).map((place) => table[place]));
};

const FOLDS: ReadonlyMap<string, SizeFold> = opTable<SizeFold>(
  forOps("Add AddV2", binary(plus)),
  forOps(
    `Pack Unpack Concat ConcatV2 Split SplitV Slice StridedSlice Gather GatherV2 Reshape Squeeze
    ExpandDims Transpose ReverseV2 Tile BroadcastTo Fill Pad PadV2`,
    movement,
  ),
  {
    Sub: binary(minus),
    Mul: binary(times),
    FloorDiv: binary(quotient),
    FloorMod: binary(remainder),
    Maximum: binary(larger),
    Minimum: binary(smaller),
    Neg: (_, [x]) => [elementsOf(x).map((size) => minus(0, size))],
    Cast: (_, [x]) => [elementsOf(x)],
    Sum: total(sumOf),
    Prod: total(sizeOf),
  },
);

/** For small inputs that are sizes or constants. Undefined leaves the op to be recorded. */
export function foldSizes(call: Call, inputs: readonly Tensor[], fold: Fold): Tensor[] | undefined {
  const { op, outputs } = call;
  if (![...inputs, ...outputs].every(({ dtype }) => holdsSizes(dtype))) return undefined;
  const results = tidy(() => FOLDS.get(op)?.(call, inputs, fold));
  const limit = 2 ** (outputs[0].dtype === "int32" ? 31 : 52);
  // Kernels wrap around, and refuse to divide by zero.
  if (!results?.flat().every((size) => isLess(size, limit) && isLess(-limit, size)))
    return undefined;
  return outputs.map(({ dtype, shape }, port) => fromValues(results[port], shape, dtype));
}

/** Up to here, float32 counts in ones as an integer does. */
const MOST_EXACT = 2 ** 24;

/** A range of floats up to a free size, counted in integers so that its length is that size. */
export function rangeOfSizes(inputs: readonly Tensor[]): Tensor | undefined {
  const [{ dtype }] = inputs;
  const isBound = ({ spec, storage }: Tensor): boolean =>
    spec.dtype === dtype && spec.size === 1 && (storage instanceof SizeStorage || !!storage.host);
  if (dtype !== "float32" && dtype !== "float64") return undefined;
  if (!inputs.some(({ storage }) => storage instanceof SizeStorage) || !inputs.every(isBound))
    return undefined;
  const bounds = inputs.flatMap(elementsOf);
  const isExact = (bound: number): boolean =>
    Number.isInteger(exampleOf(bound)) && isLess(bound, MOST_EXACT) && isLess(-MOST_EXACT, bound);
  if (!bounds.every(isExact)) return undefined;
  return tidy(() => op("Cast", [op("Range", bounds, { Tidx: "int32" })], { DstT: dtype }));
}
