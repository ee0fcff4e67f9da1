/** Float32 weights that are held as fewer bits. They enter a graph in the form of quantization.ts. */

import { atOnce, type Work } from "../support/breathing.ts";
import { widenHalves } from "../tensor/half.ts";
import type { HostTensor, NumberArray } from "../tensor/host-tensor.ts";
import { live } from "../tensor/memory.ts";
import { type Shape, sameShape, sizeOf, specOf } from "../tensor/shape.ts";
import { type Handle, type Memory, Storage } from "../tensor/storage.ts";
import { fromHost, Tensor, toHostAsync } from "../tensor/tensor.ts";
import { type Dequantization, dequantize, type NodeWriter } from "./quantization.ts";

/** A pass over this many weights takes well under a millisecond. */
export const PIECE_WEIGHTS: number = 1 << 17;

/** Fewer weights than this, and vectors, save too little to be worth their error or their scales. */
export const isWorthNarrowing = (shape: Shape): boolean =>
  shape.length > 1 && sizeOf(shape) >= 1024;

/** Whoever does not know this class sees a float32 tensor, and pays for widening it. */
export class NarrowTensor implements HostTensor<Float32Array> {
  readonly dtype = "float32";
  readonly shape: Shape;
  /** Halves or integers. Their shape may differ, so that the channels lie on one axis. */
  readonly levels: HostTensor;
  readonly quantization: Dequantization | undefined;
  #wide: WeakRef<Float32Array> | undefined;

  constructor(levels: HostTensor, quantization?: Dequantization, shape: Shape = levels.shape) {
    this.levels = levels;
    this.quantization = quantization;
    this.shape = shape;
  }

  get data(): Float32Array {
    const data = this.#wide?.deref() ?? atOnce(widen(this));
    this.#wide = new WeakRef(data);
    return data;
  }
}

/** How many neighbours in memory belong to one channel. */
export const runLengthOf = ({ levels: { shape }, quantization }: NarrowTensor): number =>
  sizeOf(shape.slice(shape.length - (quantization?.innerAxes ?? 0)));

/** `piece` starts at the element `first`. It rounds where the graph's ops do. */
function scalePiece(piece: Float32Array, first: number, narrow: NarrowTensor): void {
  const { scales, zeroPoints = [0], offsets = [0] } = narrow.quantization as Dequantization;
  const channels = Math.max(scales.length, zeroPoints.length, offsets.length);
  const run = channels > 1 ? runLengthOf(narrow) : Infinity;
  for (let at = 0; at < piece.length; ) {
    const index = Math.floor((first + at) / run);
    const end = Math.min((index + 1) * run - first, piece.length);
    const scale = Math.fround(scales[index % scales.length]);
    const zeroPoint = zeroPoints[index % zeroPoints.length];
    const offset = Math.fround(offsets[index % offsets.length]);
    for (; at < end; at++) piece[at] = Math.fround((piece[at] - zeroPoint) * scale) + offset;
  }
}

export function* widen(narrow: NarrowTensor): Work<Float32Array> {
  const { dtype, data } = narrow.levels as HostTensor<NumberArray>;
  const wide = new Float32Array(data.length);
  for (let first = 0; first < data.length; first += PIECE_WEIGHTS) {
    const levels = data.subarray(first, first + PIECE_WEIGHTS);
    const piece = wide.subarray(first, first + PIECE_WEIGHTS);
    piece.set(dtype === "float16" ? widenHalves(dtype, levels as Uint16Array) : levels);
    if (narrow.quantization) scalePiece(piece, first, narrow);
    yield;
  }
  return wide;
}

/** Adds the nodes that turn `levels`, which stand for those of `narrow`, into its value. */
export function writeWidening<V>(to: NodeWriter<V>, levels: V, narrow: NarrowTensor): V {
  const { shape } = narrow;
  const wide = dequantize(to, levels, narrow.quantization);
  if (sameShape(shape, narrow.levels.shape)) return wide;
  const sizes = { dtype: "int32", shape: [shape.length], data: Int32Array.from(shape) } as const;
  return to.one("Reshape", [wide, to.constant(sizes)]);
}

/** Adds a constant, which stays narrow if it is. */
export const writeWeight = <V>(to: NodeWriter<V>, value: HostTensor): V =>
  value instanceof NarrowTensor
    ? writeWidening(to, to.constant(value.levels), value)
    : to.constant(value);

/** A trace takes its levels as they are. Only an eager op has it make a float32 copy, on that op's backend. */
export class NarrowStorage extends Storage {
  readonly value: NarrowTensor;
  #copy: Storage | undefined;

  constructor(value: NarrowTensor) {
    super(specOf(value.dtype, value.shape), undefined);
    this.value = value;
    live.bytes -= this.#savedBytes;
  }

  override read(): Float32Array {
    return atOnce(widen(this.value));
  }

  override readInSteps(): Work<Float32Array> {
    return widen(this.value);
  }

  override get isSlowToRead(): boolean {
    return true;
  }

  override handleOn(backend: Memory): Handle {
    const { spec } = this;
    this.#copy ??= new Storage(
      spec,
      undefined,
      backend,
      backend.create(spec, this.read()),
    ).retain();
    return this.#copy.handleOn(backend);
  }

  override release(): void {
    super.release();
    if (this.references > 0) return;
    live.bytes += this.#savedBytes;
    this.#copy?.release();
  }

  get #savedBytes(): number {
    return this.spec.byteLength - (this.value.levels.data as NumberArray).byteLength;
  }
}

/** `fromHost`, for a value that may be narrow. */
export function fromWeight(value: HostTensor): Tensor {
  if (!(value instanceof NarrowTensor)) return fromHost(value);
  const storage = new NarrowStorage(value);
  return new Tensor(storage.spec, storage);
}

/** What a tensor holds, in its own shape, if that is narrow. */
export function narrowValueOf(tensor: Pick<Tensor, "storage" | "shape">): NarrowTensor | undefined {
  if (!(tensor.storage instanceof NarrowStorage)) return undefined;
  const [{ value }, { shape }] = [tensor.storage, tensor];
  return sameShape(value.shape, shape)
    ? value
    : new NarrowTensor(value.levels, value.quantization, shape);
}

/** `toHostAsync`, which leaves a narrow value narrow. */
export const weightOf = (tensor: Tensor): Promise<HostTensor> =>
  Promise.resolve(narrowValueOf(tensor) ?? toHostAsync(tensor));
