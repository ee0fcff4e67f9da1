/** Declaring a kind of layer, and the options that many kinds share. */

import type { Shape, Tensor, Variable } from "@tfn/core";
import {
  blame,
  callUserCode,
  checkOptions,
  type OptionNames,
  refuseName,
} from "@tfn/core/internal";
import { ACTIVATIONS, type ActivationFunction, type ActivationName } from "./activations.ts";
import type { Initializer } from "./initializers.ts";
import type { Behavior, CommonOptions, LayerKind } from "./kind.ts";
import { Layer } from "./layer.ts";
import {
  type ConfigOf,
  Field,
  findName,
  lookUp,
  type OptionsOf,
  optional,
  parseOptions,
  refuseOption,
  type Schema,
  snakeCase,
} from "./options.ts";
import type { Constraint, Regularizer } from "./regularizers.ts";
import type { WeightOptions } from "./weights.ts";

type Arguments<Options> = Record<string, never> extends Options ? [Options?] : [Options];

/**
 * Makes layers of one kind, from Keras's options in camelCase. In `S`, an option whose `Field` ends
 * in `true` is required.
 */
export interface LayerFactory<S = Schema> {
  (...options: Arguments<OptionsOf<S> & CommonOptions>): Layer<ConfigOf<S>, Tensor>;
  readonly className: string;
  /** @internal */
  readonly schema: Schema;
  /** @internal */
  readonly kind: LayerKind<unknown>;
}

const COMMON_OPTIONS: OptionNames<CommonOptions> = {
  name: true,
  trainable: true,
  dtype: true,
  activityRegularizer: true,
  inputShape: true,
};

export function layerFactory<S extends Schema>(
  schema: S,
  kind: LayerKind<ConfigOf<S>>,
): LayerFactory<S> {
  const { className } = kind;
  const known: Schema = { ...schema, ...COMMON_OPTIONS };
  const create = (given: Schema = {}): Layer<ConfigOf<S>, Tensor> => {
    checkOptions(className, given, known);
    const { name, trainable, dtype, activityRegularizer, inputShape, ...options } = given;
    try {
      if (dtype !== undefined && dtype !== "float32" && dtype !== "float64") {
        refuseOption("dtype", "float32 or float64", dtype);
      }
      const common = { name, trainable, dtype, activityRegularizer, inputShape } as CommonOptions;
      return new Layer(kind, parseOptions(schema, options), common);
    } catch (error) {
      throw blame(className, error);
    }
  };
  return Object.assign(create, { className, schema, kind }) as LayerFactory<S>;
}

/** Declares one of Keras's own layers. */
export const builtin = <S extends Schema>(
  className: string,
  schema: S,
  behavior: Behavior<ConfigOf<S>>,
): LayerFactory<S> => layerFactory(schema, { module: "keras.layers", className, ...behavior });

/** Declares a layer that has no weights and one input. */
export const stateless = <S extends Schema>(
  className: string,
  schema: S,
  traits: Omit<Behavior<ConfigOf<S>>, "build">,
  compute: (x: Tensor, config: ConfigOf<S>, training: boolean) => Tensor,
): LayerFactory<S> =>
  builtin(className, schema, {
    ...traits,
    build:
      ({ config }) =>
      ([x], { training }) =>
        compute(x, config, training),
  });

export const exactRank = (rank: number): [number, number] => [rank, rank];

export type Activation = ActivationName | (string & {}) | ActivationFunction | Layer;

export const activationOption = (fallback: ActivationName): Field<Activation> =>
  new Field((given) => {
    if (typeof given === "function" || given instanceof Layer) return given as Activation;
    // Keras reads a null as no activation, even where the default is another.
    const name = given === null ? "linear" : String(given ?? fallback);
    return findName(ACTIVATIONS, name) ?? refuseName("activation", name, Object.keys(ACTIVATIONS));
  });

export function activationOf(owner: Layer, key = "activation"): ActivationFunction {
  const activation = (owner.config as Schema)[key] as Activation;
  if (typeof activation === "function") return (x) => callUserCode(activation, x);
  if (typeof activation === "string") return lookUp("activation", ACTIVATIONS, activation);
  owner.addLayer(snakeCase(key), activation);
  return (x) => activation.call(x);
}

type WeightSchema<Role extends string> = Record<`${Role}Initializer`, Initializer> &
  Record<`${Role}Regularizer`, Regularizer | null> &
  Record<`${Role}Constraint`, Constraint | null>;

/** The three options that go with a weight: kernelInitializer, kernelRegularizer, and so on. */
export const weightOptions = <Role extends string>(role: Role, initializer: string) =>
  ({
    [`${role}Initializer`]: initializer,
    [`${role}Regularizer`]: optional(),
    [`${role}Constraint`]: optional(),
  }) as WeightSchema<Role>;

export const biasOptions = { useBias: true, ...weightOptions("bias", "zeros") };
export const kernelOptions = weightOptions("kernel", "glorot_uniform");

/** Adds a weight that follows the layer's options for `role`. */
export function addConfigured(
  layer: Layer,
  name: string,
  shape: Shape,
  role = name,
  overrides: WeightOptions = {},
): Variable {
  const config = layer.config as WeightSchema<string>;
  return layer.addWeight(name, shape, {
    initializer: config[`${role}Initializer`],
    regularizer: config[`${role}Regularizer`],
    constraint: config[`${role}Constraint`],
    ...overrides,
  });
}

export const addBias = (layer: Layer<{ useBias: boolean }>, shape: Shape): Variable | undefined =>
  layer.config.useBias ? addConfigured(layer, "bias", shape) : undefined;

/** The part of a config that another kind of layer takes. */
export const optionsFor = ({ schema }: { schema: Schema }, config: object): Schema =>
  Object.fromEntries(Object.entries(config).filter(([key]) => Object.hasOwn(schema, key)));
