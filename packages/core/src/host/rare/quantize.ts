/** Rounding to the levels of an integer type, as quantisation-aware training leaves in a graph. */
import { tensor } from "../../dispatch/create.ts";
import { op } from "../../dispatch/execute-op.ts";
import { type Implementations, implement } from "../../dispatch/implementation.ts";
import { add, mul, realDiv } from "../../ops/arithmetic.ts";
import { type Call, checkRank, forOps } from "../../rules/rule.ts";
import { invalid } from "../../support/errors.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { checkIndex, integers, misshapen, numbersIn } from "../elements.ts";

const LARGEST = { float16: 65504, bfloat16: 3.38e38, float32: 3.4e38, float64: Number.MAX_VALUE };

/** The least and the greatest value, shaped to broadcast against `x`. */
function rangeOf(x: Tensor, given: readonly Tensor[], { op: name, attrs }: Call): Tensor[] {
  const axis = attrs.axis === -1 ? -1 : checkIndex(attrs.axis as number, x.rank, "axis");
  const others = [...x.shape.keys()].filter((at) => at !== axis);
  if (!attrs.range_given)
    return ["Min", "Max"].map((name) => op(name, [x, integers(others)], { keep_dims: true }));
  if (axis >= 0 && name !== "QuantizeAndDequantizeV3")
    invalid("only V3 takes a range for each channel.");
  const wanted = axis < 0 ? [] : [x.shape[axis]];
  const shape = integers(x.shape.map((size, at) => (at === axis ? size : 1)));
  const bounds = given.map((bound) =>
    `${bound.shape}` === `${wanted}`
      ? op("Reshape", [bound, shape])
      : misshapen("a bound", bound.shape, wanted),
  );
  if (numbersIn(op("Greater", bounds)).includes(1)) invalid("input_min is above input_max.");
  return bounds;
}

const quantize = implement(([x, givenMin, givenMax, givenBits], call: Call) => {
  const { signed_input, narrow_range, range_given, round_mode, num_bits } = call.attrs;
  if (givenBits) checkRank("num_bits", givenBits, 0);
  const bits = givenBits ? numbersIn(givenBits)[0] : (num_bits as number);
  if (bits < 1 || bits > (signed_input ? 61 : 62)) invalid(`num_bits ${bits} is out of range.`);
  const last = 2 ** (signed_input ? bits - 1 : bits) - 1;
  const first = signed_input ? (narrow_range ? 0 : -1) - last : 0;
  const [min, max] = rangeOf(x, [givenMin, givenMax], call);
  const largest = tensor(LARGEST[x.dtype as keyof typeof LARGEST], [], x.dtype);
  const scaleFrom = (level: number, bound: Tensor): Tensor =>
    op("SelectV2", [op("Greater", [mul(bound, level), 0]), realDiv(level, bound), largest]);
  const [fromMin, fromMax] = [scaleFrom(first, min), scaleFrom(last, max)];
  const minDecides = op("Less", [fromMin, fromMax]);
  const either = (a: Tensor, b: Tensor): Tensor => op("SelectV2", [minDecides, a, b]);
  const step = either(realDiv(min, first), realDiv(max, last));
  const [low, high] = [either(min, mul(step, first)), either(mul(step, last), max)];
  const clipped = range_given ? op("Maximum", [op("Minimum", [x, high]), low]) : x;
  const levels = mul(clipped, either(fromMin, fromMax));
  const rounded = round_mode === "HALF_UP" ? op("Floor", [add(levels, 0.5)]) : op("Rint", [levels]);
  return [mul(rounded, step)];
});

export const quantizeKernels: Implementations = forOps(
  "QuantizeAndDequantizeV2 QuantizeAndDequantizeV3 QuantizeAndDequantizeV4",
  quantize,
);
