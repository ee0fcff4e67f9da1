/** A GraphDef seen through its signatures: the part that SavedModels, frozen graphs and TF.js graphs share. */
import {
  decodeShape,
  type Graph,
  hasTrait,
  invalid,
  type Message,
  type Work,
} from "@tfn/core/internal";
import type { LoadOptions, Signatures, TensorInfo } from "../../model/model.ts";
import { chooseEndpoints, describeEndpoints, type EndpointsOf } from "../../run/endpoints.ts";
import type { ImportedGraph } from "../../run/imported-graph.ts";
import type { Emitter, Value } from "./emitter.ts";
import { type GraphDef, isPlaceholder } from "./graph-def.ts";
import type { Lowering } from "./lower.ts";
import { nodeNameOf, type TensorName, tensorName } from "./node-def.ts";
import { nestedNodes } from "./regions.ts";

export interface Endpoint extends TensorInfo {
  readonly tensor: TensorName;
}

export type Endpoints = EndpointsOf<Endpoint>;

/** Tensors whose values come from the loader, such as the paths of assets. */
export type Presets = ReadonlyMap<TensorName, (to: Emitter) => Value>;

function endpointIfAny(graph: GraphDef, name: string): Endpoint | undefined {
  const tensor = tensorName(name);
  const type = graph.typeOf(tensor);
  if (!type) return undefined;
  const hasDefault = graph.nodes.producerOf(tensor).op === "PlaceholderWithDefault";
  return { tensor, ...type, ...(hasDefault && { optional: true }) };
}

export const endpointOf = (graph: GraphDef, name: string): Endpoint =>
  endpointIfAny(graph, name) ?? invalid(`the graph has no tensor ${JSON.stringify(name)}.`);

/** Reads a map of TensorInfos. A sparse or ragged tensor becomes an entry for each of its parts. */
export function readEndpoints(
  graph: GraphDef,
  infos: ReadonlyMap<string, Message<"TensorInfo">>,
): Map<string, Endpoint> {
  const entries = (key: string, info: Message<"TensorInfo">): [string, Endpoint][] => {
    const sparse = info.messageIfAny("cooSparse");
    if (sparse) {
      return [
        [`${key}/indices`, endpointOf(graph, sparse.string("indicesTensorName"))],
        [`${key}/values`, endpointOf(graph, sparse.string("valuesTensorName"))],
        [`${key}/dense_shape`, endpointOf(graph, sparse.string("denseShapeTensorName"))],
      ];
    }
    const parts = info.messageIfAny("compositeTensor")?.messages("components");
    if (parts) return parts.flatMap((part, index) => entries(`${key}/${index}`, part));
    const name = info.string("name") || key;
    // A signature may name an op that gives nothing, such as a training step.
    const endpoint = graph.nodes.find(name) ? endpointIfAny(graph, name) : endpointOf(graph, name);
    const shape = info.messageIfAny("tensorShape");
    if (!endpoint) return [];
    return [[key, shape ? { ...endpoint, shape: decodeShape(shape) ?? endpoint.shape } : endpoint]];
  };
  const keys = [...infos.keys()];
  // The first collator takes 5 ms to make.
  if (keys.length > 1) keys.sort(new Intl.Collator("en", { numeric: true }).compare);
  return new Map(keys.flatMap((key) => entries(key, infos.get(key) as Message<"TensorInfo">)));
}

/** Where several keys name one tensor, the first is enough. */
export function withOptionalAliases(inputs: Map<string, Endpoint>): Map<string, Endpoint> {
  const named = new Set<TensorName>();
  for (const [key, endpoint] of inputs) {
    if (named.has(endpoint.tensor)) inputs.set(key, { ...endpoint, optional: true });
    named.add(endpoint.tensor);
  }
  return inputs;
}

/** For a graph that does not say: its placeholders, and the results that nothing uses. */
export function guessEndpoints(graph: GraphDef, keyOf: (tensor: TensorName) => string): Endpoints {
  const { all } = graph.nodes;
  const used = new Set(
    all.flatMap(({ inputs, controls }) => [...inputs.map(nodeNameOf), ...controls]),
  );
  const endpoints = (tensors: readonly TensorName[]): Map<string, Endpoint> =>
    new Map(
      tensors.flatMap((tensor): [string, Endpoint][] => {
        const endpoint = endpointIfAny(graph, tensor);
        return endpoint && endpoint.dtype !== "resource" ? [[keyOf(tensor), endpoint]] : [];
      }),
    );
  const nested = nestedNodes(graph.nodes);
  const results = all
    .filter((node) => !nested.has(node))
    .filter(({ op }) => !hasTrait(op, "neverOutput"))
    .filter(({ name }) => !used.has(name) && !/^save(_\d+)?\//.test(name))
    .flatMap((node) =>
      (node.outputTypes()?.flat() ?? [0]).map((_, port) => `${node.name}:${port}`),
    );
  return {
    inputs: endpoints(all.filter(isPlaceholder).map(({ name }) => `${name}:0`)),
    outputs: endpoints(results),
  };
}

const MOST_NAMES_KEPT = 1024;

/** Remembers what it finds, because each run asks again. */
function finderOf(graph: GraphDef): (name: string) => Endpoint | undefined {
  const found = new Map<string, Endpoint>();
  return (name) => {
    const endpoint = found.get(name) ?? endpointIfAny(graph, name);
    if (endpoint && found.size < MOST_NAMES_KEPT) found.set(name, endpoint);
    return endpoint;
  };
}

export class SignedGraph {
  readonly graph: GraphDef;
  readonly endpoints: ReadonlyMap<string, Endpoints>;
  readonly signatures: Signatures;
  readonly tensorNamed: ((name: string) => Endpoint | undefined) | undefined;
  private readonly presets: Presets;

  /** `isOpen` lets a call name any tensor. `options` may narrow the signatures. */
  constructor(
    graph: GraphDef,
    all: ReadonlyMap<string, Endpoints>,
    options: LoadOptions,
    { presets = new Map(), isOpen = false }: { presets?: Presets; isOpen?: boolean },
  ) {
    this.graph = graph;
    this.presets = presets;
    this.tensorNamed = isOpen ? finderOf(graph) : undefined;
    this.endpoints = chooseEndpoints(all, options, this.tensorNamed);
    this.signatures = describeEndpoints(this.endpoints);
  }

  asImported(): Pick<ImportedGraph, "signatures" | "tensorNamed" | "lower"> {
    return {
      signatures: this.signatures,
      tensorNamed: this.tensorNamed,
      lower: this.lower.bind(this),
    };
  }

  private lower(
    signature: string,
    inputs: readonly string[],
    outputs: readonly string[],
  ): Work<Graph> {
    const endpoints = this.endpoints.get(signature) as Endpoints;
    const lowering = this.startLowering();
    const { to } = lowering;
    for (const [key, { tensor, dtype, shape, optional }] of endpoints.inputs) {
      to.name = key;
      if (!optional) lowering.feed(tensor, to.one("Placeholder", [], { dtype, shape }));
    }
    const fed = new Set<TensorName>();
    for (const key of inputs) {
      const { tensor, dtype, shape } = endpoints.inputs.get(key) ?? endpointOf(this.graph, key);
      const value = to.input({ dtype }, shape);
      if (!fed.has(tensor)) lowering.feed(tensor, value);
      fed.add(tensor);
    }
    const fetches = outputs.map((key) => endpoints.outputs.get(key)?.tensor ?? tensorName(key));
    return lowering.finish(signature, fetches);
  }

  startLowering(): Lowering {
    const lowering = this.graph.startLowering();
    for (const [tensor, make] of this.presets) lowering.feed(tensor, make(lowering.to));
    return lowering;
  }
}
