import { inSlices, PIECE_BYTES, type Work } from "../support/breathing.ts";
import { TfnError } from "../support/errors.ts";
import { isHandle, isObject } from "./dtype.ts";
import {
  bytesOfArray,
  type HostData,
  type HostObject,
  type TypedArray,
  zeroedArray,
} from "./host-tensor.ts";
import { live } from "./memory.ts";
import type { Spec } from "./shape.ts";

/** A backend's name for one tensor's memory: an address, or an id. */
export type Handle = number;

/** The part of a backend that holds elements. */
export interface Memory {
  readonly info: { readonly name: string };
  /** Copies `data`. */
  create(spec: Spec, data: HostData): Handle;
  /** Numeric and uninitialised. */
  allocate(spec: Spec): Handle;
  /** Returns a copy. Absent if the memory can only be read by waiting. */
  read?(handle: Handle, spec: Spec): HostData;
  /** For a backend whose memory is slow to reach. */
  readAsync?(handle: Handle, spec: Spec): Promise<HostData>;
  /** Gives `use` the tensor's own memory, until it returns. Absent if `read` is. */
  lend?<Result>(handle: Handle, spec: Spec, use: (values: TypedArray) => Result): Result;
  release(handle: Handle): void;
}

/** A smaller tensor is copied in microseconds. */
const SMALLEST_READ_IN_STEPS = 1 << 15;

/** Whether this thread copies to and from the memory itself. */
const isNear = ({ lend, readAsync }: Memory): boolean => lend !== undefined && !readAsync;

/**
 * Immutable elements, shared by counting between the tensors that view them. They start on the
 * host or on a backend, and are copied to a backend when an op there first needs them.
 */
export class Storage {
  /** The spec it was made with. A tensor may view the same bytes with another. */
  readonly spec: Spec;
  host: HostData | undefined;
  private backend: Memory | undefined;
  private handle: Handle;
  private copies: Map<Memory, Handle> | undefined = undefined;
  protected references = 0;

  /** Takes over `host` or `handle`. */
  constructor(spec: Spec, host: HostData | undefined, backend?: Memory, handle: Handle = 0) {
    this.spec = spec;
    this.host = host;
    this.backend = backend;
    this.handle = handle;
    live.bytes += spec.byteLength;
  }

  handleOn(backend: Memory): Handle {
    if (this.backend === backend) return this.handle;
    return this.copies?.get(backend) ?? this.adopt(backend, backend.create(this.spec, this.read()));
  }

  /** Makes a long copy for `handleOn` ahead of time, a piece at a time. The caller keeps a count meanwhile. */
  *sendInSteps(backend: Memory): Work<void> {
    const { host, spec } = this;
    const isThere = (): boolean => this.backend === backend || this.copies?.has(backend) === true;
    if (!host || isObject(spec.dtype) || !isNear(backend) || isThere()) return;
    const bytes = bytesOfArray(host as TypedArray);
    let handle: Handle | undefined = backend.allocate(spec);
    try {
      for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
        const piece = bytes.subarray(start, start + PIECE_BYTES);
        backend.lend?.(handle, spec, (values) => bytesOfArray(values).set(piece, start));
        yield;
        if (isThere()) return;
      }
      this.adopt(backend, handle);
      handle = undefined;
    } finally {
      if (handle !== undefined) backend.release(handle);
    }
  }

  private adopt(backend: Memory, handle: Handle): Handle {
    if (this.backend) {
      this.copies ??= new Map();
      this.copies.set(backend, handle);
    } else {
      this.backend = backend;
      this.handle = handle;
    }
    return handle;
  }

  /** Whether `read` can answer at once. */
  get isReadable(): boolean {
    return this.host !== undefined || !this.backend || this.backend.read !== undefined;
  }

  /** The host's data if there is any, which must not be written; otherwise a fresh copy. */
  read(): HostData {
    if (this.host) return this.host;
    if (!this.backend) throw new TfnError("INTERNAL", "This storage has no data.");
    if (this.backend.read) return this.backend.read(this.handle, this.spec);
    throw new TfnError(
      "FAILED_PRECONDITION",
      `A tensor on the ${this.backend.info.name} backend can only be read by waiting. Use ` +
        "`await tensor.data()`, or do the work in a model's or a jit function's `run`.",
    );
  }

  readAsync(): HostData | Promise<HostData> {
    if (this.isSlowToRead && this.spec.byteLength > PIECE_BYTES)
      return inSlices(this.readInSteps());
    return this.host ?? this.backend?.readAsync?.(this.handle, this.spec) ?? this.read();
  }

  /** `read`, a piece at a time. The caller keeps a count on the storage meanwhile. */
  *readInSteps(): Work<HostData> {
    const { backend, handle, spec } = this;
    if (!this.isSlowToRead) return this.read();
    const copy = zeroedArray(spec.dtype, spec.shape);
    for (let start = 0; start < spec.byteLength; start += PIECE_BYTES) {
      backend?.lend?.(handle, spec, (values) =>
        bytesOfArray(copy).set(bytesOfArray(values).subarray(start, start + PIECE_BYTES), start),
      );
      yield;
    }
    return copy;
  }

  /** Whether `read` would take a while to copy the elements, on this thread. */
  get isSlowToRead(): boolean {
    const { host, backend, spec } = this;
    if (host || !backend || !isNear(backend)) return false;
    return spec.byteLength >= SMALLEST_READ_IN_STEPS && !isObject(spec.dtype);
  }

  /** Copies the elements to the host, so that it is readable from then on. */
  async fetch(): Promise<void> {
    this.retain();
    try {
      this.host = await this.readAsync();
    } finally {
      this.release();
    }
  }

  retain(): this {
    this.references++;
    return this;
  }

  release(): void {
    if (--this.references > 0) return;
    live.bytes -= this.spec.byteLength;
    this.backend?.release(this.handle);
    if (this.copies) for (const [backend, handle] of this.copies) backend.release(handle);
    if (this.host && isHandle(this.spec.dtype)) {
      for (const object of this.host as readonly HostObject[]) object.dispose();
    }
    this.host = this.backend = this.copies = undefined;
  }
}
