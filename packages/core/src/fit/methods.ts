/** The training methods of every model. They only load the code that does the work. */
import { invalid } from "../errors.ts";
import { untracked } from "../lifetime.ts";
import type { Model } from "../model/model.ts";
import { isPlainObject, mapTensors } from "../nesting.ts";
import type { Tensor } from "../tensor.ts";
import type { CompileOptions, Trainable } from "./types.ts";

export interface Setup {
  readonly options: CompileOptions;
  /** The compiled steps, and an optimizer that was made from a name. */
  readonly owned: Disposable[];
}

export const setups = new WeakMap<Model, Setup>();

export function forgetTraining(model: Model): void {
  for (const owned of setups.get(model)?.owned ?? []) owned[Symbol.dispose]();
  setups.delete(model);
}

export function compile(this: Model, options: CompileOptions): void {
  if (!options?.loss) invalid('compile needs a loss, as in { optimizer: "adam", loss: "mse" }.');
  const { optimizer } = options;
  const owned = setups.get(this)?.owned ?? [];
  // Compiling again with `model.optimizer` keeps that optimizer and its state.
  const kept = owned.includes(optimizer as never)
    ? owned.splice(owned.indexOf(optimizer as never), 1)
    : [];
  forgetTraining(this);
  setups.set(this, { options: { ...options }, owned: kept });
  this.optimizer = typeof optimizer === "object" ? optimizer : undefined;
}

const loadedOnUse = <Name extends "fit" | "evaluate" | "predict">(name: Name): Trainable[Name] =>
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
      return await (await import("./loops.ts"))[name](this, own);
    } finally {
      for (const tensor of held) tensor.dispose();
    }
  } as Trainable[Name];

export const fit: Trainable["fit"] = /* @__PURE__ */ loadedOnUse("fit");
export const evaluate: Trainable["evaluate"] = /* @__PURE__ */ loadedOnUse("evaluate");
export const predict: Trainable["predict"] = /* @__PURE__ */ loadedOnUse("predict");
