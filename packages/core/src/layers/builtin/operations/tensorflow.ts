/**
 * The TensorFlow functions of Keras 2 models that keras.ops lacks. Most take sizes, each of which is
 * a number or else a scalar that the model computes from a shape.
 */
import { tensor } from "../../../create.ts";
import type { DType } from "../../../dtype.ts";
import { executeOp, op } from "../../../execute-op.ts";
import { knownElements } from "../../../symbolic.ts";
import { Tensor } from "../../../tensor.ts";
import * as math from "../../math.ts";
import { promote } from "../../promote.ts";
import { assumeShape, broadcastTo, exampleOf, isFixed, type Size, vectorOf } from "../../sizes.ts";
import { exampleOfUnknownSize } from "../../symbolic-tensor.ts";
import { type Interpolation, resize } from "../resize.ts";
import { asTensor, type Operand, type Table } from "./operands.ts";

type Given = number | Tensor;

function sizeOf(given: Given): Size {
  if (!(given instanceof Tensor)) return given;
  const known = knownElements(given);
  return known
    ? Number(known[0])
    : { scalar: math.cast(given, "int32"), example: exampleOfUnknownSize() };
}

/** `knownSizes` are those that the model's shapes settle, with -1 for the rest. */
type Sized = { readonly knownSizes?: readonly number[] };

function sizesIn(given: readonly Given[] | Tensor, { knownSizes }: Sized): Size[] {
  const items = given instanceof Tensor ? executeOp("Unpack", [given], { num: given.size }) : given;
  return items.map((item, at) =>
    (knownSizes?.[at] ?? -1) >= 0 ? (knownSizes?.[at] as number) : sizeOf(item),
  );
}

/** A size that is left to work out, or that follows from one that varies, varies too. */
const examplesOf = (sizes: readonly Size[]): number[] =>
  sizes.map((size) => (size === -1 ? exampleOfUnknownSize() : exampleOf(size)));

export const TENSORFLOW_OPERATIONS: Readonly<Table> = {
  "tf.shape": ({ outType }: { outType?: DType }, x: Tensor) =>
    op("Shape", [x], { out_type: outType ?? "int32" }),
  "tf.reshape"(options: Sized, x: Tensor, shape: Given[] | Tensor): Tensor {
    const sizes = sizesIn(shape, options);
    return assumeShape(op("Reshape", [x, vectorOf(sizes)]), examplesOf(sizes));
  },
  "tf.tile"(options: Sized, given: Operand, multiples: Given[] | Tensor): Tensor {
    const [x, counts] = [asTensor(given), sizesIn(multiples, options)];
    const shape = x.shape.map((size, axis) =>
      isFixed(counts[axis]) ? size * counts[axis] : exampleOfUnknownSize(),
    );
    return assumeShape(op("Tile", [x, vectorOf(counts)]), shape);
  },
  "tf.broadcast_to"(options: Sized, x: Operand, shape: Given[] | Tensor): Tensor {
    const sizes = sizesIn(shape, options);
    return assumeShape(op("BroadcastTo", [asTensor(x), vectorOf(sizes)]), examplesOf(sizes));
  },
  "tf.fill": (
    { value, dtype, ...options }: Sized & { value: number; dtype?: DType },
    shape: Given[] | Tensor,
  ) => broadcastTo(tensor(value, [], dtype ?? "float32"), sizesIn(shape, options)),
  "tf.range"(
    { dtype }: { dtype?: DType },
    first: Operand,
    limit?: Operand,
    delta?: Operand,
  ): Tensor {
    const bounds = promote(limit == null ? [0, first, delta ?? 1] : [first, limit, delta ?? 1]);
    const values = assumeShape(op("Range", bounds), [exampleOfUnknownSize()]);
    return math.cast(values, dtype ?? values.dtype);
  },
  "tf.resize"(
    { method, antialias, ...options }: Sized & { method?: Interpolation; antialias?: boolean },
    x: Tensor,
    size: Given[] | Tensor,
  ): Tensor {
    const [height, width] = sizesIn(size, options);
    return resize(x, height, width, method ?? "bilinear", antialias);
  },
  "tf.matmul": (flags: Record<string, boolean>, ...operands: Operand[]) =>
    op("BatchMatMulV2", promote(operands), {
      adj_x: Boolean(flags.transposeA || flags.adjointA),
      adj_y: Boolean(flags.transposeB || flags.adjointB),
    }),
  "tf.gather": ({ axis, batchDims = 0 }: Record<string, number>, x: Operand, indices: Operand) =>
    op("GatherV2", [asTensor(x), asTensor(indices), axis ?? batchDims], { batch_dims: batchDims }),
  "tf.gather_nd": (_: unknown, x: Operand, indices: Operand) =>
    op("GatherNd", [asTensor(x), asTensor(indices)]),
  "tf.band_part": ({ numLower, numUpper }: Record<string, number>, x: Tensor) =>
    op("MatrixBandPart", [x, numLower, numUpper]),
  "tf.argmax": ({ axis, outputType }: { axis?: number; outputType?: DType }, x: Tensor) =>
    op("ArgMax", [x, axis ?? 0], { output_type: outputType ?? "int64" }),
};
