/** A softmax's small probabilities are accurate, so a cross-entropy need not clip them at 1e-7. */
import type { Storage } from "./storage.ts";
import type { Tensor } from "./tensor.ts";

const outputs = new WeakSet<Storage>();

export function noteOutput(op: string, output: Tensor): Tensor {
  if (op === "Softmax") outputs.add(output.storage);
  return output;
}

export const isSoftmaxOutput = ({ storage }: Tensor): boolean => outputs.has(storage);
