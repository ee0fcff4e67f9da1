/** Frames to tensors and back, without leaving the GPU. */

import type { Tensor } from "@tfn/core";
import { type Backend, fromHandle, specOf } from "@tfn/core/internal";
import type { GpuDevice } from "./device/device.ts";
import {
  COPY_DESTINATION,
  RENDER_ATTACHMENT,
  TEXTURE_BINDING,
  TEXTURE_DESTINATION,
  UNIFORM,
} from "./device/flags.ts";
import { SAMPLE_FRAME, SAMPLE_GROUP_SIZE, SHOW_PIXELS } from "./kernels/frames.ts";
import { GROUPS_IN_ROW } from "./shader/module.ts";

type Size = readonly [height: number, width: number];

/** Colours are from 0 to 255. */
export interface Sampling {
  readonly shape: readonly number[];
  readonly dtype: "uint8" | "float32";
  readonly place: Readonly<Record<"top" | "left" | "height" | "width", number>>;
  readonly background: readonly number[] | null;
  readonly padding: readonly number[];
  readonly range: readonly number[];
}

const FORMAT = "rgba8unorm";
const SETTINGS_WORDS = 20;

function settingsOf({ shape, dtype, place, background, padding, range }: Sampling): ArrayBuffer {
  const opaque = (color: readonly number[]): number[] => [...color.map((part) => part / 255), 1];
  const floats = [
    ...[place.left, place.top, place.width, place.height],
    ...(background ? opaque(background) : [0, 0, 0, 0]),
    ...opaque(padding),
    ...range,
  ];
  const words = new Uint32Array(SETTINGS_WORDS);
  new Float32Array(words.buffer).set(floats);
  const [height, width, channels] = shape.slice(-3);
  words.set([width, channels, height * width * channels, Number(dtype === "uint8")], floats.length);
  return words.buffer;
}

export class Frames {
  /** With a software adapter, Chromium loses the device when it draws to a canvas. */
  readonly canShow: boolean;
  private readonly device: GpuDevice;
  private readonly backend: () => Backend;
  private settings: GPUBuffer | undefined;
  private texture: GPUTexture | undefined;
  private sampler: GPUComputePipeline | undefined;
  private painter: { pipeline: GPURenderPipeline; context: GPUCanvasContext } | undefined;

  constructor(device: GpuDevice, backend: () => Backend, isSoftware: boolean) {
    this.canShow = !isSoftware;
    this.device = device;
    this.backend = backend;
  }

  /** Whether a picture of this size fits a texture, and a tensor of so many bytes one buffer. */
  canHold(size: Size, byteLength: number): boolean {
    const { queue, memory } = this.device;
    return (
      Math.max(...size) <= queue.device.limits.maxTextureDimension2D &&
      byteLength <= memory.pageBytes
    );
  }

  sample(source: GPUCopyExternalImageSource, [height, width]: Size, sampling: Sampling): Tensor {
    const { device } = this;
    const gpu = device.queue.device;
    const spec = specOf(sampling.dtype, sampling.shape);
    const result = fromHandle(spec, this.backend(), device.allocate(spec));
    try {
      this.submit(settingsOf(sampling), (encoder, settings) => {
        if (this.texture?.width !== width || this.texture.height !== height) {
          this.texture?.destroy();
          const usage = TEXTURE_DESTINATION | TEXTURE_BINDING | RENDER_ATTACHMENT;
          this.texture = gpu.createTexture({ size: [width, height], format: FORMAT, usage });
        }
        const { texture } = this;
        gpu.queue.copyExternalImageToTexture({ source }, { texture }, [width, height]);
        this.sampler ??= gpu.createComputePipeline({
          layout: "auto",
          compute: { module: gpu.createShaderModule({ code: SAMPLE_FRAME }) },
        });
        const pass = encoder.beginComputePass();
        pass.setPipeline(this.sampler);
        pass.setBindGroup(
          0,
          this.bind(this.sampler, settings, texture.createView(), this.bufferOf(result)),
        );
        const groups = Math.ceil(spec.byteLength / 4 / SAMPLE_GROUP_SIZE);
        pass.dispatchWorkgroups(Math.min(groups, GROUPS_IN_ROW), Math.ceil(groups / GROUPS_IN_ROW));
        pass.end();
      });
      return result;
    } catch (error) {
      result.dispose();
      throw error;
    }
  }

  /** A canvas that shows uint8 [height, width, 4], until the next call. */
  show(pixels: Tensor): OffscreenCanvas {
    const [height, width] = pixels.shape;
    const buffer = this.bufferOf(pixels);
    this.painter ??= this.makePainter();
    const { pipeline, context } = this.painter;
    const canvas = context.canvas as OffscreenCanvas;
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    this.submit(Uint32Array.of(width).buffer, (encoder, settings) => {
      const view = context.getCurrentTexture().createView();
      const pass = encoder.beginRenderPass({
        colorAttachments: [{ view, loadOp: "clear", storeOp: "store" }],
      });
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, this.bind(pipeline, settings, buffer));
      pass.draw(3);
      pass.end();
    });
    return canvas;
  }

  private makePainter(): NonNullable<Frames["painter"]> {
    const { device } = this.device.queue;
    const context = new OffscreenCanvas(1, 1).getContext("webgpu") as GPUCanvasContext;
    context.configure({ device, format: FORMAT, alphaMode: "premultiplied" });
    const module = device.createShaderModule({ code: SHOW_PIXELS });
    const fragment = { module, targets: [{ format: FORMAT } as const] };
    return {
      context,
      pipeline: device.createRenderPipeline({ layout: "auto", vertex: { module }, fragment }),
    };
  }

  private bufferOf({ storage }: Tensor): GPUBufferBinding {
    return { buffer: this.device.blockOf(storage.handleOn(this.backend())).pages[0].buffer };
  }

  private bind(pipeline: GPUPipelineBase, ...resources: GPUBindingResource[]): GPUBindGroup {
    return this.device.queue.device.createBindGroup({
      layout: pipeline.getBindGroupLayout(0),
      entries: resources.map((resource, binding) => ({ binding, resource })),
    });
  }

  /** After the ops that have been gathered, which may write the same buffers. */
  private submit(
    settings: ArrayBuffer,
    encode: (encoder: GPUCommandEncoder, settings: GPUBufferBinding) => void,
  ): void {
    const { queue } = this.device;
    const gpu = queue.device;
    queue.checkAlive();
    queue.submit();
    queue.watch(() => {
      this.settings ??= gpu.createBuffer({
        size: 4 * SETTINGS_WORDS,
        usage: UNIFORM | COPY_DESTINATION,
      });
      gpu.queue.writeBuffer(this.settings, 0, settings);
      const encoder = gpu.createCommandEncoder();
      encode(encoder, { buffer: this.settings });
      gpu.queue.submit([encoder.finish()]);
    });
  }
}
