import { type Attrs, type DType, forOps, isHalf, opTable } from "@tfn/core/internal";
import { buildContraction } from "../dense/contraction.ts";
import { buildConvolution, buildFilterGradient, buildInputGradient } from "../dense/convolution.ts";
import type { Builder, Instruction, Value } from "../ir.ts";
import { type Lowering, type Lowerings, lowering } from "../lowering.ts";

export type BuildResult = (instruction: Instruction<never, never>, build: Builder) => Value;

/** The ops that become a Linear, and can then take an epilogue. */
export const LINEAR_OPS: ReadonlyMap<string, BuildResult> = opTable<BuildResult>(
  forOps("MatMul BatchMatMul BatchMatMulV2 BatchMatMulV3 Einsum", buildContraction),
  forOps("Conv2D Conv3D DepthwiseConv2dNative", buildConvolution),
  forOps(
    "Conv2DBackpropInput Conv3DBackpropInputV2 DepthwiseConv2dNativeBackpropInput",
    buildInputGradient,
  ),
);

export const supports = ({ T, Tout }: Attrs): boolean => !isHalf((T ?? Tout) as DType);

export const builtBy = (buildResult: BuildResult): Lowering =>
  lowering(
    (instruction, emit) => emit.alias(instruction.outputs[0], buildResult(instruction, emit)),
    { supports },
  );

export const denseLowerings: Lowerings = {
  ...Object.fromEntries([...LINEAR_OPS].map(([op, buildResult]) => [op, builtBy(buildResult)])),
  ...forOps(
    "Conv2DBackpropFilter Conv3DBackpropFilterV2 DepthwiseConv2dNativeBackpropFilter",
    builtBy(buildFilterGradient),
  ),
};
