import { type DType, Tensor, tensor, type Values } from "@tfn/core";
import { DTYPES, isFloat } from "@tfn/core/internal";
import { inDtype } from "./math.ts";

const KINDS = ["bool", "uint", "int", "float", "complex", "object"];

const rankOf = (dtype: DType): number =>
  32 * KINDS.indexOf(DTYPES[dtype].kind) + DTYPES[dtype].bytes;

/** Brings operands to one dtype as Keras does. A plain number adapts to the tensors that it meets. */
export function promote(operands: readonly (Tensor | Values)[]): Tensor[] {
  const dtypes = operands.filter((x) => x instanceof Tensor).map(({ dtype }) => dtype);
  const plain = (operands.filter((x) => !(x instanceof Tensor)) as unknown[]).flat(8);
  const numbers = plain.filter((value) => typeof value === "number");
  if (!numbers.every(Number.isInteger) && !dtypes.some(isFloat)) dtypes.push("float32");
  if (numbers.length > 0 && !dtypes.some((dtype) => dtype !== "bool")) dtypes.push("int32");
  const [dtype] = dtypes.sort((a, b) => rankOf(b) - rankOf(a));
  return operands.map((x) => (x instanceof Tensor ? inDtype(x, dtype) : tensor(x, null, dtype)));
}
