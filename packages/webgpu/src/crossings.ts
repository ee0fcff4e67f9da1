import { type Crossing, crossingsOf } from "@tfn/compiler";
import type { Graph } from "@tfn/core/internal";
import { gpuTarget } from "./device/target.ts";

/** WebGPU's default limit on a binding. Routes do not depend on it. */
const PAGE_BYTES = 2 ** 27;

/** The nodes of a graph that would run on the CPU. It needs no adapter. */
export const crossingsToCpu = (graph: Graph): Crossing[] =>
  crossingsOf(gpuTarget(PAGE_BYTES), graph);
