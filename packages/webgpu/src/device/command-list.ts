/** A plan's commands, loaded on the GPU. */

import type { CommandList, Commands, Fault } from "@tfn/compiler";
import type { TfnError } from "@tfn/core";
import type { Handle } from "@tfn/core/internal";
import type { Launch } from "../shader/shader.ts";
import type { Dispatcher } from "./dispatcher.ts";
import { Doubt } from "./doubt.ts";
import type { Code } from "./encoder.ts";
import type { Block, Memory } from "./memory.ts";
import type { Pipelines } from "./pipelines.ts";
import type { Queue } from "./queue.ts";
import { NUMBER_SHADER, Replay } from "./replay.ts";

export interface Parts {
  readonly queue: Queue;
  readonly memory: Memory;
  readonly pipelines: Pipelines;
  readonly dispatcher: Dispatcher;
  readonly blocks: ReadonlyMap<Handle, Block>;
}

/** With this many dispatches gathered, the GPU had better start than wait for the end of the task. */
const DISPATCHES_TO_SUBMIT = 48;

const launchesIn = ({ commands }: Code): Pick<Launch, "shader" | "siblings">[] =>
  commands.flatMap(({ launches, loop }): readonly Pick<Launch, "shader" | "siblings">[] => {
    if (!loop) return launches;
    const counts = loop.moves.some(({ kind }) => kind === "number");
    return [...launchesIn(loop.body), ...(counts ? [{ shader: NUMBER_SHADER }] : [])];
  });

export class GpuCommandList implements CommandList {
  private readonly parts: Parts;
  private readonly commands: Commands<Code>;
  private readonly errorOf: (fault: Fault) => TfnError;
  private isCompiled = false;
  private hasRun = false;
  /** The profiler replays one command at a time. */
  private underWay: Replay | undefined;

  constructor(parts: Parts, commands: Commands<Code>, errorOf: (fault: Fault) => TfnError) {
    this.parts = parts;
    this.commands = commands;
    this.errorOf = errorOf;
  }

  whenCompiled(): Promise<unknown> | undefined {
    if (this.isCompiled) return undefined;
    const shaders = [...new Set(launchesIn(this.commands.code).map(({ shader }) => shader))];
    const waits = shaders.flatMap((shader) => this.parts.pipelines.prepare(shader) ?? []);
    this.isCompiled = waits.length === 0;
    return this.isCompiled ? undefined : Promise.all(waits);
  }

  replay(slots: readonly Handle[]): Fault | undefined {
    return this.replayPart(slots, 0, this.commands.count);
  }

  replayPart(slots: readonly Handle[], start: number, end: number): Fault | undefined {
    const outcome = this.enqueue(slots, start, end);
    if (this.parts.queue.dispatches >= DISPATCHES_TO_SUBMIT) this.parts.queue.submit();
    return outcome instanceof Promise ? undefined : outcome;
  }

  replayQueued(slots: readonly Handle[]): Fault | Promise<Fault | undefined> | undefined {
    return this.enqueue(slots, 0, this.commands.count);
  }

  dispose(): void {}

  private enqueue(
    slots: readonly Handle[],
    start: number,
    end: number,
  ): Fault | Promise<Fault | undefined> | undefined {
    const { queue, memory, dispatcher } = this.parts;
    const { code, count } = this.commands;
    queue.checkAlive();
    const blocks = slots.map((handle) => this.parts.blocks.get(handle));
    const places = blocks.map((block) => block && { block, byteOffset: 0 });
    const replay = this.underWay ?? new Replay(memory, dispatcher, code, places);
    this.underWay = undefined;
    let fault: Fault | undefined;
    try {
      fault = replay.advance(start, end);
    } catch (error) {
      this.finish(replay, blocks);
      throw error;
    }
    if (fault || end === count) {
      if (!this.hasRun) this.prepareOtherSizes();
      const checks = this.finish(replay, blocks);
      return fault ?? checks;
    }
    this.underWay = replay;
    return undefined;
  }

  /** Nothing waits for these. */
  private prepareOtherSizes(): void {
    this.hasRun = true;
    for (const { siblings = [] } of launchesIn(this.commands.code))
      for (const shader of siblings) void this.parts.pipelines.prepare(shader);
  }

  private finish(
    replay: Replay,
    blocks: readonly (Block | undefined)[],
  ): Promise<Fault | undefined> | undefined {
    const checks = replay.finish();
    const verdict = checks?.then(
      (fault) => fault && this.errorOf(fault),
      (error: TfnError) => error,
    );
    const isResult = (slot: number): boolean => this.commands.slots[slot].role === "result";
    let doubt: Doubt | undefined;
    for (const block of blocks) doubt = Doubt.join(doubt, block?.doubt);
    doubt = Doubt.join(doubt, verdict && new Doubt(verdict));
    for (const [slot, block] of blocks.entries()) if (block && isResult(slot)) block.doubt = doubt;
    // Its owner may write to a wrapped buffer as soon as the op has returned.
    if (blocks.some((block) => block && !block.pool)) this.parts.queue.submit();
    return checks;
  }
}
