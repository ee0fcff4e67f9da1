import type { Implementation } from "../implementation.ts";
import { opTable } from "../rules/rule.ts";
import { controlFlowKernels } from "./control-flow.ts";

export const HOST_KERNELS: ReadonlyMap<string, Implementation> =
  opTable<Implementation>(controlFlowKernels);
