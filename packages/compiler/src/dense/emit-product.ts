import { stridesOf } from "@tfn/core/internal";
import { type EPILOGUE, GEMM, GENERIC_GEMM, PACK_MATRIX } from "../commands/dense.ts";
import type { Fields } from "../commands/schema.ts";
import { type Builder, fusedOp, type Instruction, isConstant, type Value } from "../ir.ts";
import type { Emitter } from "../lowering.ts";
import type { Linear, Product } from "./linear.ts";
import { roundUp } from "./values.ts";

type Matrices = Omit<Fields<typeof PACK_MATRIX.layout, Value>, "b" | "packed">;

const PACK = fusedOp("PackMatrix", ({ geometry, inputs, outputs }: Instruction<Matrices>, emit) =>
  emit.command(PACK_MATRIX, { ...geometry, b: inputs[0], packed: outputs[0] }),
);

/** The result has the batch axes, and then one for a packed matrix. */
export function pack(build: Builder, b: Value, matrices: Matrices): Value {
  const { k, n, batch } = matrices;
  const shape = [
    ...batch.filter((_, index) => index % 2 === 0),
    k * roundUp(n, build.target.lanes),
  ];
  return build.fused(PACK, [b], matrices, [{ dtype: "float32", shape }])[0];
}

export const epilogueFields = ({
  bias,
  residual,
  slopes,
  low = -Infinity,
  high = Infinity,
  curve = "none",
}: Partial<Linear<unknown>>): Fields<typeof EPILOGUE, Value> => ({
  bias,
  residual,
  slopes,
  low,
  high,
  curve,
});

export function emitProduct(emit: Emitter, linear: Linear<Product>, y: Value): void {
  const { m, n, k, batch } = linear.operation;
  const isFloat32 = y.dtype === "float32";
  // One or two columns that run along k are multiplied as they are, by dot products.
  const packed = isFloat32 && isConstant(linear.weights) && (n.size > 2 || k.b !== 1);
  let b = linear.weights;
  let batchStrides = batch.map((axis) => axis.b);
  if (packed) {
    const axes = batch.flatMap((axis) => [axis.b ? axis.size : 1, axis.b]);
    b = pack(emit, b, { k: k.size, n: n.size, strideK: k.b, strideN: n.b, batch: axes });
    batchStrides = batch.map((axis, index) => axis.b && stridesOf(b.shape)[index]);
  }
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
