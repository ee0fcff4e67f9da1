import { type ErrorCode, TfnError } from "@tfn/core";
import type { Spawn, Thread } from "./host.ts";
import type { Reply, Request } from "./messages.ts";

/** A worker that answers requests, and keeps the process alive only while it owes an answer. */
export class Channel<Asked = Request> {
  private readonly thread: Thread;
  private readonly waiting = new Map<
    number,
    { resolve(value: unknown): void; reject(error: unknown): void }
  >();
  private nextId = 0;
  private failure: TfnError | undefined;

  constructor(spawn: Spawn) {
    this.thread = spawn(
      (message) => this.settle(message as Reply),
      (cause) => this.fail(new TfnError("INTERNAL", "A WebAssembly worker stopped.", { cause })),
    );
  }

  ask<Answer>(request: Asked, transfer?: ArrayBuffer[]): Promise<Answer> {
    return new Promise((resolve, reject) => {
      if (this.failure) throw this.failure;
      const id = this.nextId++;
      this.thread.post({ id, request }, transfer);
      if (this.waiting.set(id, { resolve, reject }).size === 1) this.thread.setBusy(true);
    });
  }

  /** For a request whose failure shows in a later answer. */
  tell(request: Asked, transfer?: ArrayBuffer[]): void {
    if (!this.failure) this.thread.post({ request }, transfer);
  }

  get hasFailed(): boolean {
    return this.failure !== undefined;
  }

  close(): void {
    this.thread.terminate();
  }

  private settle({ id, answer, error }: Reply): void {
    const asker = this.waiting.get(id);
    this.waiting.delete(id);
    if (this.waiting.size === 0) this.thread.setBusy(false);
    if (!error) asker?.resolve(answer);
    else asker?.reject(new TfnError(error.code as ErrorCode, error.message));
  }

  private fail(failure: TfnError): void {
    this.failure = failure;
    for (const { reject } of this.waiting.values()) reject(failure);
    this.waiting.clear();
  }
}
