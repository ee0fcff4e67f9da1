import type { DType } from "@tfn/core";
import { type Attrs, forOps, isHalf, opTable } from "@tfn/core/internal";
import type { Builder, Instruction, Value } from "../ir/ir.ts";
import type { Emitter, Lowering, Lowerings } from "../ir/target.ts";
import { buildContraction } from "./contraction.ts";
import { buildConvolution, buildFilterGradient, buildInputGradient } from "./convolution.ts";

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

export const isNotHalf = ({ T, Tout }: Attrs): boolean => !isHalf((T ?? Tout) as DType);

/** Lowers an op to whatever `buildResult` makes of it. Halves are widened first. */
export const builtBy = (buildResult: BuildResult): Lowering => ({
  lower: (instruction: Instruction<never, never>, emit: Emitter) =>
    emit.alias(instruction.outputs[0], buildResult(instruction, emit)),
  supports: isNotHalf,
});

/** For a target that lowers Linear and FilterGradient. */
export const linearLowerings: Lowerings = {
  ...Object.fromEntries([...LINEAR_OPS].map(([op, buildResult]) => [op, builtBy(buildResult)])),
  ...forOps(
    "Conv2DBackpropFilter Conv3DBackpropFilterV2 DepthwiseConv2dNativeBackpropFilter",
    builtBy(buildFilterGradient),
  ),
};
