/** The ops that only TF.js graphs have, as ops of the registry. The compiler fuses them again. */
import { hostTensor } from "../../create.ts";
import type { DType } from "../../dtype.ts";
import { unsupported } from "../../errors.ts";
import { opDefIfAny } from "../../registry/lookup.ts";
import type { Emitter, Value } from "../tensorflow/emitter.ts";
import type { Rewrite, Rewrites } from "../tensorflow/legacy-ops.ts";
import type { NodeDef } from "../tensorflow/node-def.ts";

function prelu(to: Emitter, [x, alpha]: readonly Value[]): Value {
  const negative = to.one("Mul", [to.one("Relu", [to.one("Neg", [x])]), alpha]);
  return to.one("Sub", [to.one("Relu", [x]), negative]);
}

function fusedStep(to: Emitter, node: NodeDef, step: string, inputs: readonly Value[]): Value {
  if (step === "Prelu") return prelu(to, inputs);
  // TF.js broadcasts a fused bias, so its converter leaves some with a higher rank.
  const isBroadcast = step === "BiasAdd" && (to.constantOf(inputs[1])?.shape.length ?? 1) !== 1;
  const alpha = node.attr<number>("leakyrelu_alpha", "float");
  return to.one(isBroadcast ? "AddV2" : step, inputs, { ...node.attrsFor(step), alpha });
}

const fused =
  (op: string): Rewrite =>
  (to, node, [input, weights, ...args]) => {
    let result = to.one(op, [input, weights], node.attrsFor(op));
    for (const step of node.attr<string[]>("fused_ops", "string", true) ?? []) {
      const arity = step === "Prelu" ? 2 : opDefIfAny(step)?.inputs.length;
      if (arity !== 1 && arity !== 2) {
        unsupported(`node ${node.name} fuses ${step}, which tfn cannot take apart.`);
      }
      result = fusedStep(to, node, step, [result, ...args.splice(0, arity - 1)]);
    }
    return [result];
  };

const filledWith =
  (value: number): Rewrite =>
  (to, node, [shape]) => {
    const dtype = node.attr<DType>("T", "type") ?? "float32";
    return to.emit("Fill", [shape, to.constant(hostTensor(value, [], dtype))]);
  };

const conv1d: Rewrite = (to, node, [input, filter]) => {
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
};
