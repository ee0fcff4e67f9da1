/** What a file says of its tensors, checked, and the elements of those that are constants. */

import { type DType, type PartialShape, type Shape, TfnError } from "@tfn/core";
import {
  arrayOfBytes,
  checkShape,
  DTYPES,
  dataViewOf,
  formatShape,
  type HostData,
  type HostTensor,
  invalid,
  isInteger,
  type NumberArray,
  sizeOf,
  unsupported,
  zeroedArray,
} from "@tfn/core/internal";
import { mostUnpackedBytes } from "../../../sources/limits.ts";
import type { Fields, FlatBuffer } from "./flatbuffer.ts";
import { type TENSOR, TENSOR_TYPES } from "./schema.ts";
import { densify } from "./sparse.ts";

/** An integer stands for (integer - zeroPoint) * scale. There is one of each, or one for each index along `axis`. */
export interface Scaling {
  readonly scales: readonly number[];
  readonly zeroPoints: readonly number[];
  readonly axis: number;
}

export interface TensorDef {
  readonly name: string;
  readonly dtype: DType;
  /** With the inputs as the file declares them. [] may also be a rank that it does not know. */
  readonly shape: Shape;
  /** The same with -1 for each size that is meant to vary, or null if the rank may. */
  readonly shapeSignature: PartialShape;
  readonly scaling: Scaling | undefined;
  /** The state of a recurrent op, which lasts from one run to the next. */
  readonly isVariable: boolean;
  readonly constant: HostTensor | undefined;
}

type Stored = Fields<typeof TENSOR>;

export function dtypeOf(code: number): DType {
  const type = TENSOR_TYPES[code] ?? invalid(`a tensor has the unknown type ${code}.`);
  return type === "int4" ? "int8" : type;
}

function scalingOf({ name, shape, quantization }: Stored, dtype: DType): Scaling | undefined {
  if (!quantization || !isInteger(dtype)) return undefined;
  const { scales, zeroPoints, detailsType } = quantization;
  if (detailsType !== 0)
    unsupported(`tensor ${name} is quantised by blocks, or in a way of its own.`);
  // Old converters give a scale of 0 to integers that are just integers.
  if (scales.every((scale) => scale === 0)) return undefined;
  // The bias of a depthwise convolution may name its filter's axis.
  const axis = shape.length === 1 ? 0 : quantization.axis;
  const fits = scales.length === 1 || scales.length === shape[axis];
  if (!fits || ![0, 1, scales.length].includes(zeroPoints.length) || !scales.every(Number.isFinite))
    invalid(`the scales of tensor ${name} are not finite, or do not fit its shape.`);
  const isShared = zeroPoints.every((each) => each === zeroPoints[0]);
  return { scales, zeroPoints: isShared ? [zeroPoints[0] ?? 0] : zeroPoints, axis };
}

/** A count, the offset at which each string starts and the last one ends, and the bytes. */
function stringsIn(bytes: Uint8Array, count: number): Uint8Array[] | undefined {
  const view = dataViewOf(bytes);
  if (bytes.length < 4 * (count + 2) || view.getInt32(0, true) !== count) return undefined;
  const strings: Uint8Array[] = [];
  for (let index = 1; index <= count; index++) {
    const [start, end] = [view.getUint32(4 * index, true), view.getUint32(4 * index + 4, true)];
    if (start > end || end > bytes.length) return undefined;
    strings.push(bytes.subarray(start, end));
  }
  return strings;
}

/** Two in a byte, the first in its low bits. */
function nibblesIn(bytes: Uint8Array, count: number): Int8Array | undefined {
  if (bytes.length !== Math.ceil(count / 2)) return undefined;
  return new Int8Array(count).map((_, at) => (bytes[at >> 1] << (at & 1 ? 24 : 28)) >> 28);
}

export class TensorReader {
  private readonly file: FlatBuffer;
  private readonly buffers: readonly Uint8Array[];
  /** Tensors that share a buffer share an array, and so what is packed from it. */
  private readonly decoded = new Map<string, HostData | undefined>();
  private bytesLeft: number;

  constructor(file: FlatBuffer, buffers: readonly Uint8Array[]) {
    this.file = file;
    this.buffers = buffers;
    this.bytesLeft = file.bytes.length + mostUnpackedBytes(file.bytes.length);
  }

  read(stored: Stored): TensorDef {
    const { name, isVariable } = stored;
    const dtype = dtypeOf(stored.type);
    const shape = checkShape(stored.shape.map((size) => (size === -1 ? 1 : size)));
    const signature = stored.shapeSignature.length > 0 ? stored.shapeSignature : stored.shape;
    if (signature.length !== shape.length || signature.some((size) => size < -1))
      invalid(
        `tensor ${name} has the shapes ${formatShape(shape)} and [${signature.slice(0, 16)}].`,
      );
    const data = this.elementsOf(stored, dtype, shape);
    const constant = data && { dtype, shape, data };
    const scaling = scalingOf(stored, dtype);
    const shapeSignature = shape.length > 0 || stored.hasRank ? signature : null;
    return { name, dtype, shape, shapeSignature, scaling, isVariable, constant };
  }

  /** Counts against the limit on the memory that a file's tensors may take. */
  reserve(dtype: DType, size: number): void {
    this.bytesLeft -= size * (DTYPES[dtype].bytes || 64);
    if (this.bytesLeft >= 0) return;
    const message = "the file is corrupt: its tensors are far larger than the file itself.";
    throw new TfnError("INVALID_FILE", message);
  }

  private elementsOf(stored: Stored, dtype: DType, shape: Shape): HostData | undefined {
    const { name, buffer, type, sparsity } = stored;
    const size = sizeOf(shape);
    if (stored.isVariable) this.reserve(dtype, size);
    if (buffer === 0) return undefined;
    const bytes = this.buffers[buffer] ?? invalid(`tensor ${name} names a buffer that is missing.`);
    if (bytes.length === 0 && !sparsity) return undefined;
    const key = `${buffer} ${type} ${size}`;
    if (sparsity || !this.decoded.has(key)) {
      this.decoded.set(key, this.decode(stored, dtype, shape, bytes));
    }
    return (
      this.decoded.get(key) ??
      invalid(`tensor ${name} is ${dtype} ${formatShape(shape)}, but has ${bytes.length} bytes.`)
    );
  }

  private decode(
    { type, sparsity }: Stored,
    dtype: DType,
    shape: Shape,
    bytes: Uint8Array,
  ): HostData | undefined {
    const size = sizeOf(shape);
    const width = DTYPES[dtype].bytes;
    if (sparsity || size <= 2 * bytes.length) this.reserve(dtype, size);
    if (dtype === "string") return stringsIn(bytes, size);
    if (TENSOR_TYPES[type] === "int4") return nibblesIn(bytes, size);
    if (!Number.isInteger(bytes.length / width)) return undefined;
    const elements = arrayOfBytes(dtype, bytes);
    if (!sparsity) return bytes.length === size * width ? elements : undefined;
    const dense = zeroedArray(dtype, shape) as NumberArray;
    densify(this.file, sparsity, shape, elements as NumberArray, dense);
    return dense;
  }
}
