/** What the backend needs of Node or of a browser. */
export interface Host {
  /** The cores that this program may really use. */
  readonly cores: number;
  readonly sharesMemory: boolean;
  /** In bytes, where the system may limit it. */
  addressSpaceLeft?(): number;
  /** Completes a URL, or a path, that a user gave. */
  resolve(location: string): URL;
  compile(url: URL): Promise<WebAssembly.Module>;
  /** Starts a worker that runs serve.ts. Absent, or throwing, where there are no workers. */
  spawn?(onMessage: (message: unknown) => void, onError: (error: unknown) => void): Thread;
  /** Resolves after the event loop has had a turn. */
  breathe(): Promise<void>;
}

export interface Thread {
  post(message: unknown, transfer?: ArrayBuffer[]): void;
  /** Whether the thread keeps the process alive. */
  setBusy(isBusy: boolean): void;
  terminate(): void;
}
