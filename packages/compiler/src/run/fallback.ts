import { dispose, type Tensor } from "@tfn/core";
import {
  applyOp,
  blame,
  type Call,
  checkCall,
  type Executable,
  type Graph,
  isControlFlow,
  isListOp,
  isStateful,
  type Node,
} from "@tfn/core/internal";
import type { Target } from "../ir/target.ts";
import { routeOf } from "../plan/routes.ts";
import type { Runner } from "./compiled-graph.ts";

/** Another engine, behind the backend's eager ops, for the nodes that our kernels do not run. */
export interface Fallback {
  /** Whether it should have a node that our kernels could run too. */
  claims(node: Pick<Node, "op" | "attrs">): boolean;
  /** Throws if the call is unsafe. One that it does not admit runs eagerly. */
  admits(call: Call, inputs: readonly Tensor[]): boolean;
  compile(graph: Graph): Executable;
}

/** A node on fewer elements is over before another thread could start it. */
const SMALLEST_OFFLOAD_SIZE = 1 << 14;

/** Runs a node eagerly or, if that would hold up an asynchronous run's caller, on another thread. */
export function fallbackRunner(target: Target, fallback: Fallback, node: Node): Runner | undefined {
  const { op, name, attrs } = node;
  if (isControlFlow(op) || isStateful(node) || isListOp(op)) return undefined;
  const route = routeOf(target, op, attrs);
  // Sizes say little of what an unknown op or an image decoder costs.
  const isAlwaysSlow = !route || route.implementation?.preload !== undefined;
  let executable: Executable | undefined;

  function compile(args: readonly Tensor[]): Executable {
    const inputs = args.map((_, index) => index);
    const outputs = node.outputs.map((_, port) => args.length + port);
    const types = args.map(({ dtype }) => ({ dtype, shape: null }));
    return fallback.compile({
      name,
      inputs: types,
      nodes: [{ op, name, attrs, inputs, outputs }],
      outputs,
    });
  }

  return {
    *run(args, pacer) {
      if (!pacer || !(isAlwaysSlow || args.some(({ size }) => size >= SMALLEST_OFFLOAD_SIZE)))
        return applyOp(op, args, attrs);
      const call = checkCall(
        op,
        args.map(({ spec }) => spec),
        attrs,
        (index) => args[index].host(),
      );
      try {
        if (!fallback.admits(call, args)) return applyOp(op, args, attrs);
      } catch (error) {
        throw blame(op, error);
      }
      executable ??= compile(args);
      const results: Tensor[] = [];
      try {
        yield* pacer.wait(
          executable.run(args, pacer.signal).then((outputs) => results.push(...outputs)),
        );
      } catch (error) {
        dispose(results);
        throw error;
      }
      return results;
    },
    dispose: () => executable?.dispose(),
  };
}
