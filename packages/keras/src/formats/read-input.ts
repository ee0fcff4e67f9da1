/** Reads a model's inputs. */
import { invalid } from "@tfn/core/internal";
import { input } from "../layers/input.ts";
import type { SymbolicTensor } from "../layers/symbolic-tensor.ts";
import { type Json, type JsonObject, type LayerJson, withOwnName } from "./config.ts";
import { honouredPart } from "./declared.ts";
import { readPolicy } from "./policies.ts";
import { readOptions, readValue } from "./read-values.ts";

function inputFrom(
  batchShape: Json | undefined,
  policy: Json | undefined,
  name: string | undefined,
): SymbolicTensor | undefined {
  const sizes = readValue(batchShape) as (number | null)[] | undefined;
  if (!Array.isArray(sizes) || sizes.some(Array.isArray)) return undefined;
  const [batchSize, ...shape] = sizes;
  const { dtype, integerDtype, halfPolicy } = readPolicy(`input "${name}"`, policy);
  const symbol = input({ batchSize, shape, dtype: dtype ?? integerDtype, name });
  symbol.layer.halfPolicy = halfPolicy;
  return symbol;
}

const shapeIn = (config: JsonObject): Json | undefined =>
  config.batch_shape ?? config.batch_input_shape;

export function readInput(json: LayerJson): SymbolicTensor {
  const { config } = withOwnName(json);
  const honoured = ["name", "dtype", "batchShape", "batchInputShape"];
  // A dense tensor that is present gives what a sparse, ragged or optional one would.
  const harmless = ["sparse", "ragged", "optional", "trainable", "sharedObjectId"];
  honouredPart(`input "${config.name}"`, "option", readOptions(config), honoured, { harmless });
  return (
    inputFrom(shapeIn(config), config.dtype, config.name as string | undefined) ??
    invalid(`input "${config.name}" has no shape.`)
  );
}

/** The oldest files have the list of layers in place of the config. */
export const rowOf = ({ config }: LayerJson): LayerJson[] =>
  (Array.isArray(config) ? config : config.layers) as LayerJson[];

/** The input that a sequential model's first layer declares, however deep that lies. */
export function declaredInput(json: LayerJson): SymbolicTensor | undefined {
  const [first] = rowOf(json);
  if (!first) return undefined;
  if (first.class_name === "InputLayer") return readInput(first);
  const name = `${first.config.name ?? "sequential"}_input`;
  if (first.class_name !== "Sequential")
    return inputFrom(shapeIn(first.config), first.config.dtype, name);
  const inner = declaredInput(first);
  if (!inner) return undefined;
  // Python names it after the nested model, and TF.js after the layer inside that.
  const [batchSize, ...shape] = inner.shape;
  const symbol = input({ batchSize, shape, dtype: inner.dtype, name });
  symbol.layer.halfPolicy = inner.layer.halfPolicy;
  symbol.layer.alias = inner.layer.alias ?? inner.layer.name;
  return symbol;
}

/** For a sequential model that learnt its input's shape when it was first called. */
export const builtInput = ({
  config,
  build_config: built,
}: LayerJson): SymbolicTensor | undefined =>
  inputFrom(config.build_input_shape ?? built?.input_shape, null, "input_layer");
