import { type ErrorCode, TfnError } from "@tfn/core";
import type { ErrorContext } from "@tfn/core/internal";

/** By TF_Code. */
const CODES: Readonly<Record<number, ErrorCode>> = {
  1: "CANCELLED",
  3: "INVALID_ARGUMENT",
  4: "CANCELLED",
  5: "NOT_FOUND",
  6: "FAILED_PRECONDITION",
  7: "PERMISSION_DENIED",
  8: "RESOURCE_EXHAUSTED",
  9: "FAILED_PRECONDITION",
  10: "FAILED_PRECONDITION",
  11: "INVALID_ARGUMENT",
  12: "UNSUPPORTED",
  14: "IO",
  15: "INVALID_FILE",
};

const NO_KERNEL =
  /Could not find device for node|No registered '\w+' OpKernel|No OpKernel was|Op type not registered/;
/** What TensorFlow appends: every kernel of the op, or the chain of nodes that failed. */
const APPENDIX =
  /\s*(All kernels registered for|Registered:|Registered devices:|Additional GRPC|\[\[).*/s;

/** The TfnError for an error from the addon. Any other error is returned as it is. */
export function translate(error: unknown, context: ErrorContext = {}): unknown {
  if (!(error instanceof Error && "status" in error)) return error;
  // TruncateDiv and TruncateMod report it as an internal fault.
  if (error.message.includes("only integer div and mod should have errors")) {
    return new TfnError("INVALID_ARGUMENT", "Integer division by zero", {
      ...context,
      cause: error,
    });
  }
  const code = NO_KERNEL.test(error.message) ? "UNSUPPORTED" : CODES[error.status as number];
  const node = /\[\[(?:\{\{node )?([\w./-]+)/.exec(error.message)?.[1];
  const message = error.message.replace(/\{\{function_node [^}]*\}\} ?/g, "").replace(APPENDIX, "");
  const place = node?.includes("/") ? ` (at node ${node.replace(/\bn\d+\//g, "")})` : "";
  return new TfnError(code ?? "INTERNAL", message + place, { ...context, cause: error });
}
