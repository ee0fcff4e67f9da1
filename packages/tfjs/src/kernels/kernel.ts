/** What kernels are written with. Whatever a kernel makes and does not return is freed for it. */
import * as tf from "@tensorflow/tfjs";
import { type JitOptions, type Jitted, jit } from "@tfn/core";
import {
  type Attrs,
  activeInterceptor,
  applyOp,
  type DType,
  type HostTensor,
  hostTensor,
  type Shape,
  Storage,
  sameShape,
  specOf,
  Tensor,
  tensor,
  track,
  untracked,
  type Values,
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

const MOST_CONSTANTS = 256;
/** Axes, sizes and scalars come again and again, and making one costs as much as a small op. */
const constants = new Map<number | string, Storage>();

function remembered(key: number | string, make: () => HostTensor): Tensor {
  let storage = constants.get(key);
  if (!storage) {
    if (constants.size >= MOST_CONSTANTS) {
      for (const old of constants.values()) old.release();
      constants.clear();
    }
    const { dtype, shape, data } = make();
    storage = new Storage(specOf(dtype, shape), data).retain();
    constants.set(key, storage);
  }
  return temporary(new Tensor(storage.spec, storage));
}

export function ints(values: number | readonly number[]): Tensor {
  if (typeof values === "number")
    return remembered(values, () => ({ dtype: "int32", shape: [], data: Int32Array.of(values) }));
  let key = "";
  for (let index = 0; index < values.length; index++) key += `${values[index]},`;
  return remembered(key, () => ({
    dtype: "int32",
    shape: [values.length],
    data: new Int32Array(values),
  }));
}

/** A number as a scalar of `dtype`, rounded as a typed array would round it. */
export function scalar(value: number | string, dtype: DType = "float32"): Tensor {
  if (dtype === "int32") return ints(Number(value));
  if (dtype === "string" || Object.is(value, -0)) return constant(value, dtype);
  return remembered(dtype + value, () =>
    hostTensor(dtype === "bool" ? Boolean(value) : value, [], dtype),
  );
}

export function pairs(values: readonly (readonly number[])[]): Tensor {
  const make = () => hostTensor(new Int32Array(values.flat()), [values.length, 2]);
  return remembered(`pairs ${values.join()}`, make);
}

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

const MOST_TRACES = 256;

/** Compiles a kernel of several ops into one pass over the data. */
export function fused(kernel: (inputs: Inputs, attrs: never) => Tensor): Kernel {
  const compiled = traced(kernel, { maxTraces: MOST_TRACES });
  return (inputs, attrs) =>
    activeInterceptor() ? kernel(inputs, attrs) : temporary(compiled(inputs, attrs));
}
