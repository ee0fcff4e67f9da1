/** One pass through a plan's commands. A loop's turns are made here, since a GPU cannot dispatch by itself. */

import type { Fault } from "@tfn/compiler";
import { CHECK_NUMBER_WORD, FAULT_WORDS } from "../kernels/checks.ts";
import {
  forEachItem,
  type Launch,
  launchItems,
  type Operand,
  type Shader,
} from "../shader/shader.ts";
import type { Dispatcher, Place } from "./dispatcher.ts";
import type { Code, Command } from "./encoder.ts";
import type { Block, Memory } from "./memory.ts";

/** Writes a turn's number. */
export const NUMBER_SHADER: Shader = forEachItem(
  { name: "Turn", reads: {}, writes: { y: "int32" }, integers: ["turn"] },
  "set_y(0, p.turn);",
);

type Slots = readonly (Place | undefined)[];

interface Frame {
  readonly code: Code;
  readonly slots: Slots;
  readonly temporaries: Map<number, Block>;
  /** The commands whose loops it lies in. */
  readonly path: readonly number[];
}

const moved = ({ block, byteOffset }: Place, bytes: number): Place => ({
  block,
  byteOffset: byteOffset + bytes,
});

const placeOf = ({ slots, temporaries }: Frame, { slot, byteOffset }: Operand): Place =>
  slot < 0
    ? { block: temporaries.get(-1 - slot) as Block, byteOffset }
    : moved(slots[slot] as Place, byteOffset);

const faultAt = ([command, ...nested]: readonly number[], details: Fault["details"]): Fault => ({
  command,
  nested,
  details,
});

export class Replay {
  private readonly memory: Memory;
  private readonly dispatcher: Dispatcher;
  private readonly frame: Frame;
  /** Where the checks that the GPU makes stand. */
  private readonly checks: (readonly number[])[] = [];
  private faults: Block | undefined;

  constructor(memory: Memory, dispatcher: Dispatcher, code: Code, slots: Slots) {
    this.memory = memory;
    this.dispatcher = dispatcher;
    this.frame = { code, slots, temporaries: new Map(), path: [] };
  }

  /** Gives a fault that the host could find. */
  advance(start: number, end: number): Fault | undefined {
    return this.run(this.frame, start, end);
  }

  /** Gives what the GPU's checks will have found, if it makes any. */
  finish(): Promise<Fault | undefined> | undefined {
    const { memory, faults, checks } = this;
    this.release(this.frame);
    if (!faults) return undefined;
    const reading = memory.read(faults, 4 * FAULT_WORDS);
    memory.free(faults);
    return reading.then((bytes) => {
      const [check, position] = new Int32Array(bytes);
      const value = Number(new BigInt64Array(bytes)[1]);
      return check > 0 ? faultAt(checks[check - 1], [value, position]) : undefined;
    });
  }

  private run(frame: Frame, start: number, end: number): Fault | undefined {
    const { memory } = this;
    const { code, temporaries } = frame;
    for (let index = start; index < end; index++) {
      const { launches, loop, opens, closes } = code.commands[index];
      for (const at of opens)
        temporaries.set(at, memory.allocate(code.temporaryBytes[at], memory.temporaries));
      let fault = loop && this.turn(loop, frame, index);
      for (const launch of launches) fault ??= this.launch(launch, frame, index);
      if (fault) return fault;
      for (const at of closes) {
        memory.free(temporaries.get(at) as Block);
        temporaries.delete(at);
      }
    }
    return undefined;
  }

  private launch(launch: Launch, frame: Frame, index: number): Fault | undefined {
    if (launch.groups === 0) return undefined;
    const places = launch.operands.map((operand) => operand && placeOf(frame, operand));
    if (launch.checkOnHost) return this.check(launch, places[0] as Place, [...frame.path, index]);
    this.dispatcher.dispatch(launch, places);
    return undefined;
  }

  private check(launch: Launch, indices: Place, path: readonly number[]): Fault | undefined {
    const { memory } = this;
    const { dtype } = launch.operands[0] as Operand;
    const known = indices.block.host;
    if (known?.dtype === dtype) {
      const { data } = known;
      const details = launch.checkOnHost?.(
        data.subarray(indices.byteOffset / data.BYTES_PER_ELEMENT),
      );
      return details && faultAt(path, details);
    }
    if (!this.faults) {
      this.faults = memory.allocate(4 * FAULT_WORDS, memory.tensors, true);
      memory.write(this.faults, 0, new Uint8Array(4 * FAULT_WORDS));
    }
    const words = launch.words.with(CHECK_NUMBER_WORD, this.checks.push(path));
    this.dispatcher.dispatch({ ...launch, words }, [
      indices,
      { block: this.faults, byteOffset: 0 },
    ]);
    return undefined;
  }

  private turn(loop: NonNullable<Command["loop"]>, outer: Frame, index: number): Fault | undefined {
    const { count, reverse, moves, body: code } = loop;
    const starts = [undefined, ...loop.buffers.map((buffer) => placeOf(outer, buffer))];
    const slots = [...starts];
    const frame = { code, slots, temporaries: new Map(), path: [...outer.path, index] };
    try {
      for (let done = 0; done < count; done++) {
        const turn = reverse ? count - 1 - done : done;
        for (const { slot, kind, amount } of moves) {
          const row = kind === "row" ? turn : (count - 1 - done) % 2;
          if (kind === "number")
            this.dispatcher.dispatch(launchItems(NUMBER_SHADER, { turn }, 1), [slots[slot]]);
          else if (kind !== "carry") slots[slot] = moved(starts[slot] as Place, row * amount);
          else if (done > 0) slots[slot] = slots[amount];
        }
        const fault = this.run(frame, 0, code.commands.length);
        if (fault) return fault;
      }
      return undefined;
    } finally {
      this.release(frame);
    }
  }

  private release({ temporaries }: Frame): void {
    for (const block of temporaries.values()) this.memory.free(block);
  }
}
