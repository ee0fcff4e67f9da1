import { callUserCode, checkOptions, invalid } from "@tfn/core/internal";
import { type LayerFactory, layerFactory } from "./define.ts";
import { enclosing, handingDown } from "./enclosing.ts";
import type { Behavior, Forward } from "./kind.ts";
import type { ConfigOf, Schema } from "./options.ts";

/** What `registerLayer` needs to know of a kind of layer. */
export interface LayerDefinition<S extends Schema>
  extends Pick<Behavior<ConfigOf<S>>, "build" | "keepsMask" | "casts" | "parameters"> {
  /** Each option with its default. A file's snake_case keys arrive in camelCase. */
  readonly options?: S;
}

/** An audit calls it again outside the model's call, so it takes along what that hands down. */
function asUserCode(forward: Forward): Forward {
  if (typeof forward !== "function") invalid("its build must return a function of the inputs.");
  const audited: Forward = (inputs, context) => {
    const { training, losses, metrics } = enclosing();
    const [wantsLosses, wantsMetrics] = [losses, metrics].map(Boolean);
    const [results, added] = callUserCode(
      (...args: Parameters<Forward>) => {
        const own = {
          losses: wantsLosses ? [] : undefined,
          metrics: wantsMetrics ? [] : undefined,
        };
        return [handingDown({ training, ...own }, () => forward(...args)), own] as const;
      },
      inputs,
      context,
    );
    losses?.push(...(added.losses ?? []));
    metrics?.push(...(added.metrics ?? []));
    return results;
  };
  return Object.assign(audited, forward);
}

export const CUSTOM_LAYERS = new Map<string, LayerFactory>();

/**
 * Declares a kind of layer, and returns the function that makes one. From then on `loadModel`
 * uses it for files that name `className`: the Python class's name, or its registered name.
 *
 * @example
 * const gain = tfn.registerLayer("Gain", {
 *   options: { start: 1 },
 *   build(layer, [shape]) {
 *     const initializer = tfn.initializers.constant({ value: layer.config.start });
 *     const weight = layer.addWeight("gain", shape.slice(-1), { initializer });
 *     return ([x]) => tfn.mul(x, weight);
 *   },
 * });
 * using model = tfn.sequential([tfn.input({ shape: [3] }), gain({ start: 2 })]);
 */
export function registerLayer<S extends Schema = Record<never, never>>(
  className: string,
  definition: LayerDefinition<S>,
): LayerFactory<S> {
  const known = { options: true, build: true, keepsMask: true, casts: true, parameters: true };
  checkOptions("registerLayer", definition, known);
  if (typeof className !== "string" || typeof definition?.build !== "function")
    invalid("registerLayer takes a class's name, and a definition that has a build function.");
  const { options = {} as S, ...behavior } = definition;
  const build: typeof behavior.build = (layer, shapes) => asUserCode(behavior.build(layer, shapes));
  const factory = layerFactory(options, { casts: "floats", ...behavior, build, className });
  CUSTOM_LAYERS.set(className, factory as LayerFactory);
  return factory;
}
