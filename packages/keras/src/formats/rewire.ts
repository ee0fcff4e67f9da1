/** A model's wiring as Keras 3 will have it once it has read the model's config. */

import { OWN_FUNCTION } from "../layers/builtin/function-call.ts";
import { rescaling } from "../layers/builtin/numeric.ts";
import type { FunctionLayer } from "../layers/builtin/operations/function-layer.ts";
import { asKerasOperations } from "../layers/builtin/operations/tensorflow/rewrite.ts";
import { input } from "../layers/input.ts";
import type { Layer } from "../layers/layer.ts";
import { numbered } from "../layers/naming.ts";
import { connect, evaluate, type Network } from "../layers/network.ts";
import { snakeCase } from "../layers/options.ts";
import { listPorts, mapPorts, type Ports, sortPorts } from "../layers/ports.ts";
import { type CallArgs, LayerNode, type SymbolicTensor } from "../layers/symbolic-tensor.ts";
import type { LayersModel } from "../model/model.ts";
import { refuseWriting } from "./unwritable.ts";

export interface Rewired {
  /** Its layers stand in the order by which Keras finds their weights. */
  readonly network: Network;
  readonly inputs: Ports;
  readonly outputs: Ports;
  /** Each layer stands for itself, is called once and gives one output, as a Sequential's must. */
  readonly isRow: boolean;
}

/** A model may start inside another, but a file's starts at an input. */
function ownInput(symbol: SymbolicTensor): SymbolicTensor {
  if (symbol.node.sources.length === 0) return symbol;
  const [batchSize, ...shape] = symbol.shape;
  return input({ batchSize, shape, dtype: symbol.dtype, name: symbol.layer.name });
}

/** Keras walks a call's arguments in the order of their names. */
const sorted = (args: CallArgs): CallArgs =>
  Object.fromEntries(
    Object.entries(args).sort(([a], [b]) => (snakeCase(a) < snakeCase(b) ? -1 : 1)),
  );

/** Keras 3's attention removes the masks from the tensors that it is given, so it is given copies. */
function spared(
  layer: Layer,
  inputs: SymbolicTensor[],
  counts: Map<string, number>,
): SymbolicTensor[] {
  if (!layer.departures.has("keepsConsumedMasks")) return inputs;
  return inputs.map((symbol) => {
    const name = numbered(`${layer.name}_copy`, counts);
    return rescaling({ scale: 1, name, dtype: layer.common.dtype }).apply(symbol);
  });
}

/** Keras would renumber a nested model's ports if they had names, so it gets lists. */
export function rewire(model: LayersModel, keepsNames: boolean): Rewired {
  const { network } = model;
  for (const { layer } of network.added ?? [])
    refuseWriting(layer, "it has no model.add_loss or model.add_metric");
  const starts = new Map(network.inputs.map((symbol) => [symbol, ownInput(symbol)]));
  const copyCounts = new Map<string, number>();
  let isRewritten = false;
  const results = evaluate(starts, network.outputs, ({ layer, outputs }, given, args) => {
    // Called from here, keras.ops stay out of a page that builds models and saves none.
    const rewritten =
      layer.kind.module === OWN_FUNCTION
        ? asKerasOperations(layer as FunctionLayer, given)
        : layer.kind.file?.rewrite?.(layer, given, args);
    if (typeof rewritten === "string") refuseWriting(layer, rewritten);
    isRewritten ||= rewritten !== undefined;
    return (
      rewritten ??
      new LayerNode(layer, spared(layer, given, copyCounts), sorted(args), outputs).outputs
    );
  });
  const ends = new Map(network.outputs.map((symbol, port) => [symbol, results[port]]));
  const ports = (keepsNames && model.ports) || network;
  const inputs = mapPorts(ports.inputs, (symbol) => starts.get(symbol) as SymbolicTensor);
  const outputs = mapPorts(ports.outputs, (symbol) => ends.get(symbol) as SymbolicTensor);
  const [from, to] = [inputs, outputs].map((side) => listPorts(sortPorts(side)));
  const { nodes } = network;
  const isRow =
    !isRewritten &&
    new Set(nodes.map(({ layer }) => layer)).size === nodes.length &&
    nodes.every((node) => node.outputs.length === 1);
  return { network: connect(from, to), inputs, outputs, isRow };
}
