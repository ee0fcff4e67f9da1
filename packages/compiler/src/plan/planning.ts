/** From a graph and its inputs' shapes to a plan: trace, fuse, assemble. */

import { dispose, type Tensor } from "@tfn/core";
import {
  dataKey,
  fromHost,
  fromValues,
  type Graph,
  type HostData,
  interpretInSteps,
  isAtMost,
  isProfiling,
  type SizeScope,
  type Spec,
  sizesIn,
  type Traced,
  Tracer,
  type Work,
} from "@tfn/core/internal";
import { IrValue } from "../ir/builder.ts";
import { Program } from "../ir/program.ts";
import type { Target } from "../ir/target.ts";
import { passesFor } from "../passes/index.ts";
import { type Assembled, assembleInSteps } from "./assembler.ts";
import { footprintOf } from "./assembly.ts";
import { expand } from "./expansion.ts";
import type { Folder } from "./folding.ts";
import { type Machine, Plan } from "./plan.ts";
import { type Pacer, paced, type Task } from "./task.ts";

export interface Planning {
  readonly machine: Machine;
  readonly graph: Graph;
  /** The inputs whose elements decide a shape, so that a plan holds for those elements only. */
  readonly decidesShapes: readonly boolean[];
  /** The graph is a loop's body, or a branch. */
  readonly isNested: boolean;
  readonly folder?: Folder;
}

/** What planning knows of an input. Its shape and its elements may hold free sizes. */
export interface Operand {
  readonly spec: Spec;
  /** Only if they decide a shape. */
  readonly elements: HostData | undefined;
}

/** Smaller plans finish before a message would arrive, and a loop would send one for each step. */
const SMALLEST_REMOTE_BYTES = 1 << 18;
const SMALLEST_REMOTE_LOOP_BYTES = 1 << 22;

/** A worker's commands cannot be timed one by one, so a profile gets a plan on this thread. */
export const remoteFor = ({ remote }: Machine, pacer: Pacer | undefined): Machine | undefined =>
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

/** The graph's ops for these shapes, with rare ones decomposed and shape arithmetic folded. */
function* traceFor(
  { machine, graph, folder }: Planning,
  operands: readonly Operand[],
  sizes: SizeScope | undefined,
  pacer: Pacer | undefined,
): Task<Traced["graph"]> {
  const tracer = new Tracer({
    expand: (call) => expand(machine.device.target, call),
    fold: folder?.newFold(),
    sizes,
    embedsSizes: true,
  });
  const parameters = operands.map(({ spec }) => tracer.input(spec));
  const args = operands.map(({ spec: { dtype, shape }, elements: data }, index) => {
    const free = sizesIn(data);
    if (free) return fromValues(free, shape, dtype);
    return data ? fromHost({ dtype, shape, data }) : parameters[index];
  });
  const steps = interpretInSteps(graph, args);
  let results: Tensor[] = [];
  try {
    for (;;) {
      const step = tracer.within(() => steps.next());
      if (step.done) {
        results = step.value;
        return tracer.finish(results).graph;
      }
      if (pacer?.isDue) yield* pacer.wait();
    }
  } finally {
    steps.return([]);
    tracer.close(false);
    dispose([parameters, args, results]);
  }
}

function* fuseAndAssemble(
  graph: Traced["graph"],
  inputs: readonly IrValue[],
  target: Target,
): Work<Assembled> {
  yield;
  const program = new Program(graph, inputs, target);
  for (const pass of passesFor(target)) {
    yield;
    program.apply(pass);
  }
  return yield* assembleInSteps(program, target);
}

/** Commands for the operands, and the machine that is to run them. */
export function* assembleFor(
  planning: Planning,
  operands: readonly Operand[],
  sizes: SizeScope | undefined,
  pacer: Pacer | undefined,
): Task<[Assembled, Machine]> {
  const { machine, isNested } = planning;
  const remote = remoteFor(machine, pacer);
  const { target } = machine.device;
  const inputs = operands.map(({ spec }) => new IrValue(spec));
  const graph = yield* traceFor(planning, operands, sizes, pacer);
  const assembled = yield* paced(fuseAndAssemble(graph, inputs, target), pacer);
  pacer?.countPlan();
  const smallest = isNested ? SMALLEST_REMOTE_LOOP_BYTES : SMALLEST_REMOTE_BYTES;
  const isRemote = remote && isAtMost(smallest, footprintOf(assembled.draft));
  return [assembled, isRemote ? remote : machine];
}

/** The inputs as operands with no free size. */
export const plainOperands = ({ decidesShapes }: Planning, inputs: readonly Tensor[]): Operand[] =>
  inputs.map((input, index) => ({
    spec: input.spec,
    elements: decidesShapes[index] ? input.host() : undefined,
  }));

/** A plan for these inputs' shapes alone. */
export function* makePlan(
  planning: Planning,
  inputs: readonly Tensor[],
  pacer: Pacer | undefined,
): Task<Plan> {
  const operands = plainOperands(planning, inputs);
  const [assembled, machine] = yield* assembleFor(planning, operands, undefined, pacer);
  return yield* Plan.make(machine, assembled, pacer);
}
