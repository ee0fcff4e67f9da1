/** Gathers dispatches into batches, submits them, and learns what became of each. */

import { TfnError } from "@tfn/core";
import { GROUPS_IN_ROW } from "../shader/module.ts";
import { PARAMETER_WORDS } from "../shader/shader.ts";
import { COMPUTE_STAGE, COPY_DESTINATION, UNIFORM } from "./flags.ts";

/** Each dispatch's numbers start at a multiple of this. */
const ALIGNMENT_WORDS = 64;
/** Enough for 4,096 dispatches. More take another submit. */
const BATCH_WORDS = 1 << 18;

const RESTART = 'Call `await tfn.init({ backend: "webgpu" })` and load the model again.';

export interface Failure {
  readonly error: TfnError;
  /** What was written in this batch or a later one cannot be trusted. */
  readonly batch: number;
}

export class Queue {
  readonly device: GPUDevice;
  readonly parameterLayout: GPUBindGroupLayout;
  /** The number of the batch that is being gathered. */
  batch = 1;
  dispatches = 0;
  failure: Failure | undefined;
  private readonly parameters: GPUBuffer;
  private readonly parameterGroup: GPUBindGroup;
  private readonly words = new Int32Array(BATCH_WORDS + PARAMETER_WORDS);
  private usedWords = 0;
  private encoder: GPUCommandEncoder | undefined;
  private pass: GPUComputePassEncoder | undefined;
  private pipeline: GPUComputePipeline | undefined;
  private afterwards: (() => void)[] = [];
  private verdicts: Promise<unknown> = Promise.resolve();
  private readonly failedBatches = new Set<number>();

  constructor(device: GPUDevice) {
    this.device = device;
    const buffer = { hasDynamicOffset: true };
    this.parameterLayout = device.createBindGroupLayout({
      entries: [{ binding: 0, visibility: COMPUTE_STAGE, buffer }],
    });
    const usage = UNIFORM | COPY_DESTINATION;
    this.parameters = device.createBuffer({ size: this.words.byteLength, usage });
    this.parameterGroup = device.createBindGroup({
      layout: this.parameterLayout,
      entries: [{ binding: 0, resource: { buffer: this.parameters, size: 4 * PARAMETER_WORDS } }],
    });
    void device.lost.then(({ message }) => this.noteLoss(message));
  }

  /** Gives room for the next dispatch's numbers. */
  nextWords(count: number): Int32Array {
    if (this.usedWords + count > BATCH_WORDS) this.submit();
    return this.words.subarray(this.usedWords, this.usedWords + count);
  }

  /** Its `wordCount` numbers are where `nextWords` said. */
  dispatch(
    pipeline: GPUComputePipeline,
    buffers: GPUBindGroup,
    wordCount: number,
    groups: number,
  ): void {
    this.pass ??= this.open().beginComputePass();
    const { pass } = this;
    if (pipeline !== this.pipeline) pass.setPipeline(pipeline);
    this.pipeline = pipeline;
    pass.setBindGroup(0, this.parameterGroup, [4 * this.usedWords]);
    pass.setBindGroup(1, buffers);
    pass.dispatchWorkgroups(Math.min(groups, GROUPS_IN_ROW), Math.ceil(groups / GROUPS_IN_ROW));
    this.usedWords += ALIGNMENT_WORDS * Math.ceil(wordCount / ALIGNMENT_WORDS);
    this.dispatches++;
  }

  copy(from: GPUBuffer, to: GPUBuffer, byteLength: number): void {
    this.endPass();
    this.open().copyBufferToBuffer(from, 0, to, 0, byteLength);
  }

  /** Calls `action` once the commands so far have been submitted. */
  afterSubmit(action: () => void): void {
    if (this.encoder) this.afterwards.push(action);
    else action();
  }

  submit(): void {
    const { device, encoder } = this;
    if (!encoder) return;
    this.watch(() => {
      this.endPass();
      device.queue.writeBuffer(this.parameters, 0, this.words, 0, this.usedWords);
      device.queue.submit([encoder.finish()]);
    });
    this.encoder = undefined;
    this.usedWords = this.dispatches = 0;
    this.batch++;
    for (const action of this.afterwards.splice(0)) action();
  }

  /** WebGPU reports errors later. Any that `action` causes counts against the present batch. */
  watch<Result>(action: () => Result): Result {
    const { device, batch } = this;
    device.pushErrorScope("validation");
    device.pushErrorScope("out-of-memory");
    try {
      return action();
    } finally {
      const reports = [device.popErrorScope(), device.popErrorScope()];
      const verdict = Promise.all([Promise.all(reports), this.verdicts]).then(
        ([[memory, other]]) => this.noteErrors(batch, memory, other),
        (error) => this.noteLoss(error.message),
      );
      this.verdicts = verdict;
    }
  }

  /** Resolves once the device has accepted or refused all that was submitted. It may still be working. */
  whenJudged(): Promise<unknown> {
    return this.verdicts;
  }

  hasFailed(batch: number): boolean {
    return this.failedBatches.has(batch);
  }

  checkAlive(): void {
    if (this.failure) throw this.failure.error;
  }

  noteLoss(reason: string): TfnError {
    const message = `The GPU device was lost, with the tensors on it (${reason.trim()}). ${RESTART}`;
    if (this.failure?.batch !== 0)
      this.failure = { error: new TfnError("BACKEND_UNAVAILABLE", message), batch: 0 };
    return this.failure.error;
  }

  private noteErrors(batch: number, memory: GPUError | null, other: GPUError | null): void {
    if (!memory && !other) return;
    this.failedBatches.add(batch);
    const [reason] = `${(memory ?? other)?.message}`.trim().split("\n");
    const error = memory
      ? new TfnError(
          "RESOURCE_EXHAUSTED",
          `The GPU is out of memory (${reason}). Tensors from before can still be read. ${RESTART}`,
        )
      : new TfnError("INTERNAL", `The GPU refused its work (${reason}). ${RESTART}`, {
          cause: other,
        });
    this.failure ??= { error, batch };
  }

  private open(): GPUCommandEncoder {
    if (this.encoder) return this.encoder;
    // Eager ops that follow each other share a submit.
    queueMicrotask(() => this.submit());
    this.encoder = this.device.createCommandEncoder();
    return this.encoder;
  }

  private endPass(): void {
    this.pass?.end();
    this.pass = this.pipeline = undefined;
  }
}
