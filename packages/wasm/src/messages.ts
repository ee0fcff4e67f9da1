/** What the backend asks of its workers. */
export type Request =
  | {
      /** Joins the backend's memory. One that `helps` then serves the kernels' pool for good. */
      readonly kind: "join";
      readonly module: WebAssembly.Module;
      readonly memory: WebAssembly.Memory;
      readonly stackTop: number;
      readonly helps: boolean;
    }
  | { readonly kind: "replay"; readonly args: readonly [number, number, number, number] };

export interface Envelope {
  readonly id: number;
  readonly request: Request;
}

export interface Reply {
  readonly id: number;
  readonly answer?: unknown;
  readonly error?: {
    readonly code: string;
    readonly message: string;
    readonly op?: string | undefined;
  };
}
