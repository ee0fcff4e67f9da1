import type { DType } from "@tfn/core";
import { checkOptions, checkShape, invalid, isDType } from "@tfn/core/internal";
import { joinFunction } from "./builtin/function-call.ts";
import type { LayerKind } from "./kind.ts";
import { Layer } from "./layer.ts";
import { LayerNode, SymbolicTensor } from "./symbolic-tensor.ts";

/** The shape and dtype of a model's input. */
export interface InputOptions {
  /** Without the batch's size. null or -1 for a size that may vary. */
  readonly shape: readonly (number | null)[];
  /** Needed only by stateful layers. */
  readonly batchSize?: number | null | undefined;
  /** float32 unless said otherwise. */
  readonly dtype?: DType | undefined;
  /** The key under which `run` takes it. */
  readonly name?: string | undefined;
}

const INPUT_LAYER: LayerKind<unknown> = {
  className: "InputLayer",
  module: "keras.layers",
  build: () => invalid("cannot be called."),
};

/**
 * Declares a model's input.
 *
 * @example
 * const image = tfn.input({ shape: [28, 28, 1], name: "image" });
 */
export function input(options: InputOptions): SymbolicTensor {
  checkOptions("input", options, { shape: true, batchSize: true, dtype: true, name: true });
  const { shape, batchSize, dtype = "float32", name } = { ...options };
  if (!Array.isArray(shape)) invalid("input needs a shape, such as { shape: [28, 28] }.");
  if (!isDType(dtype)) invalid(`${JSON.stringify(dtype)} is not a dtype.`);
  SymbolicTensor.join = joinFunction;
  const sizes = [batchSize, ...shape].map((size) => size ?? -1);
  checkShape(sizes.filter((size) => size !== -1));
  const config = { batchShape: sizes.map((size) => (size < 0 ? null : size)), dtype };
  return new LayerNode(new Layer(INPUT_LAYER, config, { name }), [], {}, [{ dtype, shape: sizes }])
    .outputs[0];
}
