import type { Attrs } from "../registry/op-def.ts";
import type { Call } from "../rules/rule.ts";
import { tidy } from "../tensor/lifetime.ts";
import type { Tensor } from "../tensor/tensor.ts";

/**
 * An op written in TypeScript. It runs inside `tidy`, after its rule, and may return an input.
 *
 * A decomposition (decompositions/) calls other ops and never reads data, so it can be traced,
 * fused and differentiated; the ops that it calls must not be host kernels. A host kernel (host/)
 * may read data, keep state, and give shapes that depend on the data.
 */
export interface Implementation {
  readonly run: (inputs: readonly Tensor[], call: never) => Tensor[];
  /** Absent if every dtype and attribute that TensorFlow accepts is covered. */
  readonly supports?: (attrs: Attrs) => boolean;
  /** Loads a library that `run` needs. Models await it before they run. */
  readonly preload?: () => Promise<unknown>;
}

export type Implementations = Readonly<Record<string, Implementation>>;

/** Annotate `call` as `Call<Geometry, Attributes>` to type what it reads. */
export const implement = (
  run: Implementation["run"],
  options: Omit<Implementation, "run"> = {},
): Implementation => ({ ...options, run });

/** Every result is a handle of its own, even where the implementation returned an input. */
export const runImplementation = (
  { run }: Implementation,
  inputs: readonly Tensor[],
  call: Call,
): Tensor[] => tidy(() => run(inputs, call as never).map((result) => result.share()));
