import { dispose, type Tensor } from "@tfn/core";
import {
  type Executable,
  type Graph,
  type Handle,
  hasEffects,
  type Spec,
  specOf,
  timed,
  timedAsync,
  untracked,
  WHOLE_GRAPH,
} from "@tfn/core/internal";
import type { TypedAttr } from "@tfn/models/internal";
import type { Descriptions, JobCallback, JobId } from "./addon.ts";
import { grapplerConfig } from "./config.ts";
import { checkOfShapes } from "./guards/index.ts";
import { withIndexChecks } from "./index-checks.ts";
import { InFlight, runJob } from "./jobs.ts";
import { liftConstants } from "./lift-constants.ts";
import { HOST } from "./places.ts";
import type { Runtime } from "./runtime.ts";

/** Grappler fuses a grouped convolution with its bias, and the fused kernel then refuses it. */
const isBadFusion = (error: unknown): boolean =>
  /Fused conv implementation does not support grouped/.test((error as Error).message);

/** Compiles a graph to a function that libtensorflow optimises and runs. */
export function compileFunction(runtime: Runtime, source: Graph): Executable {
  const { addon, functions, tensors } = runtime;
  const isOnGpu = runtime.place.type === "gpu";
  const { graph, constants } = liftConstants(isOnGpu ? withIndexChecks(source) : source);
  const numOutputs = graph.outputs.length;
  const prepare = (fuses: boolean): number => {
    // A function that is called with a ConfigProto, even an empty one, goes through Grappler.
    const config: TypedAttr = {
      name: "config_proto",
      kind: "string",
      list: false,
      value: grapplerConfig(fuses),
    };
    return runtime.prepareOp(functions.nameOf(graph), [config], graph.inputs.length, numOutputs);
  };
  // Only shapes tell whether a convolution is grouped. So a graph that is safe to run twice is
  // fused until that fails, and any other is never fused.
  let fuses = !source.nodes.some(hasEffects);
  let op = functions.retainFor([graph], () => prepare(fuses));
  const stopFusing = (error: unknown): void => {
    if (!isBadFusion(error)) throw error;
    if (!fuses) return;
    const fused = op;
    op = prepare(false);
    fuses = false;
    addon.deleteOp(fused);
  };

  const constantIds: Handle[] = [];
  const life = new InFlight("compiled graph", () => {
    addon.deleteOp(op);
    functions.release([graph]);
    for (const id of constantIds) addon.deleteTensor(id);
  });
  try {
    for (const { dtype, shape, data } of constants)
      constantIds.push(tensors.create(specOf(dtype, shape), data));
  } catch (error) {
    life.dispose();
    throw error;
  }

  const [node, second] = source.nodes;
  const label = node && !second ? { ...WHOLE_GRAPH, op: node.op, node: node.name } : WHOLE_GRAPH;
  const specs: Spec[] = [];
  // Tracing folds constants, and on another device each would be a round trip.
  const checkShapes = runtime.place.name === HOST ? checkOfShapes(source) : undefined;
  const withIds = <T>(inputs: readonly Tensor[], use: (ids: Handle[]) => T): T => {
    checkShapes?.(inputs);
    return tensors.withIds(inputs, (ids) => use(ids.concat(constantIds)));
  };
  const runSync = (inputs: readonly Tensor[]): Tensor[] => {
    const described = timed(label, () => withIds(inputs, (ids) => addon.executeOp(op, ids)));
    return tensors.adopt(described ?? addon.exchange, numOutputs, specs);
  };
  const run = async (inputs: readonly Tensor[], signal?: AbortSignal): Promise<Tensor[]> => {
    const start = (done: JobCallback<Descriptions>): JobId =>
      withIds(inputs, (ids) => addon.executeOpAsync(op, ids, done));
    const described = await timedAsync(label, () => runJob(addon, start, signal));
    return tensors.adopt(described, numOutputs, specs);
  };
  return {
    runSync(inputs) {
      life.checkAlive();
      try {
        return runSync(inputs);
      } catch (error) {
        stopFusing(error);
        return runSync(inputs);
      }
    },
    run: (inputs, signal) =>
      life.hold(async () => {
        const held = untracked(() => inputs.map((input) => input.share()));
        try {
          return await run(held, signal);
        } catch (error) {
          stopFusing(error);
          return await run(held, signal);
        } finally {
          dispose(held);
        }
      }),
    dispose: () => life.dispose(),
  };
}
