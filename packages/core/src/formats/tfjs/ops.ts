/** The ops that only TF.js graphs have, as ops of the registry. The compiler fuses them again. */
import { hostTensor } from "../../create.ts";
import { unsupported } from "../../errors.ts";
import { opDefIfAny } from "../../registry/lookup.ts";
import type { Emitter, Value } from "../tensorflow/emitter.ts";
import type { Rewrite, Rewrites } from "../tensorflow/legacy-ops.ts";

function prelu(to: Emitter, x: Value, alpha: Value): Value {
  const zero = to.constant(hostTensor(0, [], x.dtype));
  const negative = to.one("Mul", [to.one("Minimum", [x, zero]), alpha]);
  return to.one("AddV2", [to.one("Relu", [x]), negative]);
}

const fused =
  (op: string): Rewrite =>
  (to, node, [input, weights, ...args]) => {
    let result = to.one(op, [input, weights], node.attrsFor(op));
    for (const step of node.attr<string[]>("fused_ops", "string", true) ?? []) {
      const arity = step === "Prelu" ? 2 : opDefIfAny(step)?.inputs.length;
      if (arity !== 1 && arity !== 2)
        unsupported(`node ${node.name} fuses ${step}, which tfn cannot take apart.`);
      const inputs = [result, ...args.splice(0, arity - 1)];
      const attrs = {
        ...node.attrsFor(step),
        alpha: node.attr<number>("leakyrelu_alpha", "float"),
      };
      result = step === "Prelu" ? prelu(to, inputs[0], inputs[1]) : to.one(step, inputs, attrs);
    }
    return [result];
  };

export const TFJS_OPS: Rewrites = {
  _FusedConv2D: fused("Conv2D"),
  _FusedMatMul: fused("MatMul"),
  FusedDepthwiseConv2dNative: fused("DepthwiseConv2dNative"),
  _FusedDepthwiseConv2dNative: fused("DepthwiseConv2dNative"),
  DepthwiseConv2d: fused("DepthwiseConv2dNative"),
  Prelu: (to, _node, [x, alpha]) => [prelu(to, x, alpha)],
};
