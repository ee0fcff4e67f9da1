/** Stable codes that programs can match. Messages may improve; codes do not change. */
export type ErrorCode =
  /** A shape, dtype, axis, index, attribute or name that the call cannot accept. */
  | "INVALID_ARGUMENT"
  /** No such op in TensorFlow's registry. */
  | "UNKNOWN_OP"
  /** A real op, dtype, layer or format that this backend cannot run. */
  | "UNSUPPORTED"
  /** A tensor, variable or model used after its disposal. */
  | "DISPOSED"
  /** A file or URL that does not exist. */
  | "NOT_FOUND"
  /** A file that is truncated, corrupt or not what it should be. */
  | "INVALID_FILE"
  /** A read, write or download that failed. */
  | "IO"
  /** The call is fine, but not in this state: an unset variable, an uninitialised table. */
  | "FAILED_PRECONDITION"
  /** Out of memory, or past a documented limit. */
  | "RESOURCE_EXHAUSTED"
  /** A model reaching for something outside itself. */
  | "PERMISSION_DENIED"
  | "CANCELLED"
  /** No backend has been started, or the one asked for cannot start. */
  | "BACKEND_UNAVAILABLE"
  /** Something that a traced function cannot do, such as reading a tensor's data. */
  | "TRACING"
  /** A gradient that does not exist. */
  | "NO_GRADIENT"
  /** Training produced NaN or an infinity. */
  | "NOT_FINITE"
  /** A fault in tfn or libtensorflow. */
  | "INTERNAL";

export interface ErrorContext {
  readonly op?: string | undefined;
  readonly file?: string | undefined;
  readonly cause?: unknown;
}

/** The one class of error that tfn throws. The message starts with the op or file, if any. */
export class TfnError extends Error {
  override readonly name = "TfnError";
  /** The kind of failure, for programs to match. Messages may change; codes do not. */
  readonly code: ErrorCode;
  readonly op: string | undefined;
  readonly file: string | undefined;

  constructor(code: ErrorCode, message: string, { op, file, cause }: ErrorContext = {}) {
    const subject = file ?? op;
    super(subject ? `${subject}: ${message}` : message, cause === undefined ? {} : { cause });
    this.code = code;
    this.op = op;
    this.file = file;
  }
}

/** Throws INVALID_ARGUMENT. Inside an op, the dispatcher adds the op's name. */
export function invalid(message: string): never {
  throw new TfnError("INVALID_ARGUMENT", message);
}

/** Throws UNSUPPORTED. Inside an op, the dispatcher adds the op's name. */
export function unsupported(message: string): never {
  throw new TfnError("UNSUPPORTED", message);
}

/** Names `op` in an error that names nothing yet. */
export function blame(op: string, error: unknown): unknown {
  // That is what JavaScript throws for an array or a string that it cannot make.
  if (error instanceof RangeError) {
    return new TfnError("RESOURCE_EXHAUSTED", `${error.message}.`, { op, cause: error });
  }
  if (!(error instanceof TfnError) || error.op || error.file) return error;
  return new TfnError(error.code, error.message, { op, cause: error.cause });
}

export const cancelled = (signal: AbortSignal | undefined): TfnError =>
  new TfnError("CANCELLED", "Cancelled.", { cause: signal?.reason });

export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw cancelled(signal);
}
