/** The training methods of every model. They only load the code that does the work. */

import type { Tensor } from "@tfn/core";
import { isPlainObject, mapTensors, untracked, whenReadable } from "@tfn/core/internal";
import { checkCompile } from "./check-compile.ts";
import { savedSetups, setups } from "./setup.ts";
import type { CompileOptions, Model, Trainable } from "./types.ts";

/** For a model whose layers have changed. */
export function forgetSteps(model: Model): void {
  const setup = setups.get(model);
  if (!setup) return;
  setup.trainer?.[Symbol.dispose]();
  setup.trainer = undefined;
}

export function forgetTraining(model: Model): void {
  forgetSteps(model);
  setups.get(model)?.ownOptimizer?.dispose();
  setups.delete(model);
  savedSetups.delete(model);
}

export function compile(this: Model, options: CompileOptions): void {
  checkCompile(this, options);
  savedSetups.delete(this);
  const { optimizer } = options;
  const previous = setups.get(this)?.ownOptimizer;
  // Compiling again with `model.optimizer` keeps that optimizer and its state.
  const ownOptimizer = previous === optimizer ? previous : undefined;
  if (!ownOptimizer) previous?.dispose();
  forgetSteps(this);
  setups.set(this, { options: { ...options }, ownOptimizer });
  this.optimizer = typeof optimizer === "object" ? optimizer : undefined;
}

/** Asking for a module again takes longer than a small model's run. */
let loops: typeof import("./loops.ts") | undefined;

const loadedOnUse = <Name extends "fit" | "trainOnBatch" | "evaluate" | "predict">(
  name: Name,
): Trainable[Name] =>
  async function (this: Model, ...args: unknown[]): Promise<unknown> {
    // Handles of our own, since the caller may dispose its tensors as soon as this returns.
    const held: Tensor[] = [];
    const hold = (value: unknown): unknown =>
      mapTensors(value, (tensor) => held[held.push(untracked(() => tensor.share())) - 1]);
    // Callbacks keep their identity.
    const holdArgument = (arg: unknown): unknown =>
      isPlainObject(arg) && arg.callbacks
        ? { ...(hold({ ...arg, callbacks: null }) as object), callbacks: arg.callbacks }
        : hold(arg);
    try {
      const own = args.map(holdArgument);
      // Labels are checked on the host, and batches may be gathered there.
      await whenReadable(held);
      loops ??= await import("./loops.ts");
      return await loops[name](this, own);
    } finally {
      for (const tensor of held) tensor.dispose();
    }
  } as Trainable[Name];

export const fit: Trainable["fit"] = /* @__PURE__ */ loadedOnUse("fit");
export const trainOnBatch: Trainable["trainOnBatch"] = /* @__PURE__ */ loadedOnUse("trainOnBatch");
export const evaluate: Trainable["evaluate"] = /* @__PURE__ */ loadedOnUse("evaluate");
export const predict: Trainable["predict"] = /* @__PURE__ */ loadedOnUse("predict");
