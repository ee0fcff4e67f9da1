/** Reads a TensorFlowOpLayer, in which TensorFlow 1.14 to 2.3 kept one op and its constant inputs. */

import type { Values } from "@tfn/core";
import {
  argTypes,
  fromJson,
  GRAPH,
  hostTensor,
  invalid,
  isList,
  Message,
  opDefOf,
  unsupported,
} from "@tfn/core/internal";
import { AttrDecoder, NodeDef } from "@tfn/models/internal";
import { tfFunction } from "../layers/builtin/operations/tensorflow/index.ts";
import { applyTfFunction } from "../layers/builtin/operations/tensorflow/layer.ts";
import type { SymbolicTensor } from "../layers/symbolic-tensor.ts";
import { isJsonObject, type Json, type JsonObject } from "./config.ts";
import { readValue } from "./read-values.ts";

export function readNodeDef(
  name: string,
  { node_def: json, constants }: JsonObject,
  tensors: readonly SymbolicTensor[],
): SymbolicTensor[] {
  const refuse = (what: string): never =>
    unsupported(
      `layer "${name}" (TensorFlowOpLayer) has ${what}, which tfn does not support there.`,
    );
  if (!isJsonObject(json)) refuse("its node_def in binary");
  const node = new NodeDef(
    Message.of(GRAPH, "NodeDef", fromJson(json)),
    0,
    new AttrDecoder((body) => refuse(`the function ${body}`)),
  );
  const path = `raw_ops.${node.op}`;
  const definition = tfFunction(path) ?? refuse(`the op ${node.op}`);
  const def = opDefOf(node.op);
  // TensorFlow's own notes start with an underscore.
  const stray = [...node.rawAttrs.keys()].find(
    (key) => !key.startsWith("_") && !def.attrs.some((attr) => attr.name === key),
  );
  if (stray) refuse(`the attribute ${stray} of ${node.op}`);
  const given = node.attrsFor(node.op);
  const attrs = Object.fromEntries(
    def.attrs.map((attr) => [attr.name, given[attr.name] ?? attr.default]),
  );

  const fixed = (constants ?? {}) as JsonObject;
  const dtypes = argTypes(def.inputs, attrs);
  if (tensors.length + Object.keys(fixed).length !== dtypes.length)
    invalid(`layer "${name}" does not have the ${dtypes.length} inputs of its op, ${node.op}.`);
  const waiting = [...tensors];
  const flat = dtypes.map((dtype, at) =>
    at in fixed
      ? hostTensor(readValue(fixed[at] as Json) as Values, undefined, dtype)
      : waiting.shift(),
  );
  const inputs = def.inputs.map((input) => {
    const values = flat.splice(0, argTypes([input], attrs).length);
    return [input.name, isList(input) ? values : values[0]];
  });
  return applyTfFunction(path, definition, { ...attrs, ...Object.fromEntries(inputs) }, name);
}
