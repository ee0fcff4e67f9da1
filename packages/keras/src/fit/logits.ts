/**
 * Finds the logits behind a model's outputs, from the ops that it runs. A cross-entropy is computed
 * from those: from clipped probabilities, a confident mistake would have no gradient.
 */
import { dispose, keep, reshape, type Tensor } from "@tfn/core";
import {
  activeInterceptor,
  applyOp,
  isFloat,
  passingOn,
  sameShape,
  withInterceptor,
} from "@tfn/core/internal";

/** What probabilities were made of. */
export interface Source {
  readonly activation: "Softmax" | "Sigmoid";
  readonly logits: Tensor;
}

/** The ops that leave each probability in its place, and pass its gradient back. */
const PASSING_OPS = new Set([
  "Identity",
  "IdentityN",
  "Cast",
  "EnsureShape",
  "Reshape",
  "ExpandDims",
  "Squeeze",
]);

export class LogitsFinder implements Disposable {
  /** By the id of the probabilities. */
  private readonly sources = new Map<number, Source>();

  watch<T>(body: () => T): T {
    const outer = activeInterceptor();
    const apply: typeof applyOp = (op, inputs, attrs) => {
      const outputs = withInterceptor(outer, () => applyOp(op, inputs, attrs));
      this.note(op, inputs, outputs);
      return outputs;
    };
    return withInterceptor(passingOn(outer, apply), body);
  }

  /** The logits have the shape of the predictions. Use inside `tidy`. */
  behind(predictions: Tensor): Source | undefined {
    const source = this.sources.get(predictions.id);
    if (!source) return undefined;
    const { activation, logits } = source;
    // Rows of another length are not the rows that were normalised.
    if (activation === "Softmax" && !sameShape(logits.shape.slice(-1), predictions.shape.slice(-1)))
      return undefined;
    return { activation, logits: reshape(logits, predictions.shape) };
  }

  [Symbol.dispose](): void {
    dispose(this.sources);
  }

  private note(op: string, inputs: readonly Tensor[], outputs: readonly Tensor[]): void {
    if (op === "Softmax" || op === "Sigmoid")
      this.sources.set(outputs[0].id, { activation: op, logits: keep(inputs[0].share()) });
    if (!PASSING_OPS.has(op)) return;
    outputs.forEach((output, port) => {
      const source = this.sources.get(inputs[port].id);
      if (source && isFloat(output.dtype)) this.sources.set(output.id, source);
    });
  }
}
