/** A GraphDef with its function library. */

import type { DType, PartialShape } from "@tfn/core";
import {
  atOnce,
  decodeDType,
  type Graph,
  hasTrait,
  invalid,
  type Message,
  mapInSteps,
  opDefIfAny,
  unsupported,
  type Work,
} from "@tfn/core/internal";
import { AttrDecoder } from "./decode-attr.ts";
import { legacyRewrite, type Rewrite, type Rewrites } from "./legacy-ops.ts";
import { Lowering, MAX_NESTING, tooDeep } from "./lower.ts";
import { type NodeDef, NodeSet, portOf, type TensorName, tensorName } from "./node-def.ts";

/** Before this version, a placeholder of unknown rank was written like a scalar. */
const FIRST_VERSION_WITH_SCALAR_PLACEHOLDERS = 22;

const asItIs: Rewrite = (to, node, inputs) => to.emit(node.op, inputs, node.attrsFor(node.op));

const argsOf = (
  definition: Message<"FunctionDef">,
  side: "inputArg" | "outputArg",
): Message<"ArgDef">[] => definition.message("signature").messages(side);
const nameOf = (arg: Message<"ArgDef"> | Message<"OpDef">): string => arg.string("name");
const dtypeOf = (arg: Message<"ArgDef">): DType => decodeDType(arg.number("type"));

export const isPlaceholder = ({ op }: NodeDef): boolean => hasTrait(op, "placeholder");

export class GraphDef {
  readonly nodes: NodeSet = new NodeSet();
  readonly functions = new Map<string, Message<"FunctionDef">>();
  private readonly rewrites: Rewrites;
  private readonly check: ((node: NodeDef) => void) | undefined;
  private readonly decoder = new AttrDecoder((name) => atOnce(this.functionNamed(name)));
  private readonly lowered = new Map<string, Graph>();
  private readonly inProgress = new Set<string>();
  private readonly producerVersion: number;

  /** `rewrites` replace ops that are particular to the file's format. `check` sees each node that is used. */
  static *read(
    message: Message<"GraphDef">,
    rewrites: Rewrites = {},
    check?: (node: NodeDef) => void,
  ): Work<GraphDef> {
    const graph = new GraphDef(message.message("versions").number("producer"), rewrites, check);
    yield* mapInSteps(message.message("library").messages("function"), (each) =>
      graph.functions.set(nameOf(each.message("signature")), each),
    );
    yield* mapInSteps(message.messages("node"), (node) => graph.addNode(node));
    return graph;
  }

  private constructor(producerVersion: number, rewrites: Rewrites, check: GraphDef["check"]) {
    this.check = check;
    this.rewrites = rewrites;
    this.producerVersion = producerVersion;
  }

  addNode(message: Message<"NodeDef">): NodeDef {
    const node = this.nodes.add(message, this.decoder);
    node.link(tensorName);
    return node;
  }

  startLowering(nodes: NodeSet = this.nodes): Lowering {
    const rewrite: Rewrite = (to, node, inputs) => {
      this.check?.(node);
      return this.rewriteFor(node.op)(to, node, inputs);
    };
    return new Lowering({ nodes, rewrite, lowerCallees: (node) => this.lowerCallees(node) });
  }

  /** The nodes of a function, without their edges. */
  bodyOf(definition: Message<"FunctionDef">): Work<NodeSet> {
    return new NodeSet().addAll(definition.messages("nodeDef"), this.decoder);
  }

  /** What the file says of a tensor, or undefined if there is no such tensor. */
  typeOf(tensor: TensorName): { dtype: DType; shape: PartialShape } | undefined {
    const node = this.nodes.find(tensor.replace(/:\d+$/, ""));
    if (!node) return undefined;
    const port = portOf(tensor);
    const callee = this.functions.get(node.op);
    const declared = callee ? argsOf(callee, "outputArg").map(dtypeOf) : node.outputTypes()?.flat();
    if (declared && port >= declared.length) return undefined;
    const dtype = declared?.[port] ?? node.attr<DType>("T", "type") ?? "float32";
    if (!isPlaceholder(node)) {
      const shapes = node.attr<PartialShape[]>("_output_shapes", "shape", true);
      return { dtype, shape: shapes?.[port] ?? null };
    }
    const shape = node.attr<PartialShape>("shape", "shape") ?? null;
    const isAmbiguous = this.producerVersion < FIRST_VERSION_WITH_SCALAR_PLACEHOLDERS;
    return { dtype, shape: isAmbiguous && shape?.length === 0 ? null : shape };
  }

  private rewriteFor(op: string): Rewrite {
    if (Object.hasOwn(this.rewrites, op)) return this.rewrites[op];
    const callee = this.functions.get(op);
    if (!callee) return legacyRewrite(op) ?? asItIs;
    const results = argsOf(callee, "outputArg").map(dtypeOf);
    return (to, _node, inputs) => to.call(atOnce(this.functionNamed(op)), inputs, results);
  }

  private *lowerCallees(node: NodeDef): Work<void> {
    if (Object.hasOwn(this.rewrites, node.op)) return;
    for (const name of this.functions.has(node.op) ? [node.op] : node.callees())
      yield* this.functionNamed(name);
  }

  private *functionNamed(name: string): Work<Graph> {
    let graph = this.lowered.get(name);
    if (graph) return graph;
    const definition =
      this.functions.get(name) ?? invalid(`the graph calls function ${name}, which it lacks.`);
    if (this.inProgress.has(name)) unsupported(`function ${name} calls itself.`);
    if (this.inProgress.size >= MAX_NESTING) throw tooDeep();
    this.inProgress.add(name);
    try {
      graph = yield* this.lowerFunction(name, definition);
    } finally {
      this.inProgress.delete(name);
    }
    this.lowered.set(name, graph);
    return graph;
  }

  private *lowerFunction(name: string, definition: Message<"FunctionDef">): Work<Graph> {
    const nodes = yield* this.bodyOf(definition);
    const lowering = this.startLowering(nodes);
    const parameters = new Map<string, TensorName>();
    for (const arg of argsOf(definition, "inputArg")) {
      // A node may have the same name as a parameter, but no node's name starts with a space.
      const tensor = ` ${nameOf(arg)}:0`;
      const value = lowering.to.input({ dtype: dtypeOf(arg) });
      parameters.set(nameOf(arg), tensor);
      lowering.feed(tensor, value);
      if (!nodes.find(nameOf(arg))) lowering.feed(`${nameOf(arg)}:0`, value);
    }
    const resolve = (input: string): TensorName =>
      parameters.get(input) ?? this.resolveOutput(nodes, input);
    yield* mapInSteps(nodes.all, (node) => node.link(resolve));

    const returned = definition.stringMap("ret");
    const results = argsOf(definition, "outputArg").map((arg) =>
      resolve(
        returned.get(nameOf(arg)) ?? invalid(`function ${name} does not return ${nameOf(arg)}.`),
      ),
    );
    const effects = [...definition.stringMap("controlRet").values()];
    // Older functions list no effects, and all their stateful nodes run.
    const stateful = nodes.all.filter(({ op }) => opDefIfAny(op)?.isStateful);
    const hasRegions = nodes.all.some(({ op }) => op === "Merge");
    const targets = hasRegions ? effects : [...effects, ...stateful.map((node) => node.name)];
    return yield* lowering.finish(name, results, targets);
  }

  /** Inside a function, a tensor is "node:output:index". */
  private resolveOutput(nodes: NodeSet, input: string): TensorName {
    const [, name, output, index = "0"] = /^(.*):([a-z_]\w*)(?::(\d+))?$/i.exec(input) ?? [];
    if (!name) return tensorName(input);
    const node = nodes.named(name);
    const callee = this.functions.get(node.op);
    const outputs = callee
      ? argsOf(callee, "outputArg").map(nameOf)
      : (opDefIfAny(node.op)?.outputs.map((arg) => arg.name) ?? []);
    const position = outputs.indexOf(output);
    if (position <= 0) return `${name}:${index}`;
    const before = callee ? position : node.outputTypes()?.slice(0, position).flat().length;
    return `${name}:${(before as number) + Number(index)}`;
  }
}
