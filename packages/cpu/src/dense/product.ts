import { fusedOp, isConstant, type Linear, type Product, type Value } from "@tfn/compiler";
import { isLess, roundUp, stridesOf, times } from "@tfn/core/internal";
import { type EPILOGUE, GEMM, GENERIC_GEMM, PACK_MATRIX } from "../commands/dense.ts";
import type { Fields } from "../commands/schema.ts";
import { type Emitter, lowers } from "../lowering.ts";

interface Matrices extends Record<"k" | "n" | "strideK" | "strideN", number> {
  readonly batch: readonly number[];
}

const PACK = fusedOp<Matrices>("PackMatrix");

export const lowerPack = lowers(PACK, ({ geometry, inputs, outputs }, emit) =>
  emit.command(PACK_MATRIX, { ...geometry, b: inputs[0], packed: outputs[0] }),
);

/** The result has the batch axes, and then one for a packed matrix. */
export function pack(emit: Emitter, b: Value, matrices: Matrices): Value {
  const { k, n, batch } = matrices;
  const sizes = batch.filter((_, index) => index % 2 === 0);
  const shape = [...sizes, times(k, roundUp(n, emit.target.lanes))];
  return emit.fused(PACK, [b], matrices, [{ dtype: "float32", shape }])[0];
}

/** The packed right operand of a product, and its stride along each batch axis. */
export function packWeights(emit: Emitter, b: Value, { n, k, batch }: Product): [Value, number[]] {
  const axes = batch.flatMap((axis) => [axis.b ? axis.size : 1, axis.b]);
  const packed = pack(emit, b, { k: k.size, n: n.size, strideK: k.b, strideN: n.b, batch: axes });
  return [packed, batch.map((axis, index) => axis.b && stridesOf(packed.shape)[index])];
}

export const epilogueFields = ({
  bias,
  scales,
  shifts,
  residual,
  offsets,
  slopes,
  low = -Infinity,
  high = Infinity,
  curve = "none",
}: Partial<Linear<unknown>>): Fields<typeof EPILOGUE> => ({
  bias,
  scales,
  shifts,
  residual,
  offsets,
  slopes,
  low,
  high,
  curve,
});

export function emitProduct(emit: Emitter, linear: Linear<Product>, y: Value): void {
  const { m, n, k, batch } = linear.operation;
  const isFloat32 = y.dtype === "float32";
  // One or two columns that run along k are multiplied as they are, by dot products.
  const packed = isFloat32 && isConstant(linear.weights) && (isLess(2, n.size) || k.b !== 1);
  const [b, batchStrides] = packed
    ? packWeights(emit, linear.weights, linear.operation)
    : [linear.weights, batch.map((axis) => axis.b)];
  const fields = {
    a: linear.x,
    b,
    y,
    m: m.size,
    n: n.size,
    k: k.size,
    aStrideM: m.a,
    aStrideK: k.a,
    bStrideK: k.b,
    bStrideN: n.b,
    yStrideM: m.y,
    batch: batch.flatMap((axis, index) => [axis.size, axis.a, batchStrides[index], axis.y]),
  };
  if (isFloat32) emit.command(GEMM, { ...epilogueFields(linear), ...fields, packed });
  else emit.command(GENERIC_GEMM, { ...fields, dtype: y.dtype });
}
