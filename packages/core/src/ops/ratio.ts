import { op } from "../dispatch/execute-op.ts";
import { literal } from "../dispatch/literals.ts";
import { activeTrace } from "../dispatch/symbolic.ts";
import type { DType } from "../tensor/dtype.ts";
import type { Tensor } from "../tensor/tensor.ts";

/** `a / b` as a scalar, for sizes that may be free. Use inside `tidy`. */
export function ratio(a: number, b: number, dtype: DType): Tensor {
  // A trace must see the same ops at every size, whether that is free or not.
  if (!activeTrace()) return literal(a / b, dtype);
  const T = dtype === "float64" || dtype === "complex128" ? "float64" : "float32";
  const quotient = op("RealDiv", [a, b], { T });
  return T === dtype ? quotient : op("Cast", [quotient], { DstT: dtype });
}
