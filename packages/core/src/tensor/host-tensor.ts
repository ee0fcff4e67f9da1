import { atOnce, copyOfBytes, type Work } from "../support/breathing.ts";
import { invalid, TfnError } from "../support/errors.ts";
import { DTYPES, type DType, isComplex } from "./dtype.ts";
import { formatShape, type Shape, sizeOf } from "./shape.ts";

export type NumberArray =
  | Float32Array
  | Float64Array
  | Int8Array
  | Int16Array
  | Int32Array
  | Uint8Array
  | Uint16Array
  | Uint32Array;
/** Any typed array that can hold a tensor's numbers. */
export type TypedArray = NumberArray | BigInt64Array | BigUint64Array;

/** The element of a resource or variant tensor that lives in TypeScript: a table, a list. */
export interface HostObject {
  /** Called once, when the last tensor that holds the object goes. */
  dispose(): void;
}

/**
 * Row-major elements as TensorFlow stores them: float16 and bfloat16 as their bits, complex
 * numbers as interleaved floats, and strings as bytes.
 */
export type HostData = TypedArray | readonly Uint8Array[] | readonly HostObject[];

/** A tensor as plain data. Its data is never written after it has been handed over. */
export interface HostTensor<Data extends HostData = HostData> {
  readonly dtype: DType;
  readonly shape: Shape;
  readonly data: Data;
}

export const isHostTensor = (value: unknown): value is HostTensor =>
  typeof value === "object" && value !== null && "data" in value && "dtype" in value;

type ArrayClass = {
  new (length: number): TypedArray;
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): TypedArray;
  readonly BYTES_PER_ELEMENT: number;
};

const arrayClassOf = (dtype: DType): ArrayClass =>
  (DTYPES[dtype].array as ArrayClass | undefined) ?? invalid(`${dtype} has no fixed-width form.`);

/** The length of the typed array that holds `size` elements. */
export const arrayLength = (dtype: DType, size: number): number =>
  isComplex(dtype) ? 2 * size : size;

export function zeroedArray(dtype: DType, shape: Shape): TypedArray {
  const ArrayOfDType = arrayClassOf(dtype);
  try {
    return new ArrayOfDType(arrayLength(dtype, sizeOf(shape)));
  } catch (cause) {
    const message = `not enough memory for ${dtype} ${formatShape(shape)}.`;
    throw new TfnError("RESOURCE_EXHAUSTED", message, { cause });
  }
}

/** `size` elements at `byteOffset`, sharing the buffer. */
export const viewArray = (
  dtype: DType,
  buffer: ArrayBufferLike,
  byteOffset: number,
  size: number,
): TypedArray => new (arrayClassOf(dtype))(buffer, byteOffset, arrayLength(dtype, size));

/** Little-endian bytes as elements: a view where they are aligned, and a copy elsewhere. */
export const arrayOfBytes = (dtype: DType, bytes: Uint8Array): TypedArray =>
  atOnce(arrayOfBytesInSteps(dtype, bytes));

export function* arrayOfBytesInSteps(dtype: DType, bytes: Uint8Array): Work<TypedArray> {
  const aligned = bytes.byteOffset % arrayClassOf(dtype).BYTES_PER_ELEMENT === 0;
  const { buffer, byteOffset } = aligned ? bytes : yield* copyOfBytes(bytes);
  return viewArray(dtype, buffer, byteOffset, bytes.length / DTYPES[dtype].bytes);
}

export const bytesOfArray = (array: TypedArray): Uint8Array =>
  new Uint8Array(array.buffer, array.byteOffset, array.byteLength);

export const dataViewOf = (bytes: Uint8Array): DataView =>
  new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

const encoder = new TextEncoder();
// A leading byte-order mark is part of a tensor's value.
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export const encodeText = (text: string): Uint8Array => encoder.encode(text);
export const decodeText = (bytes: Uint8Array): string => decoder.decode(bytes);

/** A string with one character for each byte: a Map key that is exact for any bytes. */
export function keyOfBytes(bytes: Uint8Array): string {
  let key = "";
  for (let start = 0; start < bytes.length; start += 4096) {
    key += Reflect.apply(String.fromCharCode, null, bytes.subarray(start, start + 4096));
  }
  return key;
}

/** The inverse of `keyOfBytes`, which also reads what `atob` gives. */
export function bytesOfRaw(raw: string): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(raw.length);
  for (let index = 0; index < raw.length; index++) bytes[index] = raw.charCodeAt(index);
  return bytes;
}
