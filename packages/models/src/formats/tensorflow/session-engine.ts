/** Runs a SavedModel through libtensorflow's own loader, once it has passed our checks. */

import { type Tensor, TfnError } from "@tfn/core";
import {
  atOnce,
  type Backend,
  type Graph,
  type HostTensor,
  hasEffects,
  hasTrait,
  inSlices,
  isControlFlow,
  type Message,
  type Node,
  needsLibrary,
  opDefIfAny,
  type Session,
  unsupported,
  type ValueId,
} from "@tfn/core/internal";
import { type ModelCall, missingInput } from "../../model/inputs.ts";
import { flatten } from "../../run/imported-graph.ts";
import type { Engine } from "../../run/loaded-model.ts";
import { checkStaysInside, checkSupported } from "../../run/op-policy.ts";
import { findResources, nodesIn, resourceNameOf } from "../../run/resources.ts";
import { Checkpoint } from "./checkpoint.ts";
import type { GraphDef } from "./graph-def.ts";
import { resourceNameIn } from "./legacy-ops.ts";
import type { MetaGraph } from "./meta-graph.ts";
import { type NodeDef, nodeNameOf } from "./node-def.ts";
import type { Endpoint, Endpoints } from "./signatures.ts";

type Use = Pick<Node, "op" | "attrs">;

function nodesBehind(
  graph: GraphDef,
  fetches: Iterable<Endpoint>,
  feeds: Iterable<Endpoint>,
): Set<NodeDef> {
  const fed = new Set(Array.from(feeds, ({ tensor }) => tensor));
  const tensors = Array.from(fetches, ({ tensor }) => tensor);
  return graph.nodes.reachable(graph.nodes.behind(tensors, [], fed), fed);
}

/** A function's own attributes may name more functions, which it then calls. */
function calleesOf(node: NodeDef): string[] {
  const attrs = [...node.rawAttrs.values()];
  const names = [node.op];
  for (const attr of attrs) {
    for (const func of [...attr.messages("func"), ...attr.message("list").messages("func")]) {
      names.push(func.string("name"));
      attrs.push(...func.map("attr").values());
    }
  }
  return names;
}

/** One that the function's caller fills in could be anything. */
function textAttrsOf(node: NodeDef): Use["attrs"] {
  const open = [...node.rawAttrs].filter(([, attr]) => attr.string("placeholder"));
  return {
    ...node.attrsFor(node.op, ({ kind }) => kind === "string"),
    ...Object.fromEntries(open.map(([name]) => [name, "?"])),
  };
}

/** Every op that the signatures could run. This reads the file as it is, so it cannot fail to import. */
function opsOfSignatures({ signed: { graph, endpoints } }: MetaGraph): Use[] {
  const nodes = new Set(
    [...endpoints.values()].flatMap(({ inputs, outputs }) => [
      ...nodesBehind(graph, outputs.values(), inputs.values()),
    ]),
  );
  const entered = new Set<Message<"FunctionDef">>();
  const enter = (definition: Message<"FunctionDef"> | undefined): void => {
    if (!definition || entered.has(definition)) return;
    entered.add(definition);
    for (const node of atOnce(graph.bodyOf(definition)).all) nodes.add(node);
  };
  // TensorFlow may call one of these in place of another that implements the same interface.
  for (const definition of graph.functions.values()) {
    if (definition.map("attr").has("api_implements")) enter(definition);
  }
  for (const node of nodes) for (const name of calleesOf(node)) enter(graph.functions.get(name));
  return [...nodes]
    .filter(({ op }) => opDefIfAny(op) || !graph.functions.has(op))
    .map((node) => ({ op: node.op, attrs: textAttrsOf(node) }));
}

const PATH_INPUTS = new Map([
  ["RestoreV2", 0],
  ["ReadFile", 0],
  ["InitializeTableFromTextFileV2", 1],
]);

/** The nodes of the loading ops, but for those that provably read only the model's own files. */
function withoutOwnReads(
  graph: Graph,
  ownPaths: ReadonlySet<HostTensor>,
  all: readonly Graph[],
): Node[] {
  const producers = new Map(
    all.map((each) => [each, new Map(each.nodes.map((node) => [node.outputs[0], node]))]),
  );
  const producer = (within: Graph, id: ValueId): Node | undefined => producers.get(within)?.get(id);
  const variableOf = (within: Graph, id: ValueId): string | undefined => {
    const node = producer(within, id);
    return node && resourceNameOf(node);
  };
  const isOwnConstant = (node: Node | undefined): boolean =>
    ownPaths.has(node?.attrs.value as HostTensor);
  const holdsOwnPath = (name: string | undefined): boolean =>
    name !== undefined &&
    all.every(
      (each) =>
        nodesIn([each]).every(
          (node) => resourceNameOf(node) !== name || producer(each, node.outputs[0]) === node,
        ) &&
        each.nodes
          .filter(
            ({ op, inputs }) =>
              op !== "ReadVariableOp" && inputs.some((id) => variableOf(each, id) === name),
          )
          .every(
            ({ op, inputs }) =>
              op === "AssignVariableOp" && isOwnConstant(producer(each, inputs[1])),
          ),
    );
  const readsOwnFile = ({ op, inputs }: Node): boolean => {
    const path = producer(graph, inputs[PATH_INPUTS.get(op) ?? -1]);
    return (
      isOwnConstant(path) ||
      (path?.op === "ReadVariableOp" && holdsOwnPath(variableOf(graph, path.inputs[0])))
    );
  };
  return nodesIn([{ ...graph, nodes: graph.nodes.filter((node) => !readsOwnFile(node)) }]);
}

/** libtensorflow would load such a model, and fail at its first run. */
function checkRestoresVariables(metaGraph: MetaGraph, loadingOps: readonly Graph[]): void {
  const restored = findResources(loadingOps);
  const tracked = metaGraph.describeVariables();
  const { graph, endpoints } = metaGraph.signed;
  for (const { inputs, outputs } of endpoints.values()) {
    for (const node of nodesBehind(graph, outputs.values(), inputs.values())) {
      const name = node.op === "VarHandleOp" ? resourceNameIn(node) : "";
      if (!tracked.has(name) || restored.has(name)) continue;
      unsupported(
        `libtensorflow's loader would leave variable ${name} without a value. Load the model with \`loader: "importer"\`, or save it again with Keras's \`model.export\`.`,
      );
    }
  }
}

async function checkFilesExist(metaGraph: MetaGraph, loadingOps: readonly Graph[]): Promise<void> {
  const { source, assets } = metaGraph;
  const restores =
    nodesIn(loadingOps).some(({ op }) => op === "RestoreV2") && findResources(loadingOps).size > 0;
  const shards = restores ? (await Checkpoint.open(source)).shards : [];
  // An asset may be absent, but not a link that leads out of the folder.
  await Promise.all([
    ...shards.map((name) => source.readRanges(name, [])),
    ...[...assets.values()].map((name) =>
      source.readRanges(name, []).catch((error: TfnError) => {
        if (error.code === "PERMISSION_DENIED") throw error;
      }),
    ),
  ]);
}

function writesState({ op, attrs }: Use): boolean {
  const isArray = hasTrait(op, "tensorArray") || hasTrait(op, "olderTensorArray");
  if (isControlFlow(op) || isArray || hasTrait(op, "leavesModel")) return false;
  return hasEffects({ op, attrs });
}

function engineOver(session: Session, { signed }: MetaGraph, isOrdered: boolean): Engine {
  function run(
    { signature, inputs, outputs }: ModelCall,
    signal: AbortSignal | undefined,
  ): Promise<Tensor[]> {
    const endpoints = signed.endpoints.get(signature) as Endpoints;
    const fetches = outputs.map((key) => endpoints.outputs.get(key) as Endpoint);
    const feeds = new Map<string, Tensor>();
    for (const [key, endpoint] of endpoints.inputs) {
      const value = inputs.get(key);
      if (value) feeds.set(endpoint.tensor, value);
      else if (!endpoint.optional && isNeeded(endpoint, fetches, endpoints))
        missingInput(key, endpoint);
    }
    const tensors = fetches.map(({ tensor }) => tensor);
    return session.run(feeds, tensors, signal);
  }

  function isNeeded(input: Endpoint, fetches: readonly Endpoint[], { inputs }: Endpoints): boolean {
    const others = [...inputs.values()].filter((other) => other !== input);
    return nodesBehind(signed.graph, fetches, others).has(
      signed.graph.nodes.named(nodeNameOf(input.tensor)),
    );
  }

  return {
    variables: [],
    prepare: (call) => ({ held: undefined, isOrdered, start: ({ signal }) => run(call, signal) }),
    apply: () =>
      unsupported("libtensorflow's loader hides a model's ops, so it has no `apply`. Use `run`."),
    dispose: () => session.dispose(),
  };
}

export async function openSession(metaGraph: MetaGraph, backend: Backend): Promise<Engine> {
  const { source, file, tags, ownPaths } = metaGraph;
  const { directory } = source;
  if (!backend.loadSavedModel || directory === undefined) {
    const lack = backend.loadSavedModel ? "needs a folder on disk." : needsLibrary(backend);
    const message = `libtensorflow's loader ${lack}`;
    throw new TfnError("UNSUPPORTED", message, { file });
  }
  const ops = opsOfSignatures(metaGraph);
  const loadingOps: Graph[] = [];
  for (const graph of await inSlices(metaGraph.lowerLoadingOps()))
    loadingOps.push(await inSlices(flatten(graph)));
  if (!source.loading.options.trust) {
    const loading = loadingOps.flatMap((graph) => withoutOwnReads(graph, ownPaths, loadingOps));
    checkStaysInside([...ops, ...loading], file);
  }
  const unknown = ops.filter(({ op }) => !opDefIfAny(op));
  checkSupported(unknown, backend, file);
  checkRestoresVariables(metaGraph, loadingOps);
  await checkFilesExist(metaGraph, loadingOps);
  return engineOver(
    await backend.loadSavedModel(directory, tags),
    metaGraph,
    ops.some(writesState),
  );
}
