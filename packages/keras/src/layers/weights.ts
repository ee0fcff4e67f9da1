import { type DType, type Shape, Tensor, tidy, Variable } from "@tfn/core";
import {
  checkShape,
  eagerly,
  formatShape,
  invalid,
  type OptionNames,
  Storage,
  specOf,
  withReadableBackend,
} from "@tfn/core/internal";
import { type Fans, type Initializer, initialize } from "./initializers.ts";
import type { Constraint, Regularizer } from "./regularizers.ts";

export interface WeightOptions {
  /** "glorot_uniform" unless said otherwise. */
  readonly initializer?: Initializer | null | undefined;
  readonly regularizer?: Regularizer | null | undefined;
  readonly constraint?: Constraint | null | undefined;
  readonly trainable?: boolean;
  readonly dtype?: DType;
  /** For a kernel whose inputs and outputs are not its last two axes. */
  readonly fans?: Fans;
}

export const WEIGHT_OPTIONS: OptionNames<WeightOptions> = {
  initializer: true,
  regularizer: true,
  constraint: true,
  trainable: true,
  dtype: true,
  fans: true,
};

/** A layer's variable, with what training needs to know of it. */
export interface Weight {
  /** Its name within the layer, such as "kernel". */
  readonly name: string;
  readonly variable: Variable;
  /** False for a statistic, which unfreezing the layer does not make trainable. */
  readonly isLearned: boolean;
  readonly regularizer: Regularizer | undefined;
  readonly constraint: Constraint | undefined;
}

/** With `isBlank` it has a shape but no value, which the caller must assign. */
export function createWeight(
  path: string,
  name: string,
  shape: Shape,
  options: WeightOptions & { readonly dtype: DType },
  isBlank: boolean,
): Weight {
  if (shape.includes(-1)) {
    invalid(`${name} would have shape ${formatShape(shape)}: give the input a fixed size there.`);
  }
  const spec = specOf(options.dtype, checkShape(shape));
  const isLearned = options.trainable ?? true;
  const initializer = options.initializer ?? "glorot_uniform";
  const variable = eagerly(() =>
    tidy(() => {
      const value = isBlank
        ? new Tensor(spec, new Storage(spec, undefined))
        : withReadableBackend(() => initialize(initializer, spec, options.fans));
      return new Variable(value, { name: `${path}/${name}`, trainable: isLearned });
    }),
  );
  return {
    name,
    variable,
    isLearned,
    regularizer: options.regularizer ?? undefined,
    constraint: options.constraint ?? undefined,
  };
}
