/** One of a SavedModel's graphs, with its signatures and its recipes for restoring and initialising. */

import type { DType, VariableOptions } from "@tfn/core";
import {
  breatheIfDue,
  fromBinary,
  type Graph,
  type HostTensor,
  hostTensor,
  invalid,
  Message,
  SAVED_MODEL,
  type Work,
} from "@tfn/core/internal";
import { flatten } from "../../run/imported-graph.ts";
import { findResources } from "../../run/resources.ts";
import { type ModelFile, parsing, parsingInSlices, type Source } from "../../sources/source.ts";
import type { Callables } from "./callables.ts";
import { Emitter } from "./emitter.ts";
import { GraphDef } from "./graph-def.ts";
import { resourceNameIn } from "./legacy-ops.ts";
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

const tagsOf = (metaGraph: Message<"MetaGraphDef">): string[] =>
  metaGraph.message("metaInfoDef").strings("tags");

function chooseByTags(
  metaGraphs: readonly Message<"MetaGraphDef">[],
  wanted: readonly string[] | undefined,
): Message<"MetaGraphDef"> {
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

const signaturesOf = (metaGraph: Message<"MetaGraphDef">): [string, Message<"SignatureDef">][] =>
  [...metaGraph.map("signatureDef")].filter(([name]) => !name.startsWith("__saved_model_"));

export const lacksSignatures = (savedModel: Message<"SavedModel">): boolean =>
  savedModel.messages("metaGraphs").some((metaGraph) => signaturesOf(metaGraph).length === 0);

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
  private readonly message: Message<"MetaGraphDef">;
  private readonly graph: GraphDef;
  private readonly collections: ReadonlyMap<string, Message<"CollectionDef">>;
  private readonly tracked: ReadonlyMap<NodeDef, TrackedVariable>;

  /** `Methods` is needed if the model `lacksSignatures`. */
  static async read(
    modelFile: ModelFile,
    savedModel: Message<"SavedModel">,
    Methods?: typeof Callables,
  ): Promise<MetaGraph> {
    const { source, name } = modelFile;
    const file = source.locate(name);
    const metaGraphs = parsing(file, "SavedModel", () => {
      const all = savedModel.messages("metaGraphs");
      return all.map(tagsOf).length > 0
        ? all
        : invalid("the file holds no graph: it is truncated.");
    });
    const message = chooseByTags(metaGraphs, source.loading.options.tags);
    const graph = await parsingInSlices(
      file,
      "SavedModel",
      GraphDef.read(message.message("graphDef")),
    );
    await breatheIfDue();
    return new MetaGraph(modelFile, message, graph, Methods);
  }

  private constructor(
    { source, name }: ModelFile,
    message: Message<"MetaGraphDef">,
    graph: GraphDef,
    Methods: typeof Callables | undefined,
  ) {
    const file = source.locate(name);
    const parse = <T>(body: () => T): T => parsing(file, "SavedModel", body);
    const { options } = source.loading;
    this.source = source;
    this.file = file;
    this.message = message;
    this.tags = tagsOf(message);
    this.graph = graph;
    this.collections = parse(() => message.map("collectionDef"));
    this.assets = parse(() => this.readAssets());

    const presets = parse(() => this.assetPresets());
    const declared = parse(() => this.readSignatures());
    this.hasSignatures = declared.size > 0;
    const { signatures, tracked } = parse(() => {
      const objects = message.message("objectGraphDef");
      return Methods && !this.hasSignatures
        ? new Methods(objects, this.graph, [...this.assets.keys()])
        : { signatures: declared, tracked: trackedVariables(objects, this.graph) };
    });
    this.tracked = tracked;
    this.signed = new SignedGraph(this.graph, signatures, options, { presets });
  }

  get hasSaver(): boolean {
    return this.message.messageIfAny("saverDef") !== undefined;
  }

  /** What libtensorflow's loader runs: the restore op, then the init op. */
  *lowerLoadingOps(): Work<Graph[]> {
    const saver = this.message.message("saverDef");
    const restore = this.signed.startLowering();
    const prefix = restore.to.constant(this.ownPath("variables/variables"));
    restore.feed(tensorName(saver.string("filenameTensorName")), prefix);
    return [
      yield* restore.finish(
        "restore",
        [],
        this.hasSaver ? [nodeNameOf(tensorName(saver.string("restoreOpName")))] : [],
      ),
      yield* this.signed.startLowering().finish("init", [], this.initOps()),
    ];
  }

  /**
   * The restore op can miss variables that Keras 3 wraps. Python restores by the tree of objects
   * instead, and so do we for those.
   */
  *lowerSetUp(): Work<Graph> {
    const steps = yield* this.lowerLoadingOps();
    const restored = findResources([yield* flatten(steps[0])]);
    const to = new Emitter();
    const text = (value: string | string[]) => to.constant(hostTensor(value));
    for (const [node, { checkpointKey }] of this.tracked) {
      const shared_name = resourceNameIn(node);
      if (restored.has(shared_name)) continue;
      const handle = to.one("VarHandleOp", [], { ...node.attrsFor(node.op), shared_name });
      const dtypes = [node.attr("dtype", "type") as DType];
      const value = to.one("RestoreV2", [text(""), text([checkpointKey]), text([""])], { dtypes });
      to.emit("AssignVariableOp", [handle, value]);
      yield;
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
        ?.message("bytesList")
        .bytesList("value") ?? []) {
        const variable = Message.of(SAVED_MODEL, "VariableDef", fromBinary(bytes));
        const name = nodeNameOf(tensorName(variable.string("variableName")));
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
    const outputs = this.message.map("signatureDef").get(INIT_SIGNATURE)?.map("outputs");
    const collection = INIT_COLLECTIONS.map((name) => this.collections.get(name)).find(Boolean);
    const names = outputs
      ? [...outputs.values()].map((info) => info.string("name"))
      : (collection?.message("nodeList").strings("value") ?? []);
    return names.map((name) => nodeNameOf(tensorName(name)));
  }

  private readAssets(): Map<TensorName, string> {
    const packed = this.collections.get("saved_model_assets")?.message("anyList").messages("value");
    const listed = this.message.messages("assetFileDef");
    const assets = listed.length > 0 ? listed : (packed ?? []).map((any) => any.message("value"));
    return new Map(
      assets.map((asset) => [
        tensorName(asset.message("tensorInfo").string("name")),
        `assets/${this.source.confined(asset.string("filename"))}`,
      ]),
    );
  }

  private readSignatures(): Map<string, Endpoints> {
    const definitions = signaturesOf(this.message).sort(([a], [b]) => (a < b ? -1 : 1));
    return new Map(
      definitions.map(([name, definition]) => [
        name,
        {
          inputs: withOptionalAliases(readEndpoints(this.graph, definition.map("inputs"))),
          outputs: readEndpoints(this.graph, definition.map("outputs")),
        },
      ]),
    );
  }
}
