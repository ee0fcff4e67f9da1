import {
  type Executable,
  type Graph,
  type Handle,
  type Spec,
  specOf,
  type Tensor,
  type TypedAttr,
} from "@tfn/core/internal";
import type { Descriptions } from "./addon.ts";
import { InFlight, runJob } from "./jobs.ts";
import { liftConstants } from "./lift-constants.ts";
import type { Runtime } from "./runtime.ts";

/** A function that is called with a ConfigProto, even an empty one, goes through Grappler. */
const OPTIMIZED: TypedAttr = { name: "config_proto", kind: "string", list: false, value: "" };

/** Compiles a graph to a function that libtensorflow optimises and runs. */
export function compileFunction(runtime: Runtime, source: Graph): Executable {
  const { addon, functions, tensors } = runtime;
  const { graph, constants } = liftConstants(source);
  const numOutputs = graph.outputs.length;
  const op = functions.retainFor([graph], () =>
    runtime.prepareOp(functions.nameOf(graph), [OPTIMIZED], graph.inputs.length, numOutputs),
  );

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

  const specs: Spec[] = [];
  const withIds = <T>(inputs: readonly Tensor[], use: (ids: Handle[]) => T): T =>
    tensors.withIds(inputs, (ids) => use(ids.concat(constantIds)));
  return {
    runSync(inputs) {
      life.checkAlive();
      const described = withIds(inputs, (ids) => addon.executeOp(op, ids));
      return tensors.adopt(described ?? addon.exchange, numOutputs, specs);
    },
    run: (inputs, signal) =>
      life.hold(async () => {
        const described = await runJob<Descriptions>(
          addon,
          (done) => withIds(inputs, (ids) => addon.executeOpAsync(op, ids, done)),
          signal,
        );
        return tensors.adopt(described, numOutputs, specs);
      }),
    dispose: () => life.dispose(),
  };
}
