/** Compiles shaders, and keeps their pipelines and bind groups. */

import { TfnError } from "@tfn/core";
import { type Arrangement, moduleOf, usualArrangement } from "../shader/module.ts";
import type { Shader } from "../shader/shader.ts";
import { COMPUTE_STAGE } from "./flags.ts";
import type { Page } from "./pool.ts";
import type { Queue } from "./queue.ts";

/** Shaders that bind as many buffers in the same ways share this, and so their bind groups. */
interface Layout {
  readonly key: string;
  readonly group: GPUBindGroupLayout;
  readonly pipeline: GPUPipelineLayout;
}

export interface Pipeline {
  readonly layout: Layout;
  readonly descriptor: GPUComputePipelineDescriptor;
  compiled?: GPUComputePipeline;
  compiling?: Promise<void>;
}

const MOST_BIND_GROUPS = 1 << 14;
const USUAL = "";

export class Pipelines {
  private readonly queue: Queue;
  private readonly pageBytes: number;
  private readonly pipelines = new WeakMap<Shader, Map<string, Pipeline>>();
  private readonly layouts = new Map<string, Layout>();
  private readonly bindGroups = new Map<string, GPUBindGroup>();

  constructor(queue: Queue, pageBytes: number) {
    this.queue = queue;
    this.pageBytes = pageBytes;
  }

  /** Starts compiling, off this thread. Undefined if that is done. */
  prepare(shader: Shader): Promise<void> | undefined {
    const pipeline = this.find(shader);
    if (pipeline.compiled) return undefined;
    pipeline.compiling ??= this.queue.device.createComputePipelineAsync(pipeline.descriptor).then(
      (compiled) => {
        pipeline.compiled ??= compiled;
      },
      // The dispatch compiles it again, and its batch then reports the error.
      () => {},
    );
    return pipeline.compiling;
  }

  find(shader: Shader, arrangement?: Arrangement): Pipeline {
    const byArrangement = this.pipelines.get(shader) ?? new Map<string, Pipeline>();
    const key = arrangement?.join() ?? USUAL;
    let pipeline = byArrangement.get(key);
    if (!pipeline) {
      pipeline = this.describe(shader, arrangement ?? usualArrangement(shader));
      this.pipelines.set(shader, byArrangement.set(key, pipeline));
    }
    return pipeline;
  }

  compiledNow(pipeline: Pipeline): GPUComputePipeline {
    const { queue } = this;
    pipeline.compiled ??= queue.watch(() =>
      queue.device.createComputePipeline(pipeline.descriptor),
    );
    return pipeline.compiled;
  }

  bindGroupOf({ layout }: Pipeline, pages: readonly Page[]): GPUBindGroup {
    const { queue, bindGroups, pageBytes } = this;
    let key = layout.key;
    for (const { id } of pages) key += ` ${id}`;
    const known = bindGroups.get(key);
    if (known) return known;
    const entries = pages.map(({ buffer, size }, binding) => ({
      binding,
      resource: { buffer, size: Math.min(size, pageBytes) },
    }));
    const made = queue.watch(() => queue.device.createBindGroup({ layout: layout.group, entries }));
    if (bindGroups.size >= MOST_BIND_GROUPS) bindGroups.clear();
    bindGroups.set(key, made);
    return made;
  }

  private describe(shader: Shader, arrangement: Arrangement): Pipeline {
    const { queue, pageBytes } = this;
    const { source: code, isWritten } = moduleOf(shader, arrangement, pageBytes);
    const most = queue.device.limits.maxStorageBuffersPerShaderStage;
    if (isWritten.length > most) {
      throw new TfnError(
        "RESOURCE_EXHAUSTED",
        `its tensors fill ${isWritten.length} buffers of up to ${pageBytes / 2 ** 20} MiB, but this GPU binds at most ${most}. Work on smaller parts.`,
      );
    }
    const layout = this.layoutOf(isWritten);
    const module = queue.watch(() => queue.device.createShaderModule({ code, label: shader.name }));
    return {
      layout,
      descriptor: { label: shader.name, layout: layout.pipeline, compute: { module } },
    };
  }

  private layoutOf(isWritten: readonly boolean[]): Layout {
    const { device, parameterLayout } = this.queue;
    const key = isWritten.map(Number).join("");
    const known = this.layouts.get(key);
    if (known) return known;
    const group = device.createBindGroupLayout({
      entries: isWritten.map((writes, binding) => ({
        binding,
        visibility: COMPUTE_STAGE,
        buffer: { type: writes ? "storage" : "read-only-storage" },
      })),
    });
    const pipeline = device.createPipelineLayout({ bindGroupLayouts: [parameterLayout, group] });
    this.layouts.set(key, { key, group, pipeline });
    return { key, group, pipeline };
  }
}
