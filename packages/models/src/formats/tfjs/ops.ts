/** The ops that only TF.js graphs have, as ops of the registry. The compiler fuses them again. */

import type { DType } from "@tfn/core";
import { hostTensor, opDefIfAny, unsupported } from "@tfn/core/internal";
import type { Emitter, Value } from "../tensorflow/emitter.ts";
import { type Rewrite, type Rewrites, renamed } from "../tensorflow/legacy-ops.ts";
import type { NodeDef } from "../tensorflow/node-def.ts";

function prelu(to: Emitter, [x, alpha]: readonly Value[]): Value {
  const negative = to.one("Mul", [to.one("Relu", [to.one("Neg", [x])]), alpha]);
  return to.one("Sub", [to.one("Relu", [x]), negative]);
}

/** TF.js broadcasts a fused bias, so its converter fuses matrices too, constant or not. */
function isPlainBias(to: Emitter, node: NodeDef, bias: Value): boolean {
  const shape = to.constantOf(bias)?.shape;
  if (!shape) return node.attr("data_format", "string") === "NCHW";
  return shape.length === 1 && shape[0] > 1;
}

function fusedStep(to: Emitter, node: NodeDef, step: string, inputs: readonly Value[]): Value {
  if (step === "Prelu") return prelu(to, inputs);
  const isBroadcast = step === "BiasAdd" && !isPlainBias(to, node, inputs[1]);
  const alpha = node.attr<number>("leakyrelu_alpha", "float");
  return to.one(isBroadcast ? "AddV2" : step, inputs, { ...node.attrsFor(step), alpha });
}

const fused =
  (op: string): Rewrite =>
  (to, node, [input, weights, ...args]) => {
    let result = to.one(op, [input, weights], node.attrsFor(op));
    for (const step of node.attr<string[]>("fused_ops", "string", true) ?? []) {
      // It stands in the place of a bias that there is not.
      if (step === "NoOp") continue;
      const arity = step === "Prelu" ? 2 : opDefIfAny(step)?.inputs.length;
      if (arity !== 1 && arity !== 2) {
        unsupported(`node ${node.name} fuses ${step}, which tfn cannot take apart.`);
      }
      result = fusedStep(to, node, step, [result, ...args.splice(0, arity - 1)]);
    }
    if (args.length > 0) unsupported(`node ${node.name} has inputs that its fused_ops do not use.`);
    return [result];
  };

const filledWith =
  (value: number): Rewrite =>
  (to, node, [shape]) => {
    const dtype = node.attr<DType>("T", "type") ?? "float32";
    return to.emit("Fill", [shape, to.constant(hostTensor(value, [], dtype))]);
  };

const squeeze: Rewrite = (to, node, inputs) =>
  to.emit("Squeeze", inputs, {
    squeeze_dims: node.attr("axis", "int", true) ?? node.attr("squeeze_dims", "int", true),
  });

const pad: Rewrite = (to, node, inputs) => {
  const value = node.attr<number>("constant_value", "float");
  if (!value) return renamed("Pad")(to, node, inputs);
  return to.emit("PadV2", [...inputs, to.constant(hostTensor(value, [], inputs[0].dtype))]);
};

const conv1d: Rewrite = (to, node, [input, filter]) => {
  if (node.attr("data_format", "string") === "NCW")
    unsupported(`node ${node.name} has the data_format NCW, which TF.js does not run either.`);
  const expand = (value: Value, axis: number): Value =>
    to.one("ExpandDims", [value, to.constant(hostTensor(axis, [], "int32"))]);
  const alongWidth = (name: string): number[] => [1, 1, node.attr<number>(name, "int") ?? 1, 1];
  const result = to.one("Conv2D", [expand(input, 1), expand(filter, 0)], {
    strides: alongWidth("stride"),
    dilations: alongWidth("dilation"),
    padding: `${node.attr("padding", "string")}`.toUpperCase(),
  });
  return to.emit("Squeeze", [result], { squeeze_dims: [1] });
};

export const TFJS_OPS: Rewrites = {
  _FusedConv2D: fused("Conv2D"),
  _FusedMatMul: fused("MatMul"),
  FusedDepthwiseConv2dNative: fused("DepthwiseConv2dNative"),
  _FusedDepthwiseConv2dNative: fused("DepthwiseConv2dNative"),
  DepthwiseConv2d: fused("DepthwiseConv2dNative"),
  Conv1D: conv1d,
  Prelu: (to, _node, inputs) => [prelu(to, inputs)],
  Ones: filledWith(1),
  Zeros: filledWith(0),
  Squeeze: squeeze,
  Pad: pad,
};

/** The attributes that TF.js adds to ops of the registry, and that the rewrites above honour. */
export const TFJS_ATTRIBUTES: Readonly<Record<string, readonly string[]>> = {
  Squeeze: ["axis"],
  Pad: ["constant_value"],
};
