/** What a compiled run of a network cannot hold, or holds only as it was when it was traced. */
import { type Tensor, tidy } from "@tfn/core";
import { atOnce, identityKey, withReadableBackend } from "@tfn/core/internal";
import { compute, type Values } from "./compute.ts";
import { handingDown } from "./enclosing.ts";
import type { Layer } from "./layer.ts";
import { type Network, nodesBetween } from "./network.ts";
import type { LayerNode, SymbolicTensor } from "./symbolic-tensor.ts";

const runsEagerly = (layer: Layer): boolean =>
  layer.family().some(({ kind, config }) => kind.runsEagerly?.(config));

/** Whether a step of training has to see a layer's ops. */
const bearsOnTraining = (layer: Layer): boolean =>
  layer
    .family()
    .some(
      (part) =>
        part.ownWeights.length > 0 ||
        part.activityRegularizer ||
        part.kind.adds ||
        part.hasAddedLoss,
    );

/**
 * The layers whose shapes depend on the data, and those before them. They run first, op by op,
 * and the compiled rest starts from their results.
 */
export class EarlyPart {
  /** What the rest may read of it. */
  readonly results: readonly SymbolicTensor[];
  private readonly network: Network;
  private readonly nodes: ReadonlySet<LayerNode>;
  private readonly adaptable: readonly Layer[];

  constructor(network: Network) {
    const { inputs, outputs, nodes, layers, added = [] } = network;
    const eager = nodes.filter(({ layer }) => runsEagerly(layer));
    this.network = network;
    this.nodes = new Set(
      nodesBetween(
        inputs,
        eager.flatMap((node) => node.outputs),
      ),
    );
    const read = nodes.flatMap((node) => (this.nodes.has(node) ? [] : node.sources));
    this.results = [...new Set([...read, ...outputs, ...added])].filter(
      (symbol) => this.nodes.has(symbol.node) && !inputs.includes(symbol),
    );
    this.adaptable = layers.flatMap((layer) => layer.family()).filter(({ kind }) => kind.learned);
  }

  /** Whether a step of training can leave it out. */
  get isPreprocessing(): boolean {
    return ![...this.nodes].some(({ layer }) => bearsOnTraining(layer));
  }

  /** Changes when a vocabulary or the like does, so that a trace can depend on it. */
  get learnedKey(): string {
    return this.adaptable
      .map(({ kind, config }) => identityKey(kind.learned?.(config) ?? kind))
      .join("");
  }

  /** Those of its results that `outputs` need. */
  neededFor(outputs: readonly SymbolicTensor[]): SymbolicTensor[] {
    if (this.results.length === 0) return [];
    const late = nodesBetween([...this.network.inputs, ...this.results], outputs);
    const read = new Set([...outputs, ...late.flatMap(({ sources }) => sources)]);
    return this.results.filter((symbol) => read.has(symbol));
  }

  /** The values of `wanted`, which belong to the caller. The inputs must be readable. */
  run(inputs: Values, wanted: readonly SymbolicTensor[], training: boolean | undefined): Tensor[] {
    if (wanted.length === 0) return [];
    const body = (): Tensor[] => tidy(() => atOnce(compute(this.network, inputs, wanted)));
    return handingDown({ training }, () => withReadableBackend(body));
  }
}
