/** From a graph and its inputs' shapes to a plan: trace, fuse, assemble. */

import { dispose, type Tensor, TfnError } from "@tfn/core";
import {
  type Call,
  dataKey,
  fromHost,
  type Graph,
  type Implementation,
  interpretInSteps,
  isProfiling,
  type Traced,
  Tracer,
  toHost,
} from "@tfn/core/internal";
import { isFence } from "../ir/fence.ts";
import { Program } from "../ir/program.ts";
import type { Target } from "../ir/target.ts";
import { passesFor } from "../passes/index.ts";
import { assemble, footprintOf } from "./assembler.ts";
import type { Folder } from "./folding.ts";
import { type Machine, Plan } from "./plan.ts";
import { routeOf } from "./routes.ts";
import type { Pacer, Task } from "./task.ts";

export interface Planning {
  readonly machine: Machine;
  readonly graph: Graph;
  /** The inputs whose elements decide a shape, so that a plan holds for those elements only. */
  readonly decidesShapes: readonly boolean[];
  /** The graph is a loop's body, or a branch. */
  readonly isNested: boolean;
  readonly folder?: Folder;
  /** Planning fails rather than take more of the interpreter's steps than this. */
  readonly maxSteps?: number;
}

/** Smaller plans finish before a message would arrive, and a loop would send one for each step. */
const SMALLEST_REMOTE_BYTES = 1 << 18;
const SMALLEST_REMOTE_LOOP_BYTES = 1 << 22;

/** A worker's commands cannot be timed one by one, so a profile gets a plan on this thread. */
const remoteFor = ({ remote }: Machine, pacer: Pacer | undefined): Machine | undefined =>
  pacer && !isProfiling() ? remote : undefined;

/** Equal for the runs that one plan can serve. */
export function planKey(
  { machine, decidesShapes }: Pick<Planning, "machine" | "decidesShapes">,
  inputs: readonly Tensor[],
  pacer: Pacer | undefined,
): string {
  let key = remoteFor(machine, pacer) ? "remote " : "";
  for (let index = 0; index < inputs.length; index++) {
    key += inputs[index].spec.key;
    if (decidesShapes[index]) key += `${dataKey(inputs[index].host())};`;
  }
  return key;
}

function expand(target: Target, { op, attrs, outputs }: Call): Implementation | undefined {
  const route = routeOf(target, op, attrs);
  if (route && route.kind !== "host" && outputs.every(({ size }) => size >= 0))
    return route.implementation;
  throw new TfnError("INTERNAL", "cannot be planned, because it depends on the data.");
}

/** The graph's ops for these shapes, with rare ones decomposed and shape arithmetic folded. */
function* traceFor(
  { machine, graph, decidesShapes, folder, maxSteps = Number.POSITIVE_INFINITY }: Planning,
  inputs: readonly Tensor[],
  pacer: Pacer | undefined,
): Task<Traced["graph"]> {
  const tracer = new Tracer({
    expand: (call) => expand(machine.device.target, call),
    fold: folder?.newFold(),
    isOpaque: isFence,
  });
  const parameters = inputs.map(({ spec }) => tracer.input(spec));
  const args = inputs.map((input, index) =>
    decidesShapes[index] ? fromHost(toHost(input)) : parameters[index],
  );
  const steps = interpretInSteps(graph, args, true);
  let results: Tensor[] = [];
  try {
    for (let taken = 0; taken < maxSteps; taken++) {
      const step = tracer.within(() => steps.next());
      if (step.done) {
        results = step.value;
        return tracer.finish(results).graph;
      }
      if (pacer?.isDue) yield* pacer.wait();
    }
    throw new TfnError("RESOURCE_EXHAUSTED", "The graph is too long to plan.");
  } finally {
    steps.return([]);
    tracer.close(false);
    dispose([parameters, args, results]);
  }
}

export function* makePlan(
  planning: Planning,
  inputs: readonly Tensor[],
  pacer: Pacer | undefined,
): Task<Plan> {
  const { machine, isNested } = planning;
  const remote = remoteFor(machine, pacer);
  const { target } = machine.device;
  const program = new Program(yield* traceFor(planning, inputs, pacer), target);
  for (const pass of passesFor(target)) {
    program.apply(pass);
    if (pacer?.isDue) yield* pacer.wait();
  }
  const assembly = assemble(program, target);
  const isLarge =
    footprintOf(assembly) >= (isNested ? SMALLEST_REMOTE_LOOP_BYTES : SMALLEST_REMOTE_BYTES);
  return yield* Plan.make((isLarge && remote) || machine, assembly, pacer);
}
