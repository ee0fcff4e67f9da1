/** The traits that only saving and the native backend ask about, kept out of a page's download. */
import { traitsIn } from "./traits.ts";

export const STATE_TRAITS = {
  /** Its `dtype` or `T` is that of the variable which it is given. */
  usesVariable: `ReadVariableOp AssignAddVariableOp AssignSubVariableOp
    ResourceCountUpTo ResourceGather ResourceGatherNd ResourceStridedSliceAssign ResourceScatterAdd
    ResourceScatterDiv ResourceScatterMax ResourceScatterMin ResourceScatterMul ResourceScatterSub
    ResourceScatterUpdate ResourceScatterNdAdd ResourceScatterNdMax ResourceScatterNdMin
    ResourceScatterNdSub ResourceScatterNdUpdate ResourceApplyAdaMax ResourceApplyAdadelta
    ResourceApplyAdagrad ResourceApplyAdagradDA ResourceApplyAdagradV2 ResourceApplyAdam
    ResourceApplyAdamWithAmsgrad ResourceApplyAddSign ResourceApplyCenteredRMSProp ResourceApplyFtrl
    ResourceApplyFtrlV2 ResourceApplyGradientDescent ResourceApplyKerasMomentum ResourceApplyMomentum
    ResourceApplyPowerSign ResourceApplyProximalAdagrad ResourceApplyProximalGradientDescent
    ResourceApplyRMSProp ResourceSparseApplyAdadelta ResourceSparseApplyAdagrad
    ResourceSparseApplyAdagradDA ResourceSparseApplyAdagradV2 ResourceSparseApplyCenteredRMSProp
    ResourceSparseApplyFtrl ResourceSparseApplyFtrlV2 ResourceSparseApplyKerasMomentum
    ResourceSparseApplyMomentum ResourceSparseApplyProximalAdagrad
    ResourceSparseApplyProximalGradientDescent ResourceSparseApplyRMSProp`,
  advancesGenerator: "RngReadAndSkip RngSkip",
  changesTable: "LookupTableInsertV2 LookupTableRemoveV2 LookupTableImportV2",
} as const;

export const hasStateTrait: (op: string, trait: keyof typeof STATE_TRAITS) => boolean =
  traitsIn(STATE_TRAITS);
