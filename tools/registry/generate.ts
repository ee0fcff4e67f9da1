// Regenerates the registry snapshot and the types of `raw` from the built addon's libtensorflow.
import { writeFileSync } from "node:fs";
import type { OpDef } from "@tfn/core/internal";
import { decodeOpList } from "../../packages/native/src/op-list.ts";
import { openAddon } from "../../packages/native/src/open-addon.ts";
import { decodeCpuKernels, withImplementedTypes } from "./kernel-types.ts";
import { rawTypesSource } from "./raw-types.ts";
import { snapshotSource } from "./snapshot-text.ts";

/** Internal ops that Grappler leaves in exported graphs. */
const FUSED_OPS = new Set([
  "_FusedBatchNormEx",
  "_FusedConv2D",
  "_FusedDepthwiseConv2dNative",
  "_FusedMatMul",
]);

const isPublic = (op: OpDef): boolean => !op.name.startsWith("_");

const addon = openAddon();
const kernels = decodeCpuKernels(addon.getKernelList());
const ops = decodeOpList(addon.getOpList())
  .filter((op) => isPublic(op) || FUSED_OPS.has(op.name))
  .map((op) => withImplementedTypes(op, kernels.get(op.name)))
  .sort((a, b) => (a.name < b.name ? -1 : 1));

const core = new URL("../../packages/core/src/", import.meta.url);
writeFileSync(new URL("registry/snapshot.gen.ts", core), snapshotSource(ops, addon.version));
writeFileSync(new URL("api/raw.gen.ts", core), rawTypesSource(ops.filter(isPublic), addon.version));
