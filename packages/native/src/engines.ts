/** Hands each eager call, each graph and each node of it to our kernels or to libtensorflow. */
import { Compiler, type Fallback } from "@tfn/compiler";
import type { TfnError } from "@tfn/core";
import {
  allNodesOf,
  type Backend,
  type Call,
  clearOpCache,
  type Executable,
  expandLoops,
  type Graph,
  inline,
  isStateful,
  isStructural,
  type PreparedOp,
  timed,
} from "@tfn/core/internal";
import { hasAwkwardShapes } from "./awkward-shapes.ts";
import { NativeDevice } from "./device.ts";
import type { EagerOps } from "./eager.ts";
import { unsafeInFunction } from "./guards/index.ts";
import { HOST } from "./places.ts";
import { type Routing, routeOp, type Use } from "./routing.ts";
import type { Runtime } from "./runtime.ts";
import { compileFunction } from "./tensorflow-function.ts";

const ENGINE_NAMES = {
  kernels: "tfn's kernels, one at a time",
  libtensorflow: "libtensorflow",
  typescript: "the host",
};

export class Engines {
  private readonly runtime: Runtime;
  private readonly eager: EagerOps;
  private readonly device: NativeDevice;
  private readonly compiler: Compiler;
  private engine = "auto";
  /** Why libtensorflow runs everything that it can, if it does. */
  private reasonToAvoidKernels: string | undefined;

  constructor(backend: Backend, runtime: Runtime, eager: EagerOps) {
    this.runtime = runtime;
    this.eager = eager;
    this.device = new NativeDevice(runtime);
    const fallback: Fallback = {
      claims: (node) => this.route(node, true).engine !== "kernels",
      admits: (call, inputs) =>
        this.route(call, false).engine === "libtensorflow" &&
        !hasAwkwardShapes(call) &&
        eager.admits(call, inputs),
      compile: (graph) => compileFunction(runtime, graph),
    };
    this.compiler = new Compiler(backend, this.device, { fallback });
  }

  get simd(): string {
    return this.device.simd;
  }

  get blockCount(): number {
    return this.device.blockCount;
  }

  choose(engine: string): void {
    const { name } = this.runtime.place;
    const elsewhere = name === HOST ? undefined : `it runs on ${name}`;
    this.reasonToAvoidKernels = engine === "auto" ? elsewhere : "the engine option asks for it";
    // Eager calls that were prepared earlier chose their engine then.
    if (engine !== this.engine) clearOpCache();
    this.engine = engine;
  }

  /** The engine that the op is routed to prepares it, unless it cannot take these shapes. */
  prepare(call: Call): PreparedOp {
    const { engine } = this.route(call, false);
    if (engine === "kernels") {
      try {
        return this.compiler.prepare(call);
      } catch (error) {
        // Our kernels count in 32 bits, and libtensorflow's in 64.
        const isTooLarge = (error as TfnError).code === "RESOURCE_EXHAUSTED";
        if (!isTooLarge || this.route(call, false, "it is too large").engine === "kernels")
          throw error;
      }
    }
    if (hasAwkwardShapes(call) && this.runtime.place.type === "cpu")
      return this.compiler.prepare(call);
    const prepared = this.eager.prepare(call, engine === "typescript");
    const label = { op: call.op, engine: "libtensorflow" } as const;
    return { ...prepared, run: (inputs) => timed(label, () => prepared.run(inputs)) };
  }

  compile(graph: Graph): Executable {
    return this.runsAsFunction(graph)
      ? compileFunction(this.runtime, expandLoops(graph))
      : this.compiler.compile(graph);
  }

  describe(graph: Graph): string {
    if (this.runsAsFunction(graph)) return `libtensorflow, because ${this.reasonToAvoidKernels}`;
    // Loops, lists and state are bookkeeping: only arithmetic is worth reporting.
    const nodes = allNodesOf(inline(graph)).filter(
      (node) => node.op !== "Const" && !isStructural(node.op) && !isStateful(node),
    );
    const left = nodes.filter((node) => !this.compiler.canPlan(node));
    const kernels = `tfn's kernels (${this.simd}), which are faster on a CPU`;
    if (left.length === 0) return kernels;
    const opsByReason = new Map<string, Set<string>>();
    for (const node of left) {
      const { engine, reason } = this.route(node, true);
      const key = `${ENGINE_NAMES[engine]}, because ${reason}`;
      opsByReason.set(key, (opsByReason.get(key) ?? new Set<string>()).add(node.op));
    }
    const others = [...opsByReason].map(([key, ops]) => `${[...ops].sort().join(", ")} on ${key}`);
    const share = `${kernels}, for ${nodes.length - left.length} of ${nodes.length} nodes`;
    return [share, ...others].join("; ");
  }

  private route(
    use: Use,
    isPlanned: boolean,
    reasonToAvoidKernels: string | undefined = this.reasonToAvoidKernels,
  ): Routing {
    const route = this.compiler.routeOf(use.op, use.attrs);
    const isOnCpu = this.runtime.place.type === "cpu";
    return routeOp(use, { route, isPlanned, isOnCpu, reasonToAvoidKernels });
  }

  /** Nothing checks the ops inside a function. But only this process's CPU has another engine. */
  private runsAsFunction(graph: Graph): boolean {
    if (!this.reasonToAvoidKernels) return false;
    return this.runtime.place.name !== HOST || unsafeInFunction(expandLoops(graph)).length === 0;
  }
}
