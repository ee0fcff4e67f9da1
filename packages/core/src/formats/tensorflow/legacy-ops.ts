/** TensorFlow 1's reference variables and retired ops, as the ops that replaced them. */
import { hostTensor } from "../../create.ts";
import type { DType } from "../../dtype.ts";
import { opDefIfAny } from "../../registry/lookup.ts";
import { forOps } from "../../rules/rule.ts";
import type { Emitter, Value } from "./emitter.ts";
import type { NodeDef } from "./node-def.ts";

/** Emits what a node stands for, and returns its outputs. */
export type Rewrite = (to: Emitter, node: NodeDef, inputs: readonly Value[]) => readonly Value[];
export type Rewrites = Readonly<Record<string, Rewrite>>;

const ANONYMOUS = "cd2c89b7-88b7-44c8-ad83-06c2a9158347";

/** The name that identifies a variable or table within its model, or "" for a temporary one. */
export function resourceNameIn(node: NodeDef): string {
  const name = node.attr("shared_name", "string") || node.name;
  return name === ANONYMOUS
    ? ""
    : [node.attr("container", "string"), name].filter(Boolean).join("/");
}

const resource =
  (op: string): Rewrite =>
  (to, node, inputs) =>
    to.emit(op, inputs, { ...node.attrsFor(op), container: "", shared_name: resourceNameIn(node) });

const referenceVariable: Rewrite = (to, node) => {
  const [{ id }] = resource("VarHandleOp")(to, node, []);
  return [{ id, dtype: node.attr<DType>("dtype", "type"), isReference: true }];
};

/** The resource op that does what an op on references does. */
const onHandles =
  (op: string): Rewrite =>
  (to, node, inputs) => {
    const { inputs: args = [] } = opDefIfAny(node.op) ?? {};
    const handles = inputs.map((input, index): Value => {
      return args[index]?.isRef && input.isReference ? { id: input.id, dtype: "resource" } : input;
    });
    const attrs = { ...node.attrsFor(op), dtype: inputs[0].dtype, validate_shape: false };
    const results = to.emit(op, handles, attrs);
    return results.length > 0 ? results : [inputs[0]];
  };

const renamed =
  (op: string): Rewrite =>
  (to, node, inputs) =>
    to.emit(op, inputs, node.attrsFor(op));

const each = (ops: string, rewrite: (op: string) => Rewrite): Rewrites =>
  Object.fromEntries(ops.split(" ").map((op) => [op, rewrite(op)]));

const TABLES = "HashTable MutableHashTable MutableHashTableOfTensors MutableDenseHashTable";

const REWRITES: Rewrites = {
  // Branches and loops have been found by now, so their plumbing only passes values on.
  ...forOps<Rewrite>(
    "Identity RefIdentity PlaceholderWithDefault Enter RefEnter NextIteration RefNextIteration LoopCond",
    (_to, _node, [value]) => [value],
  ),
  ...forOps<Rewrite>("Switch RefSwitch _SwitchN", (_to, node, [value]) =>
    new Array(Math.min(node.attr<number>("num_outs", "int") ?? 2, 1 << 16)).fill(value),
  ),
  ...forOps<Rewrite>("NoOp ControlTrigger DisableCopyOnRead", () => []),

  ...forOps("Variable VariableV2", referenceVariable),
  ...each("Assign AssignAdd AssignSub", (op) => onHandles(`${op}VariableOp`)),
  IsVariableInitialized: onHandles("VarIsInitializedOp"),
  VarHandleOp: resource("VarHandleOp"),

  ...each(TABLES, (op) => resource(`${op}V2`)),
  ...each(TABLES.replace(/\w+/g, "$&V2"), resource),
  ...each(
    "InitializeTable InitializeTableFromTextFile LookupTableFind LookupTableInsert LookupTableSize LookupTableImport LookupTableExport",
    (op) => renamed(`${op}V2`),
  ),

  Inv: renamed("Reciprocal"),
  TopK: (to, node, [input]) => {
    const k = to.constant(hostTensor(node.attr<number>("k", "int") ?? 0, [], "int32"));
    return to.emit("TopKV2", [input, k], node.attrsFor("TopKV2"));
  },
  BatchNormWithGlobalNormalization: (to, node, [x, mean, variance, offset, gamma]) => {
    const epsilon = hostTensor(node.attr<number>("variance_epsilon", "float") ?? 0, [], x.dtype);
    let scale = to.one("Rsqrt", [to.one("AddV2", [variance, to.constant(epsilon)])]);
    if (node.attr("scale_after_normalization", "bool")) scale = to.one("Mul", [scale, gamma]);
    return to.emit("AddV2", [to.one("Mul", [to.one("Sub", [x, mean]), scale]), offset]);
  },
};

export function legacyRewrite(op: string): Rewrite | undefined {
  if (Object.hasOwn(REWRITES, op)) return REWRITES[op];
  if (/^TensorArray\w*V2$/.test(op)) return renamed(op.replace(/2$/, "3"));
  const hasResourceForm = opDefIfAny(op)?.inputs[0]?.isRef && opDefIfAny(`Resource${op}`);
  return hasResourceForm ? onHandles(`Resource${op}`) : undefined;
}
