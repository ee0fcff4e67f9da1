/** Runs an imported graph on either backend. */

import { dispose, type Tensor, TfnError, tidy, Variable } from "@tfn/core";
import {
  activeBackend,
  atOnce,
  type Backend,
  BoundedCache,
  breatheIfDue,
  DECOMPOSITIONS,
  type Executable,
  type Graph,
  HOST_KERNELS,
  type HostTensor,
  hasTrait,
  inSlices,
  interpret,
  invalid,
  type Node,
  narrowValueOf,
  type Storage,
  throwIfAborted,
  untracked,
  whenReadable,
  withBackend,
} from "@tfn/core/internal";
import { type ModelCall, missingInput } from "../model/inputs.ts";
import { type LoadOptions, type TensorInfo, USAGE } from "../model/model.ts";
import { parsing } from "../sources/source.ts";
import { type Assets, readAssets, withAssets } from "./assets.ts";
import { flatten, type ImportedGraph, signatureGraphs, usualNamesOf } from "./imported-graph.ts";
import { type Engine, type PreparedRun, Shared } from "./loaded-model.ts";
import { checkStaysInside, checkSupported } from "./op-policy.ts";
import { ResourceStore } from "./resource-store.ts";
import {
  type Binding,
  type BoundGraph,
  bindResources,
  findResources,
  nodesIn,
} from "./resources.ts";
import { backendNodesOf, planSetUp, runSetUp } from "./set-up.ts";

/** How many combinations of signature, inputs and outputs stay compiled. */
const MAX_PROGRAMS = 16;

interface Compiled extends BoundGraph {
  readonly executable: Executable;
  readonly life: Shared;
  /** What each variable held when it was compiled in. */
  readonly frozen: ReadonlyMap<Variable, Storage>;
}

type StorageOf = (variable: Variable) => Storage;
const presentValue: StorageOf = ({ storage }) => storage;

/** The graph for one combination of signature, inputs and outputs. */
class Program {
  readonly graph: Graph;
  compiled: Compiled | undefined;
  differentiable: BoundGraph | undefined;

  constructor(graph: Graph) {
    this.graph = graph;
  }

  dispose(): void {
    this.compiled?.life.dispose();
  }
}

const programKey = (
  signature: string,
  inputs: readonly string[],
  outputs: readonly string[],
): string => JSON.stringify([signature, inputs, outputs]);

function sameNames(given: Iterable<string>, names: readonly string[]): boolean {
  let index = 0;
  for (const name of given) if (name !== names[index++]) return false;
  return index === names.length;
}

function checkOps(nodes: readonly Node[], file: string, backend: Backend, trust?: boolean): void {
  if (!trust) checkStaysInside(nodes, file);
  checkSupported(nodes, backend, file);
}

const uninitialized = (name: string, file: string): TfnError =>
  new TfnError(
    "FAILED_PRECONDITION",
    `variable ${name} has no value in the model's files. Export the model with its variables, or freeze the graph.`,
    { file },
  );

export class GraphEngine implements Engine {
  /** No more than this, since the rest may hold the model's files. */
  private readonly imported: Pick<ImportedGraph, "file" | "lower">;
  private readonly assets: Assets;
  private readonly backend: Backend;
  private readonly trust: boolean | undefined;
  private readonly programs = new BoundedCache<Program>(MAX_PROGRAMS);
  /** Most calls name what the one before did, and comparing is cheaper than making a key. */
  private latest:
    | { signature: string; given: readonly string[]; outputs: readonly string[]; key: string }
    | undefined;
  private rewrite = (graph: Graph): Graph => graph;
  /** A Variable for each one that is only ever read, and a handle to every other resource. */
  readonly resources = new Map<string, Tensor>();
  /** Each signature's whole graph, which loading has lowered and checked, by its program's key. */
  readonly checked = new Map<string, Graph>();
  /** The resources that runs may change. */
  readonly mutable = new Set<string>();

  constructor(
    imported: ImportedGraph,
    assets: Assets,
    backend: Backend,
    trust: boolean | undefined,
  ) {
    this.imported = { file: imported.file, lower: imported.lower };
    this.assets = assets;
    this.backend = backend;
    this.trust = trust;
  }

  get variables(): Variable[] {
    return [...this.resources.values()].filter((resource) => resource instanceof Variable);
  }

  prepare(call: ModelCall): PreparedRun | Promise<PreparedRun> {
    const program = this.programFor(call);
    const mustWait =
      this.backend.beside && this.variables.some(({ storage }) => !storage.isReadable);
    return mustWait ? this.prepareOnceRead(call) : this.prepareWith(program, call, presentValue);
  }

  apply(call: ModelCall): Tensor[] {
    const program = this.programFor(call);
    program.differentiable ??= bindResources(program.graph, (name) => {
      const { dtype, shape } = this.resourceNamed(name);
      return { dtype, shape };
    });
    const { graph, captures } = program.differentiable;
    // A caller that must read at once has chosen the backend beside the model's.
    const { beside } = this.backend;
    const backend = beside && beside === activeBackend() ? beside : this.backend;
    return withBackend(backend, () => interpret(graph, this.argumentsOf(call, captures)));
  }

  dispose(): void {
    this.programs.clear();
    dispose(this.resources);
  }

  /** Before any run: has every graph go through `rewrite`. */
  rewriteGraphs(rewrite: (graph: Graph) => Graph): void {
    this.rewrite = rewrite;
    for (const [key, graph] of this.checked) this.checked.set(key, rewrite(graph));
  }

  /** Puts in the variables that are only read, as constants. */
  withValues(graph: Graph, storageOf: StorageOf = presentValue): BoundGraph {
    return bindResources(graph, (name): Binding => {
      const resource = this.resourceNamed(name);
      const { dtype, shape } = resource;
      if (!(resource instanceof Variable)) return { dtype, shape };
      const storage = storageOf(resource);
      const narrow = narrowValueOf({ storage, shape });
      if (narrow) return narrow;
      // Keeping the data on the storage lets other programs find the weights already packed.
      storage.host ??= storage.read();
      return { dtype, shape, data: storage.host } satisfies HostTensor;
    });
  }

  /** With the variables' values at the moment of the call. */
  private async prepareOnceRead(call: ModelCall): Promise<PreparedRun> {
    const values = untracked(() =>
      tidy(() => new Map(this.variables.map((each) => [each, each.read()]))),
    );
    try {
      await whenReadable([...values.values()]);
      const storageOf: StorageOf = (variable) => (values.get(variable) as Tensor).storage;
      return this.prepareWith(this.programFor(call), call, storageOf);
    } finally {
      dispose(values);
    }
  }

  private prepareWith(program: Program, call: ModelCall, storageOf: StorageOf): PreparedRun {
    const { executable, captures, life } = this.compiledFor(program, storageOf);
    const args = this.argumentsOf(call, captures);
    return {
      held: life.hold(),
      isOrdered: captures.some((name) => this.mutable.has(name)),
      start: ({ signal, [USAGE]: usage }) =>
        withBackend(this.backend, () => executable.run(args, signal, usage)),
    };
  }

  private resourceNamed(name: string): Tensor {
    const resource = this.resources.get(name);
    if (!resource) throw uninitialized(name, this.imported.file);
    return resource;
  }

  private argumentsOf(call: ModelCall, captures: readonly string[]): Tensor[] {
    return [...call.inputs.values(), ...captures.map((name) => this.resourceNamed(name))];
  }

  private programFor({ signature, inputs, outputs }: ModelCall): Program {
    let { latest } = this;
    const isRepeated =
      latest?.signature === signature &&
      sameNames(inputs.keys(), latest.given) &&
      sameNames(outputs, latest.outputs);
    if (!latest || !isRepeated) {
      const given = [...inputs.keys()];
      latest = { signature, given, outputs, key: programKey(signature, given, outputs) };
      this.latest = latest;
    }
    const { given, key } = latest;
    const cached = this.programs.get(key);
    if (cached) return cached;

    const { imported } = this;
    const checked = this.checked.get(key);
    const graph =
      checked ??
      parsing(imported.file, "graph", () =>
        this.rewrite(
          withAssets(
            atOnce(flatten(atOnce(imported.lower(signature, given, outputs)))),
            this.assets,
          ),
        ),
      );
    const nodes = nodesIn([graph]);
    const unfed = nodes.find(({ op }) => hasTrait(op, "placeholder"));
    if (unfed) missingInput(unfed.name, unfed.attrs as unknown as TensorInfo);
    if (checked) return this.programs.set(key, new Program(graph));
    checkOps(nodes, imported.file, this.backend, this.trust);
    for (const [name, { isPlainValue }] of findResources([graph])) {
      if (!isPlainValue && this.resourceNamed(name) instanceof Variable) {
        invalid(`These outputs change variable ${name}. Name them in loadModel's \`outputs\`.`);
      }
    }
    return this.programs.set(key, new Program(graph));
  }

  /** The weights are compiled in, so that they are folded and packed ahead of time. */
  private compiledFor(program: Program, storageOf: StorageOf): Compiled {
    const previous = program.compiled;
    if (previous && isCurrent(previous, storageOf)) return previous;
    const frozen = new Map<Variable, Storage>();
    const bound = this.withValues(program.graph, (variable) => {
      frozen.set(variable, storageOf(variable));
      return storageOf(variable);
    });
    const executable = withBackend(this.backend, () => this.backend.compile(bound.graph));
    program.compiled = {
      ...bound,
      executable,
      frozen,
      life: new Shared(() => executable.dispose()),
    };
    previous?.life.dispose();
    return program.compiled;
  }
}

function isCurrent({ frozen }: Compiled, storageOf: StorageOf): boolean {
  for (const [variable, storage] of frozen) if (storageOf(variable) !== storage) return false;
  return true;
}

/** Checks that the backend can run every signature, then loads the weights. */
export async function openGraphEngine(
  imported: ImportedGraph,
  backend: Backend,
  { trust, signal }: LoadOptions,
): Promise<GraphEngine> {
  const lowered = await inSlices(signatureGraphs(imported));
  const assets = await readAssets(imported, lowered);
  const graphs = lowered.map((graph) => withAssets(graph, assets));
  const resources = findResources(graphs);
  const setUp = await inSlices(planSetUp(imported, resources.keys()));
  await breatheIfDue();
  const nodes = [...nodesIn(graphs), ...backendNodesOf(setUp)];
  checkOps(nodes, imported.file, backend, trust);
  if (!backend.hasEveryOp) {
    const ops = [...new Set(nodes.map(({ op }) => op))];
    await Promise.all(
      ops.map((op) => (HOST_KERNELS.get(op) ?? DECOMPOSITIONS.get(op))?.preload?.()),
    );
  }

  using store = new ResourceStore(backend.beside ?? backend);
  await runSetUp(setUp, imported, store, trust === true && backend.hasEveryOp === true);
  await breatheIfDue();
  throwIfAborted(signal);
  const engine = new GraphEngine(imported, assets, backend, trust);
  Object.entries(imported.signatures).forEach(([name, signature], index) => {
    engine.checked.set(programKey(name, ...usualNamesOf(signature)), graphs[index]);
  });
  try {
    for (const [name, resource] of resources) {
      if (resource.isPlainValue) {
        using value = store.read(resource);
        if (!value) throw uninitialized(name, imported.file);
        engine.resources.set(
          name,
          new Variable(value, { name, ...imported.describeVariable?.(name) }),
        );
      } else {
        engine.resources.set(name, store.handleOf(resource).share());
        if (resource.node.op !== "HashTableV2") engine.mutable.add(name);
      }
    }
    return engine;
  } catch (error) {
    engine.dispose();
    throw error;
  }
}
