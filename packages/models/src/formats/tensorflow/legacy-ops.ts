/** TensorFlow 1's reference variables and retired ops, as the ops that replaced them. */

import type { DType } from "@tfn/core";
import {
  dequantize,
  forOps,
  type Graph,
  hasTrait,
  hostTensor,
  opDefIfAny,
  type Quantization,
} from "@tfn/core/internal";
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

export const renamed =
  (op: string): Rewrite =>
  (to, node, inputs) =>
    to.emit(op, inputs, node.attrsFor(op));

const each = (ops: string, rewrite: (op: string) => Rewrite): Rewrites =>
  Object.fromEntries(ops.split(" ").map((op) => [op, rewrite(op)]));

/** What a Dequantize's levels stand for, rounded where TensorFlow rounds. */
function quantizationOf(node: NodeDef, lowest: number, min: number, max: number): Quantization {
  const mode = node.attr("mode", "string");
  if (mode === "SCALED") {
    const least = node.attr("narrow_range", "bool") ? -127 : -128;
    return { scales: [Math.max(max / (lowest + 255), lowest ? min / least : -Infinity)] };
  }
  const step = Math.fround(Math.fround(max - min) / 255);
  const steps = Math.sign(min) * Math.round(Math.abs(Math.fround(min / step)));
  const start = mode === "MIN_FIRST" && step !== 0 ? steps * step : min;
  return { scales: [step], zeroPoints: [lowest], offsets: [start] };
}

/** What TensorFlow 1's `quantize_weights` puts in place of a float constant, in the form that stays narrow. */
const narrowConstant: Rewrite = (to, node, inputs) => {
  const [stored, ...range] = inputs.map((input) => to.constantOf(input));
  const [min, max] = range.map((bound) => bound?.data[0] as number | undefined);
  const isWhole = (node.attr("axis", "int") ?? -1) === -1 && min !== undefined && max !== undefined;
  if (!stored || !/^qu?int8$/.test(stored.dtype) || !isWhole)
    return renamed(node.op)(to, node, inputs);
  const levels = to.constant({ ...stored, dtype: stored.dtype.slice(1) as DType });
  const lowest = levels.dtype === "int8" ? -128 : 0;
  const result = dequantize(to, levels, quantizationOf(node, lowest, min, max));
  const DstT = node.attr<DType>("dtype", "type") ?? "float32";
  return [DstT === "float32" ? result : to.one("Cast", [result], { DstT })];
};

/** What TensorFlow 1's `optimize_for_inference` joined. Apart, the compiler can plan the pieces. */
const paddedConvolution: Rewrite = (to, node, [input, ...rest]) => {
  const [paddings, filter] = rest.splice(-2);
  const align_corners = node.attr("resize_align_corners", "bool");
  const x = rest[0] ? to.one("ResizeBilinear", [input, rest[0]], { align_corners }) : input;
  const padded = to.one("MirrorPad", [x, paddings], node.attrsFor("MirrorPad"));
  return to.emit("Conv2D", [padded, filter], node.attrsFor("Conv2D"));
};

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

  Dequantize: narrowConstant,

  ...forOps("FusedPadConv2D FusedResizeAndPadConv2D", paddedConvolution),
  // A server would gather several callers' inputs here.
  BatchFunction: (to, node, inputs) =>
    to.call(node.attr("f", "func") as Graph, inputs, node.attr<DType[]>("Tout", "type", true)),
  AccumulateNV2: renamed("AddN"),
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
  if (hasTrait(op, "olderTensorArray")) return renamed(op.replace(/2$/, "3"));
  const hasResourceForm = opDefIfAny(op)?.inputs[0]?.isRef && opDefIfAny(`Resource${op}`);
  return hasResourceForm ? onHandles(`Resource${op}`) : undefined;
}
