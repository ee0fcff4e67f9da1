import { Tensor } from "@tfn/core";
import {
  type Backend,
  type Call,
  exampleOf,
  type Handle,
  PIECE_BYTES,
  type PreparedOp,
  type Spec,
  Storage,
  specOf,
  type Work,
} from "@tfn/core/internal";
import { IrValue } from "../ir/builder.ts";
import { type Assembled, assemble } from "./assembler.ts";
import { ARENA_SLOT, type Assembly, assemblyAt, type Result } from "./assembly.ts";
import type { ConstantPool, Lease } from "./constants.ts";
import { type Device, NO_BUFFER } from "./device.ts";
import { type Pace, Routine } from "./routine.ts";
import { finishNow, type Pacer, paced, type Task } from "./task.ts";

/** Where plans run. */
export interface Machine {
  readonly backend: Backend;
  readonly device: Device;
  readonly constants: ConstantPool;
  /** Takes the large plans of asynchronous runs, where no other thread can share this memory. */
  readonly remote?: Machine | undefined;
}

const FIRST_INPUT_SLOT = ARENA_SLOT + 1;

/** An assembly made ready for inputs of fixed shapes: one call into the kernels for each run. */
export class Plan implements PreparedOp {
  private readonly backend: Backend;
  private readonly device: Device;
  private readonly routine: Routine;
  private readonly constants: Lease;
  private readonly readsInput: readonly boolean[];
  /** Copying its inputs from the host would hold up the event loop. */
  private readonly readsMuch: boolean;
  private readonly buffers: readonly Spec[];
  private readonly results: readonly Result[];
  private readonly firstBufferSlot: number;
  private readonly slots: Handle[];
  /** The cache that owns the plan, and each run in flight. */
  private holds = 1;

  /** For a listing that has no free sizes. */
  static *make(
    machine: Machine,
    { draft, constants }: Assembled,
    pacer: Pacer | undefined,
  ): Task<Plan> {
    const assembly = assemblyAt(draft, exampleOf);
    return Plan.holding(machine, assembly, yield* machine.constants.lease(constants, pacer));
  }

  /** Takes over the lease, even if it fails. */
  static holding(machine: Machine, assembly: Assembly, constants: Lease, pace?: Pace): Plan {
    try {
      return new Plan(machine, assembly, constants, pace);
    } catch (error) {
      constants.release();
      throw error;
    }
  }

  /** A plan of one instruction, for an op that has a lowering. */
  static ofCall(machine: Machine, call: Call): Plan {
    const { op, attrs, geometry } = call;
    const inputs = call.inputs.map(({ dtype, shape, host }) =>
      Object.assign(new IrValue(specOf(dtype, shape)), { host }),
    );
    const outputs = call.outputs.map((spec) => new IrValue(spec));
    const instructions = [{ op, name: op, attrs, geometry, isFused: false, inputs, outputs }];
    const assembled = assemble({ inputs, instructions, outputs }, machine.device.target);
    return finishNow(Plan.make(machine, assembled, undefined));
  }

  private constructor(
    { backend, device }: Machine,
    assembly: Assembly,
    constants: Lease,
    pace?: Pace,
  ) {
    this.backend = backend;
    this.device = device;
    this.routine = new Routine(device, assembly, pace);
    this.constants = constants;
    this.readsInput = assembly.readsInput;
    let inputBytes = 0;
    for (const { role, byteLength } of assembly.slots)
      if (role === "input") inputBytes += byteLength;
    this.readsMuch = inputBytes > PIECE_BYTES;
    this.buffers = assembly.buffers;
    this.results = assembly.results;
    this.firstBufferSlot = FIRST_INPUT_SLOT + assembly.readsInput.length;
    this.slots = [
      ...new Array<Handle>(this.firstBufferSlot + this.buffers.length).fill(NO_BUFFER),
      ...constants.blocks,
    ];
  }

  run(inputs: readonly Tensor[]): Tensor[] {
    const storages = this.bind(inputs, this.slots);
    try {
      this.routine.run(this.slots);
      return this.collect(inputs, storages);
    } finally {
      for (let index = 0; index < storages.length; index++) storages[index].release();
    }
  }

  *runPaced(inputs: readonly Tensor[], pacer: Pacer): Task<Tensor[]> {
    const slots = this.slots.slice();
    let storages: Storage[] = [];
    this.holds++;
    try {
      if (this.readsMuch) yield* paced(this.send(inputs), pacer);
      storages = this.bind(inputs, slots);
      yield* this.routine.runPaced(slots, pacer);
      return this.collect(inputs, storages);
    } finally {
      for (const storage of storages) storage.release();
      this.dispose();
    }
  }

  dispose(): void {
    if (--this.holds > 0) return;
    this.routine.dispose();
    this.constants.release();
  }

  private *send(inputs: readonly Tensor[]): Work<void> {
    for (const [index, { storage }] of inputs.entries())
      if (this.readsInput[index]) yield* storage.sendInSteps(this.backend);
  }

  /** Fills the inputs' slots, and allocates the results' buffers. */
  private bind(inputs: readonly Tensor[], slots: Handle[]): Storage[] {
    const { backend, buffers, readsInput } = this;
    for (let index = 0; index < inputs.length; index++) {
      const { storage } = inputs[index];
      if (readsInput[index]) slots[FIRST_INPUT_SLOT + index] = storage.handleOn(backend);
    }
    const storages: Storage[] = [];
    try {
      for (let index = 0; index < buffers.length; index++) {
        const handle = this.device.allocate(buffers[index]);
        slots[this.firstBufferSlot + index] = handle;
        storages.push(new Storage(buffers[index], undefined, backend, handle).retain());
      }
    } catch (error) {
      for (const storage of storages) storage.release();
      throw error;
    }
    return storages;
  }

  private collect(inputs: readonly Tensor[], storages: readonly Storage[]): Tensor[] {
    return this.results.map((result) => {
      const { spec } = result;
      if (!("slot" in result)) return new Tensor(spec, new Storage(spec, result.literal));
      const buffer = result.slot - this.firstBufferSlot;
      return new Tensor(
        spec,
        buffer >= 0 ? storages[buffer] : inputs[result.slot - FIRST_INPUT_SLOT].storage,
      );
    });
  }
}
