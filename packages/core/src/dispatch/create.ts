/** Turns JavaScript values into tensors. docs/tensors.md states the rule. */

import { withSizes } from "../sizes/derive.ts";
import { exampleOf, isFree } from "../sizes/scope.ts";
import { invalid } from "../support/errors.ts";
import { DTYPES, type DType, isComplex, isDType, isHalf } from "../tensor/dtype.ts";
import { halfBits } from "../tensor/half.ts";
import {
  arrayLength,
  encodeText,
  type HostData,
  type HostTensor,
  type TypedArray,
  zeroedArray,
} from "../tensor/host-tensor.ts";
import { checkShape, formatShape, MAX_RANK, type Shape, sizeOf, specOf } from "../tensor/shape.ts";
import { fromHandle, fromHost, Tensor, type Unstated } from "../tensor/tensor.ts";
import { backendIfAny } from "./backend.ts";
import { activeInterceptor } from "./dispatch.ts";
import { asElements, SizeStorage, sizesIn } from "./size-storage.ts";

/** One element of a tensor. */
export type Scalar = number | bigint | boolean | string;
/** Elements in JavaScript: one, a typed array, or nested arrays. */
export type Values = Scalar | TypedArray | Uint8ClampedArray | readonly Values[];
/** A tensor, a variable, or values to make a tensor from. */
export type TensorLike<D extends DType = Unstated> = Tensor<D> | Values;

interface DTypesOfArrays {
  Float32Array: "float32";
  Float64Array: "float64";
  Int8Array: "int8";
  Int16Array: "int16";
  Int32Array: "int32";
  BigInt64Array: "int64";
  Uint8Array: "uint8";
  Uint8ClampedArray: "uint8";
  Uint16Array: "uint16";
  Uint32Array: "uint32";
  BigUint64Array: "uint64";
}

/** The dtype that values get when nothing else decides it, as far as their type tells. */
export type NaturalDType<V, Depth extends 0[] = []> = Values extends V
  ? Unstated
  : V extends number
    ? "float32"
    : V extends bigint
      ? "int64"
      : V extends boolean
        ? "bool"
        : V extends string
          ? "string"
          : V extends { readonly [Symbol.toStringTag]: infer Name extends keyof DTypesOfArrays }
            ? DTypesOfArrays[Name]
            : V extends readonly (infer Item)[]
              ? Depth["length"] extends 6
                ? Unstated
                : [Item] extends [never]
                  ? "float32"
                  : NaturalDType<Item, [0, ...Depth]>
              : Unstated;

// Smaller tensors are often read as shapes or axes, so they stay on the host until an op needs them.
const MOST_BYTES_ON_HOST = 256;

const DTYPE_OF_ARRAY = new Map<string, DType>(
  Object.entries({
    Float32Array: "float32",
    Float64Array: "float64",
    Float16Array: "float16",
    Int8Array: "int8",
    Int16Array: "int16",
    Int32Array: "int32",
    BigInt64Array: "int64",
    Uint8Array: "uint8",
    Uint8ClampedArray: "uint8",
    Uint16Array: "uint16",
    Uint32Array: "uint32",
    BigUint64Array: "uint64",
  } as const),
);
const DTYPE_OF_SCALAR: Partial<Record<string, DType>> = {
  number: "float32",
  bigint: "int64",
  boolean: "bool",
  string: "string",
};

const dtypeOfArray = (values: unknown): DType | undefined =>
  ArrayBuffer.isView(values)
    ? DTYPE_OF_ARRAY.get((values as TypedArray)[Symbol.toStringTag])
    : undefined;

const describe = (value: unknown): string => {
  if (value instanceof Tensor) return "a tensor (join tensors with `stack`)";
  if (typeof value === "object" && value !== null)
    return `a ${value.constructor?.name ?? "object"}`;
  return typeof value === "string" ? JSON.stringify(value.slice(0, 40)) : String(value);
};

/** The dtype that values get when nothing else decides it. */
export function naturalDType(values: Values): DType {
  let first: unknown = values;
  for (let depth = 0; Array.isArray(first) && depth <= MAX_RANK; depth++) {
    first = first.length > 0 ? first[0] : 0;
  }
  return (
    dtypeOfArray(first) ??
    DTYPE_OF_SCALAR[typeof exampleOf(first as number)] ??
    invalid(`cannot make a tensor from ${describe(first)}.`)
  );
}

function flatten(values: Values, dtype: DType): { shape: number[]; flat: ArrayLike<unknown> } {
  // In a string tensor, a Uint8Array is one element.
  const isList = (value: unknown): value is ArrayLike<unknown> =>
    Array.isArray(value) || (dtype !== "string" && dtypeOfArray(value) !== undefined);
  const shape: number[] = [];
  for (let level: unknown = values; isList(level); level = level[0]) {
    if (shape.push(level.length) > MAX_RANK) invalid(`values are nested over ${MAX_RANK} deep.`);
  }
  if (shape.length < 2) return { shape, flat: isList(values) ? values : [values] };
  const flat: unknown[] = [];
  const visit = (level: unknown, axis: number): void => {
    if (!isList(level) || level.length !== shape[axis]) {
      const found = isList(level) ? `${level.length} items` : describe(level);
      invalid(
        `nested arrays are ragged: axis ${axis} has ${shape[axis]} items, and also ${found}.`,
      );
    }
    for (let index = 0; index < level.length; index++) {
      if (axis + 1 < shape.length) visit(level[index], axis + 1);
      else flat.push(level[index]);
    }
  };
  visit(values, 0);
  return { shape, flat };
}

function convert(flat: ArrayLike<unknown>, dtype: DType, size: number): HostData {
  const refuse = (value: unknown, advice = ""): never =>
    invalid(`${describe(value)} cannot be held as ${dtype}.${advice}`);
  if (dtype === "string") {
    return Array.from(flat, (value) => {
      if (typeof value === "string") return encodeText(value);
      return value instanceof Uint8Array ? new Uint8Array(value) : refuse(value);
    });
  }
  const data = zeroedArray(dtype, [size]) as TypedArray & Record<number, number | bigint>;
  const { kind, bytes } = DTYPES[dtype];
  const isExact = kind !== "float" && kind !== "complex";
  // Real values for a complex tensor skip the imaginary parts.
  const step = data.length > flat.length ? 2 : 1;
  const half = isHalf(dtype);
  for (let index = 0; index < flat.length; index++) {
    let value = flat[index];
    if (typeof value === "object" && isFree(value)) value = Number(value);
    if (typeof value !== "number" && typeof value !== "bigint" && typeof value !== "boolean") {
      refuse(value);
    }
    const number = Number(value);
    if (!isExact) data[index * step] = half ? halfBits(dtype, number) : number;
    else if (bytes === 8) {
      if (typeof value === "number" && !Number.isSafeInteger(value)) {
        refuse(value, Number.isInteger(value) ? " Pass a bigint: this number may be rounded." : "");
      }
      data[index] = BigInt(value as number);
      if (data[index] !== BigInt(value as number)) refuse(value);
    } else {
      data[index] = number;
      if (data[index] !== number || (kind === "bool" && number > 1)) refuse(value);
    }
  }
  return data;
}

/** The result's data is `values` itself, not a copy, if that already has the right form. */
function layOut(values: Values, givenShape: Shape | undefined, dtype: DType): HostTensor {
  if (!isDType(dtype))
    invalid(`${describe(dtype)} is not a dtype: ${Object.keys(DTYPES).join(", ")}.`);
  const { shape: nesting, flat } = flatten(values, dtype);
  const shape = givenShape ? checkShape(givenShape).map(Number) : nesting;
  const size = sizeOf(shape);
  const length = arrayLength(dtype, size);
  if (flat.length !== size && flat.length !== length) {
    invalid(`shape ${formatShape(shape)} needs ${length} values, but got ${flat.length}.`);
  }
  const stored = isComplex(dtype) ? (dtype === "complex64" ? "float32" : "float64") : dtype;
  const isReady = dtypeOfArray(flat) === stored && flat.length === length && !isHalf(dtype);
  const data = isReady && !(flat instanceof Uint8ClampedArray) ? flat : convert(flat, dtype, size);
  return { dtype, shape, data: data as HostData };
}

/** Like `tensor`, but gives plain data. */
export function hostTensor(
  values: Values,
  shape?: Shape,
  dtype: DType = naturalDType(values),
): HostTensor {
  return owned(layOut(values, shape, dtype), values);
}

function owned(host: HostTensor, values: Values): HostTensor {
  if (host.data !== values) return host;
  // Not `slice`, which on a Node Buffer makes a view.
  const data = zeroedArray(host.dtype, host.shape);
  data.set(values as never);
  return { ...host, data };
}

/** Like `hostTensor`, but free sizes among the values stay free. */
export function hostOrSizes(values: Values, shape: Shape | undefined, dtype: DType): HostTensor {
  if (!holdsFreeSizes(values) || isComplex(dtype)) return hostTensor(values, shape, dtype);
  const example = hostTensor(withSizes(values, exampleOf), shape, dtype);
  return { ...example, data: asElements(Array.from(flatten(values, dtype).flat as number[])) };
}

/** Like `tensor`, but on the host, and free sizes among the values stay free. */
export function fromValues(values: Values, shape: Shape | undefined, dtype: DType): Tensor {
  const host = hostOrSizes(values, shape, dtype);
  const sizes = sizesIn(host.data);
  if (!sizes) return fromHost(host);
  const spec = specOf(dtype, host.shape);
  return new Tensor(
    spec,
    new SizeStorage(spec, sizes, () => hostTensor(sizes, undefined, dtype).data),
  );
}

const holdsFreeSizes = (values: unknown, depth = 0): boolean =>
  Array.isArray(values)
    ? depth <= MAX_RANK && values.some((item) => holdsFreeSizes(item, depth + 1))
    : isFree(values);

/**
 * Makes a tensor from a scalar, nested arrays, or flat values and a shape. The values are copied.
 * Numbers default to float32, and a typed array to its own dtype. A value that an integer dtype
 * cannot hold exactly is an error.
 *
 * @example
 * tfn.tensor([[1, 2], [3, 4]]);
 * tfn.tensor(new Int32Array([1, 2, 3, 4]), [2, 2]);
 * tfn.tensor([1, 2, 3, 4], [2], "complex64"); // 1+2j, 3+4j
 */
export function tensor<V extends Values, D extends DType = NaturalDType<V>>(
  values: V,
  shape?: Shape | null,
  dtype?: D,
): Tensor<NoInfer<D>> {
  if (activeInterceptor() && holdsFreeSizes(values))
    return fromValues(values, shape ?? undefined, dtype ?? naturalDType(values));
  const host = layOut(values, shape ?? undefined, dtype ?? naturalDType(values));
  const backend = backendIfAny();
  // On a GPU it could no longer be read at once, so there it starts on the host.
  if (backend?.read && ArrayBuffer.isView(host.data) && host.data.byteLength > MOST_BYTES_ON_HOST) {
    const spec = specOf(host.dtype, host.shape);
    return fromHandle(spec, backend, backend.create(spec, host.data));
  }
  return fromHost(owned(host, values));
}
