import { noteRead, watch as sizeWatch, watchedShape } from "../sizes/reading.ts";
import { inSlices } from "../support/breathing.ts";
import { invalid, TfnError } from "../support/errors.ts";
import { type DTYPES, type DType, isHalf, isHandle } from "./dtype.ts";
import { formatTensor, type NestedArray, nest } from "./format.ts";
import { widenHalves } from "./half.ts";
import {
  bytesOfArray,
  decodeText,
  type HostData,
  type HostTensor,
  type TypedArray,
} from "./host-tensor.ts";
import { track, unwatch, watch } from "./lifetime.ts";
import { live } from "./memory.ts";
import { formatShape, type Shape, type Spec, specOf } from "./shape.ts";
import { type Handle, type Memory, Storage } from "./storage.ts";

/** What `data()` gives. float16 and bfloat16 come as Float32Array, which holds them exactly. */
export type TensorData = TypedArray | string[];

/** The dtype of a tensor whose type does not say. Such a tensor passes for one of any dtype. */
// biome-ignore lint/suspicious/noExplicitAny: nothing else is assignable both to and from each dtype.
export type Unstated = any;

/** What `data()` gives for one dtype. */
export type DataOf<D extends DType> = D extends "string"
  ? string[]
  : D extends "float16" | "bfloat16"
    ? Float32Array
    : D extends keyof typeof DTYPES
      ? (typeof DTYPES)[D]["array"] extends {
          readonly prototype: infer Elements extends TypedArray;
        }
        ? Elements
        : never
      : never;

let nextId = 0;

/** Every value that is made from now on has at least this id. */
export const nextTensorId = (): number => nextId;

/** An immutable array of one dtype. Make one with `tensor`, or get one from an op. */
export class Tensor<D extends DType = Unstated> implements Disposable {
  /** @internal Names the value, for the gradient tape. `share` keeps it. */
  readonly id: number;
  /** @internal */
  readonly spec: Spec;
  /** @internal Undefined once disposed. */
  held: Storage | undefined;
  /** @internal Where the collector's safety net has it; see lifetime.ts. */
  watchIndex = -1;

  /** @internal */
  constructor(spec: Spec, storage: Storage, id: number = nextId++) {
    this.id = id;
    this.spec = spec;
    this.held = storage.retain();
    live.tensors++;
    watch(this);
    track(this);
  }

  /** The type of the elements. */
  get dtype(): DType {
    return this.spec.dtype;
  }

  /** The size of each axis. A scalar's is `[]`. */
  get shape(): Shape {
    if (this.spec.ranked) return sizeWatch ? watchedShape(this.spec.shape) : this.spec.shape;
    throw new TfnError(
      "TRACING",
      "This tensor's shape depends on data, so a trace cannot know it.",
    );
  }

  /** The number of axes. */
  get rank(): number {
    return this.spec.ranked ? this.spec.shape.length : this.shape.length;
  }

  /** The number of elements. */
  get size(): number {
    return noteRead(this.spec.size);
  }

  /** Whether it has been freed. Its dtype and shape can still be read. */
  get isDisposed(): boolean {
    return this.held === undefined;
  }

  /** @internal */
  get storage(): Storage {
    if (this.held) return this.held;
    const what = `${this.dtype} ${formatShape(this.spec.shape)}`;
    throw new TfnError("DISPOSED", `A tensor (${what}) was used after it had been disposed.`);
  }

  /** @internal Another handle on the same value, with a lifetime of its own. */
  share(): Tensor<D> {
    return new Tensor(this.spec, this.storage, this.id);
  }

  /** @internal The elements as TensorFlow stores them. Borrowed: never write to them. */
  host<Data extends HostData = HostData>(): Data {
    return this.storage.read() as Data;
  }

  /** A copy of the elements, flat and row-major. Complex numbers are interleaved. */
  dataSync(): DataOf<D> {
    return this.toData(this.host()) as DataOf<D>;
  }

  /** Like `dataSync`, but does not block while a device copies the elements back. */
  async data(): Promise<DataOf<D>> {
    using kept = this.share();
    return kept.toData(await kept.storage.readAsync()) as DataOf<D>;
  }

  /** The elements as nested arrays, or one value for a scalar. */
  arraySync(): NestedArray {
    return nest(this.dataSync(), this.dtype, this.shape);
  }

  /** Like `arraySync`, but does not block while a device copies the elements back. */
  async array(): Promise<NestedArray> {
    return nest(await this.data(), this.dtype, this.shape);
  }

  /** A copy of each string's bytes or, for other dtypes, of all the elements' little-endian bytes. */
  bytesSync(): Uint8Array | Uint8Array[] {
    this.checkReadable();
    if (this.dtype !== "string") return bytesOfArray(this.host<TypedArray>()).slice();
    return this.host<Uint8Array[]>().map((bytes) => new Uint8Array(bytes));
  }

  /** Frees the tensor. Doing so twice is harmless. */
  dispose(): void {
    const storage = this.held;
    if (!storage) return;
    this.held = undefined;
    live.tensors--;
    unwatch(this);
    storage.release();
  }

  /** Lets `using` free it. */
  [Symbol.dispose](): void {
    this.dispose();
  }

  toString(): string {
    return formatTensor(this);
  }

  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.toString();
  }

  private checkReadable(): void {
    if (isHandle(this.dtype)) {
      invalid(`A ${this.dtype} tensor has no data to read.`);
    }
  }

  private toData(data: HostData): TensorData {
    this.checkReadable();
    if (this.dtype === "string") return (data as Uint8Array[]).map(decodeText);
    if (isHalf(this.dtype)) return widenHalves(this.dtype, data as Uint16Array);
    return data === this.storage.host ? (data as TypedArray).slice() : (data as TypedArray);
  }
}

/** Resolves once all of `tensors` can be read at once. Undefined if they can be already. */
export function whenReadable(tensors: readonly Tensor[]): Promise<unknown> | undefined {
  if (tensors.every(({ storage }) => storage.isReadable)) return undefined;
  const storages = new Set(tensors.map(({ storage }) => storage));
  return Promise.all([...storages].map((storage) => storage.isReadable || storage.fetch()));
}

/** Takes over `data` with no copy. */
export function fromHost({ dtype, shape, data }: HostTensor): Tensor {
  const spec = specOf(dtype, shape);
  return new Tensor(spec, new Storage(spec, data));
}

/** Takes over `handle`. */
export const fromHandle = (spec: Spec, backend: Memory, handle: Handle): Tensor =>
  new Tensor(spec, new Storage(spec, undefined, backend, handle));

/** The same elements as a new value, in any shape of the same size. */
export const viewOf = (tensor: Tensor, spec: Spec = tensor.spec): Tensor =>
  new Tensor(spec, tensor.storage);

/** `toHost`, for any backend. The value is that of the moment of the call, and `tensor` may then go. */
export function toHostAsync(tensor: Tensor): Promise<HostTensor> {
  const { dtype, shape, storage } = tensor;
  if (storage.isReadable && !storage.isSlowToRead) return Promise.resolve(toHost(tensor));
  storage.retain();
  const reading = Promise.resolve(
    storage.isSlowToRead ? inSlices(storage.readInSteps()) : storage.readAsync(),
  )
    .then((data) => ({ dtype, shape, data }))
    .finally(() => storage.release());
  // A caller may throw before it comes to wait for this.
  reading.catch(() => {});
  return reading;
}

/** Borrowed, like `Tensor.host`. */
export const toHost = (tensor: Tensor): HostTensor => ({
  dtype: tensor.dtype,
  shape: tensor.shape,
  data: tensor.host(),
});
