/** What kernels are written with. Whatever a kernel makes and does not return is freed for it. */
import * as tf from "@tensorflow/tfjs";
import {
  type DType,
  type JitOptions,
  type Jitted,
  jit,
  type Shape,
  Tensor,
  tensor,
  type Values,
} from "@tfn/core";
import {
  type Attrs,
  activeInterceptor,
  applyOp,
  hostTensor,
  KeyTrie,
  Storage,
  sameShape,
  specOf,
  track,
  untracked,
  viewOf,
} from "@tfn/core/internal";
import { startIfNeeded } from "../start-up.ts";
import { store } from "../store.ts";

/** By TF.js's names for them. A kernel with any number of inputs has them by position. */
export type Inputs = Readonly<Record<string, Tensor>>;
export type Kernel = (inputs: Inputs, attrs: never) => Tensor | Tensor[];
export type Kernels = Readonly<Record<string, Kernel>>;

/** The tensors that the kernels now running have made. */
const temporaries: Tensor[] = [];

export function temporary(made: Tensor): Tensor {
  temporaries.push(made);
  return made;
}

function takeOver(result: Tensor, start: number): Tensor {
  const index = temporaries.indexOf(result, start);
  if (index < 0) return result.share();
  temporaries[index] = temporaries[temporaries.length - 1];
  temporaries.pop();
  return result;
}

/** The results belong to the caller, and to no `tidy` of tfn's. */
export function scoped<Result extends Tensor | Tensor[]>(body: () => Result): Result {
  startIfNeeded();
  return untracked(() => {
    const start = temporaries.length;
    try {
      const result: Tensor | Tensor[] = body();
      return (
        Array.isArray(result) ? result.map((one) => takeOver(one, start)) : takeOver(result, start)
      ) as Result;
    } finally {
      while (temporaries.length > start) temporaries.pop()?.dispose();
    }
  });
}

export function runAll(op: string, inputs: readonly Tensor[], attrs?: Attrs): Tensor[] {
  const results = applyOp(op, inputs, attrs);
  for (const result of results) temporaries.push(result);
  return results;
}

export const run = (op: string, inputs: readonly Tensor[], attrs?: Attrs): Tensor =>
  runAll(op, inputs, attrs)[0];

export const constant = (values: Values, dtype: DType = "float32"): Tensor =>
  temporary(tensor(values, null, dtype));

const MOST_CONSTANT_NODES = 1024;
/** Axes, sizes and scalars come again and again, and copying one in costs as much as a small op. */
let constants = new KeyTrie<Storage>();
let heldConstants: Storage[] = [];

/** `values` are rounded as a typed array would round them. */
function remembered(values: Values, dtype: DType): Tensor {
  if (constants.census.nodes > MOST_CONSTANT_NODES) {
    for (const old of heldConstants) old.release();
    [constants, heldConstants] = [new KeyTrie(), []];
  }
  const node = constants.child(dtype).byValue(values);
  if (!node.entry) {
    const { shape, data } = hostTensor(values, undefined, dtype === "int32" ? "float64" : dtype);
    const rounded = dtype === "int32" ? new Int32Array(data as Float64Array) : data;
    node.entry = new Storage(specOf(dtype, shape), rounded).retain();
    heldConstants.push(node.entry);
  }
  return temporary(new Tensor(node.entry.spec, node.entry));
}

export const ints = (values: number | readonly number[]): Tensor => remembered(values, "int32");

export function scalar(value: number | string, dtype: DType = "float32"): Tensor {
  if (dtype === "string") return constant(value, dtype);
  if (dtype === "int32") return ints(Number(value));
  return remembered(dtype === "bool" ? Boolean(value) : value, dtype);
}

export const pairs = (values: readonly (readonly number[])[]): Tensor =>
  values.length > 0 ? remembered(values, "int32") : reshape(ints([]), [0, 2]);

/** Null stands for every axis. TF.js's own parser is slow, so one plain axis goes round it. */
export const axesOf = (x: Tensor, axis: number | number[]): number[] =>
  Number.isInteger(axis) && (axis as number) >= 0 && (axis as number) < x.rank
    ? [axis as number]
    : tf.util.parseAxisParam(axis, x.shape as number[]);

export const cast = (x: Tensor, dtype: DType): Tensor =>
  x.dtype === dtype ? x : run("Cast", [x], { DstT: dtype });
export const float = (x: Tensor): Tensor => cast(x, "float32");
export const int32 = (x: Tensor): Tensor => cast(x, "int32");
export const int64 = (x: Tensor): Tensor => cast(x, "int64");

/** TF.js counts with booleans, and TensorFlow does not. */
export const numeric = (x: Tensor): Tensor => (x.dtype === "bool" ? int32(x) : x);

/** The nearest of TF.js's five dtypes. */
export function narrow(x: Tensor): Tensor {
  if (x.dtype.includes("int")) return int32(x);
  if (x.dtype.includes("float")) return float(x);
  return x.dtype === "complex128" ? cast(x, "complex64") : x;
}

const kindOf = (dtype: string): string | undefined => /int|float|complex/.exec(dtype)?.[0];

/** An int32 stands for any integer, and a float32 for any float. Other mismatches are left to be refused. */
export const widen = (input: Tensor, dtype: DType = input.dtype): Tensor =>
  kindOf(dtype) && kindOf(dtype) === kindOf(input.dtype) ? cast(input, dtype) : input;

export const reshape = (x: Tensor, shape: Shape): Tensor =>
  sameShape(x.shape, shape) ? x : run("Reshape", [x, ints(shape)]);

export const transpose = (x: Tensor, order: readonly number[]): Tensor =>
  run("Transpose", [x, ints(order)]);

export const filled = (shape: Shape, value: number | string, dtype?: DType): Tensor =>
  run("Fill", [ints(shape), scalar(value, dtype)]);

/** The tfn tensor for a TF.js tensor. It lasts as long as the enclosing `scoped`. */
export function borrow({ dataId, shape, dtype }: tf.TensorInfo): Tensor {
  const held = store.held(dataId);
  // TF.js's cpu backend shares one `dataId` between a tensor and its lossless casts.
  const typed = cast(held, dtype);
  if (sameShape(typed.shape, shape)) return typed;
  // A view is quicker than the op, but a trace would not record it.
  if (activeInterceptor()) return reshape(typed, shape);
  return temporary(viewOf(typed, specOf(dtype, [...shape])));
}

/** A kernel that is the op `op`, with these of its inputs in this order. */
export const direct =
  (op: string, ...names: string[]): Kernel =>
  (inputs) =>
    run(
      op,
      names.map((name) => inputs[name]),
    );

/** `jit`, for a function that is written with the helpers here. */
export const traced = <Args extends unknown[], Result extends Tensor | Tensor[]>(
  body: (...args: Args) => Result,
  options?: JitOptions,
): Jitted<Args, Result> =>
  jit((...args: Args) => {
    const result = scoped(() => body(...args));
    // The trace frees what it tracks.
    for (const one of [result].flat() as Tensor[]) track(one);
    return result;
  }, options);
