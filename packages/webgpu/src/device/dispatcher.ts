/** Binds a launch's operands, wherever they lie this time, and adds it to the batch. */

import { offsetUnitOf } from "../shader/elements.ts";
import type { Arrangement } from "../shader/module.ts";
import { buffersOf, type Launch, type Shader } from "../shader/shader.ts";
import type { Block, Memory } from "./memory.ts";
import type { Pipelines } from "./pipelines.ts";
import type { Page } from "./pool.ts";
import type { Queue } from "./queue.ts";

export interface Place {
  readonly block: Block;
  readonly byteOffset: number;
}

type Places = readonly (Place | undefined)[];

interface Form {
  readonly firstWritten: number;
  readonly offsetUnits: readonly number[];
}

const forms = new WeakMap<Shader, Form>();

function formOf(shader: Shader): Form {
  const form = forms.get(shader) ?? {
    firstWritten: Object.keys(shader.reads).length,
    offsetUnits: buffersOf(shader).map(([, dtype]) => offsetUnitOf(dtype)),
  };
  forms.set(shader, form);
  return form;
}

/** Undefined for the usual one, where each operand has a buffer to itself. */
function arrangementOf(places: Places, firstWritten: number): Arrangement | undefined {
  const arrangement = places.map((place, index) => {
    for (let other = firstWritten; other < places.length && other !== index; other++)
      if (place && places[other]?.block === place.block) return -1 - other;
    return place?.block.pages.length ?? 0;
  });
  return arrangement.some((pages) => pages < 0 || pages > 1) ? arrangement : undefined;
}

export class Dispatcher {
  private readonly queue: Queue;
  private readonly pipelines: Pipelines;
  /** Zeros, which stand for an absent operand. */
  private readonly nothing: Block;

  constructor(queue: Queue, memory: Memory, pipelines: Pipelines) {
    this.queue = queue;
    this.pipelines = pipelines;
    this.nothing = memory.allocate(0);
  }

  dispatch({ shader, words, groups }: Launch, places: Places): void {
    const { queue, pipelines } = this;
    const { firstWritten, offsetUnits } = formOf(shader);
    const arrangement = arrangementOf(places, firstWritten);
    const pipeline = pipelines.find(shader, arrangement);
    const numbers = queue.nextWords(words.length);
    numbers.set(words);
    const pages: Page[] = [];
    places.forEach((place, index) => {
      const block = place?.block ?? this.nothing;
      numbers[1 + index] = (place?.byteOffset ?? 0) / offsetUnits[index];
      if (index >= firstWritten) block.batch = queue.batch;
      if (!arrangement || arrangement[index] > 0) pages.push(...block.pages);
    });
    for (const page of pages) page.batch = queue.batch;
    const buffers = pipelines.bindGroupOf(pipeline, pages);
    queue.dispatch(pipelines.compiledNow(pipeline), buffers, words.length, groups);
  }
}
