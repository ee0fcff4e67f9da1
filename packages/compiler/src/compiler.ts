import {
  type Attrs,
  allNodesOf,
  applyOp,
  type Backend,
  type Call,
  COUNTED_LOOP,
  type Executable,
  expandLoops,
  type Graph,
  HOST_KERNELS,
  type HostTensor,
  inline,
  inlineInSteps,
  isControlFlow,
  isListOp,
  NARROW_TYPES,
  type Node,
  needsLibrary,
  type PreparedOp,
  recognizeLoops,
  runImplementation,
  timed,
  unsupported,
  type Work,
  withBackend,
} from "@tfn/core/internal";
import { ConstantPool } from "./plan/constants.ts";
import type { Device } from "./plan/device.ts";
import { type Machine, Plan } from "./plan/plan.ts";
import { type Route, routeOf } from "./plan/routes.ts";
import { CompiledGraph, type Runner, type Strategy } from "./run/compiled-graph.ts";
import { type Built, KernelExecutable } from "./run/executable.ts";
import { type Fallback, fallbackRunner } from "./run/fallback.ts";
import { hasOnlyOwnLists, listRunner } from "./run/lists.ts";
import { literalRunner } from "./run/literal.ts";
import { LoopSegment } from "./run/loops.ts";
import { type CanPlan, plannableOn } from "./run/plannable.ts";
import { Segment } from "./run/segment.ts";
import { Admission, habitsOf } from "./schedule/admission.ts";
import { Scheduler } from "./schedule/scheduler.ts";

export interface CompilerOptions {
  readonly remote?: Device | undefined;
  readonly fallback?: Fallback | undefined;
}

/** Narrow weights, or signed levels. A uint8 input alone is most likely a plain image. */
function holdsLevels({ op, attrs }: Node): boolean {
  if (op !== "Const") return op === "Cast" && (attrs.SrcT === "int8" || attrs.DstT === "int8");
  return NARROW_TYPES.includes((attrs.value as HostTensor).dtype);
}

/**
 * Runs ops and graphs on a device's kernels. Whatever in a graph cannot be planned goes to the
 * backend's own eager ops.
 */
export class Compiler {
  readonly canPlan: CanPlan;
  private readonly machine: Machine;
  private readonly fallback: Fallback | undefined;
  private readonly scheduler: Scheduler;

  constructor(backend: Backend, device: Device, { remote, fallback }: CompilerOptions = {}) {
    const machineOf = (own: Device): Machine => ({
      backend,
      device: own,
      constants: new ConstantPool(own),
    });
    this.machine = { ...machineOf(device), remote: remote && machineOf(remote) };
    this.fallback = fallback;
    this.canPlan = plannableOn(device.target, fallback);
    const now = device.now?.bind(device) ?? (() => performance.now());
    this.scheduler = new Scheduler(now, () => device.breathe());
  }

  routeOf(op: string, attrs: Attrs): Route | undefined {
    return routeOf(this.machine.device.target, op, attrs);
  }

  supports(op: string, attrs: Attrs): boolean {
    const { beside } = this.machine.backend;
    return (
      op === "Const" ||
      this.routeOf(op, attrs) !== undefined ||
      (beside?.supports(op, attrs) ?? false)
    );
  }

  /** An eager op is a plan of one instruction. */
  prepare(call: Call): PreparedOp {
    const { op, def, attrs } = call;
    const route = this.routeOf(op, attrs);
    const { beside } = this.machine.backend;
    // Host ops read the results of the ops that they call. Control flow only hands tensors on.
    if (beside && (!route || (route.kind === "host" && !isControlFlow(op))))
      return { run: (inputs) => withBackend(beside, () => applyOp(op, inputs, attrs)) };
    if (!route) {
      const types = def.attrs
        .filter(({ kind }) => kind === "type")
        .map(({ name }) => `${name} = ${attrs[name]}`);
      const { backend } = this.machine;
      const advice = backend.howToGetEveryOp ? ` It ${needsLibrary(backend)}` : "";
      unsupported(
        `the ${backend.info.name} backend cannot run this op${types.length > 0 ? ` with ${types.join(", ")}` : ""}.${advice}`,
      );
    }
    const { implementation } = route;
    if (implementation) {
      const label = { op, engine: "host" } as const;
      return {
        run: (inputs) => timed(label, () => runImplementation(implementation, inputs, call)),
      };
    }
    return Plan.ofCall(this.machine, call);
  }

  compile(source: Graph): Executable {
    return new KernelExecutable({
      backend: this.machine.backend,
      scheduler: this.scheduler,
      admission: new Admission(habitsOf(allNodesOf(source))),
      build: () => this.build(source),
    });
  }

  private *build(source: Graph): Work<Built> {
    const { fallback, canPlan } = this;
    const flat = yield* inlineInSteps(source);
    yield;
    const recognized = recognizeLoops(flat, canPlan);
    yield;
    const graph = expandLoops(recognized, canPlan);
    const nodes = allNodesOf(graph);
    yield;

    // A fallback has its own codecs.
    const loaders = new Set(
      fallback ? [] : nodes.flatMap(({ op }) => HOST_KERNELS.get(op)?.preload ?? []),
    );
    if (nodes.some(holdsLevels)) {
      const expect = async (): Promise<void> => this.machine.device.expectNarrowNumbers?.();
      // A synchronous run cannot wait, and an asynchronous one asks again and reports any failure.
      expect().catch(() => {});
      loaders.add(expect);
    }
    const preload = (): Promise<unknown> => Promise.all([...loaders].map((load) => load()));
    return { runner: this.runnerFor(graph), preload };
  }

  private runnerFor(graph: Graph): Runner {
    const { machine, fallback, canPlan } = this;
    const keepsLists = fallback !== undefined && hasOnlyOwnLists(graph);
    const runnerOf: Strategy["runnerOf"] = (part, isNested) => {
      if ("segment" in part) {
        const { segment, decidesShapes } = part;
        const planning = { machine, graph: segment, decidesShapes, isNested };
        const planned = new Segment(planning);
        if (!segment.nodes.some(({ op }) => op === COUNTED_LOOP)) return planned;
        return new LoopSegment(planning, planned, () =>
          this.runnerFor(inline(expandLoops(segment))),
        );
      }
      if (part.op === "Const") return literalRunner(part.attrs.value as HostTensor);
      if (keepsLists && isListOp(part.op)) return listRunner(part);
      return fallback && fallbackRunner(machine.device.target, fallback, part);
    };
    return new CompiledGraph(graph, { canPlan, runnerOf });
  }
}
