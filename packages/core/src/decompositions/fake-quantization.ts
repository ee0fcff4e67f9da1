import { tensor } from "../dispatch/create.ts";
import { op } from "../dispatch/execute-op.ts";
import { type Implementations, implement } from "../dispatch/implementation.ts";
import { reduce } from "../ops/apply.ts";
import { add, clip, mul, realDiv, sub } from "../ops/arithmetic.ts";
import type { Attrs } from "../registry/op-def.ts";
import { type Call, forOps } from "../rules/rule.ts";
import type { Tensor } from "../tensor/tensor.ts";

const roundHalfUp = (x: Tensor): Tensor => op("Floor", [add(x, 0.5)]);

/** The range, moved so that zero is one of its levels. */
function nudge(bounds: readonly Tensor[], attrs: Attrs) {
  const [min = tensor(attrs.min as number), max = tensor(attrs.max as number)] = bounds;
  const first = attrs.narrow_range ? 1 : 0;
  const last = 2 ** (attrs.num_bits as number) - 1;
  const step = realDiv(sub(max, min), last - first);
  const zero = roundHalfUp(clip(sub(first, realDiv(min, step)), first, last));
  return {
    step,
    perUnit: realDiv(last - first, sub(max, min)),
    low: mul(sub(first, zero), step),
    high: mul(sub(last, zero), step),
    // How a range that has not been learnt yet begins.
    isUnset: op("LogicalAnd", [op("Equal", [min, 0]), op("Equal", [max, 0])]),
  };
}

const quantize = implement(([x, ...bounds], { attrs }: Call) => {
  const { step, perUnit, low, high, isUnset } = nudge(bounds, attrs);
  const levels = mul(sub(clip(x, low, high), low), perUnit);
  const fromZero = sub(levels, roundHalfUp(mul(op("Neg", [low]), perUnit)));
  return [op("SelectV2", [isUnset, 0, mul(roundHalfUp(fromZero), step)])];
});

const gradient = implement(([dy, x, ...bounds], { attrs }: Call) => {
  const { low, high, isUnset } = nudge(bounds, attrs);
  const where = (condition: Tensor): Tensor =>
    mul(dy, op("Cast", [condition], { DstT: "float32" }));
  const isInside = op("LogicalAnd", [op("GreaterEqual", [x, low]), op("LessEqual", [x, high])]);
  return [
    where(op("LogicalOr", [isInside, isUnset])),
    ...bounds.map((bound, index) => {
      const isBeyond = index === 0 ? op("Less", [x, low]) : op("Greater", [x, high]);
      const axes = [...x.shape.keys()].slice(0, x.shape.length - bound.shape.length);
      return reduce("Sum", where(isBeyond), axes);
    }),
  ];
});

export const fakeQuantizationDecompositions: Implementations = {
  ...forOps(
    "FakeQuantWithMinMaxArgs FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel",
    quantize,
  ),
  ...forOps(
    `FakeQuantWithMinMaxArgsGradient FakeQuantWithMinMaxVarsGradient
    FakeQuantWithMinMaxVarsPerChannelGradient`,
    gradient,
  ),
};
