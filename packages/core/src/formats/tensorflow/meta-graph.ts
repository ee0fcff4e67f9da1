/** One of a SavedModel's graphs, with its signatures and its recipes for restoring and initialising. */
import { hostTensor } from "../../create.ts";
import type { DType } from "../../dtype.ts";
import { invalid } from "../../errors.ts";
import type { Graph } from "../../graph/graph.ts";
import type { HostTensor } from "../../host-tensor.ts";
import { flatten } from "../../model/imported-graph.ts";
import { findResources } from "../../model/resources.ts";
import { type ModelFile, parsing, type Source } from "../../model/source.ts";
import type { VariableOptions } from "../../variable.ts";
import type { Callables } from "./callables.ts";
import { Emitter } from "./emitter.ts";
import { GraphDef } from "./graph-def.ts";
import { resourceNameIn } from "./legacy-ops.ts";
import { binaryMessage, type Message } from "./message.ts";
import { type NodeDef, nodeNameOf, type TensorName, tensorName } from "./node-def.ts";
import { type TrackedVariable, trackedVariables } from "./object-graph.ts";
import {
  type Endpoints,
  type Presets,
  readEndpoints,
  SignedGraph,
  withOptionalAliases,
} from "./signatures.ts";

const INIT_SIGNATURE = "__saved_model_init_op";
const INIT_COLLECTIONS = ["saved_model_main_op", "legacy_init_op", "table_initializer"];

const tagsOf = (metaGraph: Message): string[] =>
  metaGraph.message(1, "metaInfoDef").strings(4, "tags");

function chooseByTags(
  metaGraphs: readonly Message[],
  wanted: readonly string[] | undefined,
): Message {
  const show = (tags: readonly string[]): string => JSON.stringify([...new Set(tags)].sort());
  if (wanted !== undefined && !Array.isArray(wanted))
    invalid("`tags` must be an array of strings.");
  const tags = show(wanted ?? (metaGraphs.length === 1 ? tagsOf(metaGraphs[0]) : ["serve"]));
  const offered = metaGraphs.map((metaGraph) => show(tagsOf(metaGraph)));
  return (
    metaGraphs[offered.indexOf(tags)] ??
    invalid(
      `The SavedModel has no graph with the tags ${tags}. Pass one of these as \`tags\`: ${offered.join(", ")}.`,
    )
  );
}

const signaturesOf = (metaGraph: Message): [string, Message][] =>
  [...metaGraph.map(5, "signatureDef")].filter(([name]) => !name.startsWith("__saved_model_"));

export const lacksSignatures = (savedModel: Message): boolean =>
  savedModel.messages(2, "metaGraphs").some((metaGraph) => signaturesOf(metaGraph).length === 0);

export class MetaGraph {
  readonly source: Source;
  readonly file: string;
  readonly tags: readonly string[];
  readonly signed: SignedGraph;
  /** If not, `signed` holds calls of its methods, which libtensorflow's loader cannot see. */
  readonly hasSignatures: boolean;
  /** Each asset's name in the folder. */
  readonly assets: ReadonlyMap<TensorName, string>;
  /** The constants that stand for the checkpoint's and the assets' paths. */
  readonly ownPaths = new Set<HostTensor>();
  private readonly message: Message;
  private readonly graph: GraphDef;
  private readonly collections: ReadonlyMap<string, Message>;
  private readonly tracked: ReadonlyMap<NodeDef, TrackedVariable>;

  /** `Methods` is needed if the model `lacksSignatures`. */
  constructor({ source, name }: ModelFile, savedModel: Message, Methods?: typeof Callables) {
    const file = source.locate(name);
    const parse = <T>(body: () => T): T => parsing(file, "SavedModel", body);
    const { options } = source.loading;
    const metaGraphs = parse(() => {
      const all = savedModel.messages(2, "metaGraphs");
      return all.map(tagsOf).length > 0
        ? all
        : invalid("the file holds no graph: it is truncated.");
    });
    const message = chooseByTags(metaGraphs, options.tags);
    this.source = source;
    this.file = file;
    this.message = message;
    this.tags = tagsOf(message);
    this.graph = parse(() => new GraphDef(message.message(2, "graphDef")));
    this.collections = parse(() => message.map(4, "collectionDef"));
    this.assets = parse(() => this.readAssets());

    const presets = parse(() => this.assetPresets());
    const declared = parse(() => this.readSignatures());
    this.hasSignatures = declared.size > 0;
    const { signatures, tracked } = parse(() => {
      const objects = message.message(7, "objectGraphDef");
      return Methods && !this.hasSignatures
        ? new Methods(objects, this.graph, [...this.assets.keys()])
        : { signatures: declared, tracked: trackedVariables(objects, this.graph) };
    });
    this.tracked = tracked;
    this.signed = new SignedGraph(this.graph, signatures, options, { presets });
  }

  get hasSaver(): boolean {
    return this.message.messageIfAny(3, "saverDef") !== undefined;
  }

  /** What libtensorflow's loader runs: the restore op, then the init op. */
  lowerLoadingOps(): Graph[] {
    const saver = this.message.message(3, "saverDef");
    const restore = this.signed.startLowering();
    const prefix = restore.to.constant(this.ownPath("variables/variables"));
    restore.feed(tensorName(saver.string(1, "filenameTensorName")), prefix);
    return [
      restore.finish(
        "restore",
        [],
        this.hasSaver ? [nodeNameOf(tensorName(saver.string(3, "restoreOpName")))] : [],
      ),
      this.signed.startLowering().finish("init", [], this.initOps()),
    ];
  }

  /**
   * The restore op can miss variables that Keras 3 wraps. Python restores by the tree of objects
   * instead, and so do we for those.
   */
  lowerSetUp(): Graph {
    const steps = this.lowerLoadingOps();
    const restored = findResources([flatten(steps[0])]);
    const to = new Emitter();
    const text = (value: string | string[]) => to.constant(hostTensor(value));
    for (const [node, { checkpointKey }] of this.tracked) {
      const shared_name = resourceNameIn(node);
      if (restored.has(shared_name)) continue;
      const handle = to.one("VarHandleOp", [], { ...node.attrsFor(node.op), shared_name });
      const dtypes = [node.attr("dtype", "type") as DType];
      const value = to.one("RestoreV2", [text(""), text([checkpointKey]), text([""])], { dtypes });
      to.emit("AssignVariableOp", [handle, value]);
    }
    for (const step of steps) to.call(step, []);
    return to.finish("set_up", []);
  }

  /** By the names under which lowered graphs know them. */
  describeVariables(): Map<string, VariableOptions> {
    const described = new Map<string, VariableOptions>();
    for (const [collection, trainable] of [
      ["variables", false],
      ["trainable_variables", true],
    ] as const) {
      for (const bytes of this.collections
        .get(collection)
        ?.message(2, "bytesList")
        .bytesList(1, "value") ?? []) {
        const name = nodeNameOf(tensorName(binaryMessage(bytes).string(1, "variableName")));
        const node = this.graph.nodes.find(name);
        if (node) described.set(resourceNameIn(node), { name, trainable });
      }
    }
    for (const [node, { name, trainable }] of this.tracked) {
      described.set(resourceNameIn(node), { name, trainable });
    }
    return described;
  }

  /** TensorFlow 2 keeps each asset's path in a variable. Its reads are given the path directly. */
  private assetPresets(): Presets {
    const paths = new Map([...this.assets].map(([tensor, name]) => [tensor, this.ownPath(name)]));
    const using = (op: string): NodeDef[] => this.graph.nodes.all.filter((node) => node.op === op);
    const assigns = using("AssignVariableOp").filter(({ inputs }) => paths.has(inputs[1]));
    const held = new Map(assigns.map(({ inputs: [handle, value] }) => [handle, paths.get(value)]));
    const reads = using("ReadVariableOp").map(
      ({ name, inputs }) => [`${name}:0`, held.get(inputs[0])] as const,
    );
    const preset = (path: HostTensor) => (to: Emitter) => to.constant(path);
    return new Map(
      [...paths, ...reads].flatMap(([tensor, path]) => (path ? [[tensor, preset(path)]] : [])),
    );
  }

  private ownPath(name: string): HostTensor {
    const path = hostTensor(this.source.locate(name));
    this.ownPaths.add(path);
    return path;
  }

  private initOps(): string[] {
    const outputs = this.message.map(5, "signatureDef").get(INIT_SIGNATURE)?.map(2, "outputs");
    const collection = INIT_COLLECTIONS.map((name) => this.collections.get(name)).find(Boolean);
    const names = outputs
      ? [...outputs.values()].map((info) => info.string(1, "name"))
      : (collection?.message(1, "nodeList").strings(1, "value") ?? []);
    return names.map((name) => nodeNameOf(tensorName(name)));
  }

  private readAssets(): Map<TensorName, string> {
    const packed = this.collections
      .get("saved_model_assets")
      ?.message(5, "anyList")
      .messages(1, "value");
    const listed = this.message.messages(6, "assetFileDef");
    const assets =
      listed.length > 0 ? listed : (packed ?? []).map((any) => any.message(2, "value"));
    return new Map(
      assets.map((asset) => [
        tensorName(asset.message(1, "tensorInfo").string(1, "name")),
        `assets/${this.source.confined(asset.string(2, "filename"))}`,
      ]),
    );
  }

  private readSignatures(): Map<string, Endpoints> {
    const definitions = signaturesOf(this.message).sort(([a], [b]) => (a < b ? -1 : 1));
    return new Map(
      definitions.map(([name, definition]) => [
        name,
        {
          inputs: withOptionalAliases(readEndpoints(this.graph, definition.map(1, "inputs"))),
          outputs: readEndpoints(this.graph, definition.map(2, "outputs")),
        },
      ]),
    );
  }
}
