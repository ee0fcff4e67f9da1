/** The forms of non-maximum suppression whose output size depends on the data. */
import { tensor } from "../dispatch/create.ts";
import { applyOp } from "../dispatch/dispatch.ts";
import { op } from "../dispatch/execute-op.ts";
import { type Implementations, implement } from "../dispatch/implementation.ts";
import { type Call, forOps } from "../rules/rule.ts";
import { checkLimit } from "../rules/suppression.ts";
import { fromHost, type Tensor } from "../tensor/tensor.ts";

const numberIn = (x: Tensor): number => x.host<Int32Array | Float32Array>()[0];

const limitIn = (limit: Tensor): number => checkLimit("max_output_size", numberIn(limit), 0);

const scalar = (value: number): Tensor =>
  fromHost({ dtype: "float32", shape: [], data: Float32Array.of(value) });

const asFloat32 = (x: Tensor): Tensor =>
  x.dtype === "float32" ? x : op("Cast", [x], { DstT: "float32" });

const PADDED = Object.freeze({ pad_to_max_output_size: true });

/** Runs the padded form, and cuts the padding off. */
const trimmed = implement(([boxes, scores, limit, ...given], { attrs, outputs }: Call) => {
  const [overlap = scalar(attrs.iou_threshold as number), least = scalar(-Infinity), sigma] = given;
  const most = limitIn(limit) > scores.size ? tensor(scores.size, [], "int32") : limit;
  const results = sigma
    ? applyOp("NonMaxSuppressionV5", [boxes, scores, most, overlap, least, sigma], PADDED)
    : applyOp(
        "NonMaxSuppressionV4",
        [boxes, scores, most, ...[overlap, least].map(asFloat32)],
        PADDED,
      );
  const count = numberIn(results[results.length - 1]);
  return outputs.map(({ dtype, shape }, port) =>
    shape.length > 0
      ? fromHost({ dtype, shape: [count], data: results[port].host<Int32Array>().slice(0, count) })
      : results[port],
  );
});

export const suppressionKernels: Implementations = {
  ...forOps(
    `NonMaxSuppression NonMaxSuppressionV2 NonMaxSuppressionV3 NonMaxSuppressionV4
     NonMaxSuppressionV5`,
    trimmed,
  ),
  NonMaxSuppressionWithOverlaps: implement(([table, given, limit, ...thresholds]) => {
    const [overlaps, scores] = [table.host<Float32Array>(), given.host<Float32Array>()];
    const [mostOverlap, leastScore] = thresholds.map(numberIn);
    const most = limitIn(limit);
    const candidates = [...scores.keys()].filter((index) => scores[index] > leastScore);
    const kept: number[] = [];
    for (const index of candidates.sort((a, b) => scores[b] - scores[a] || a - b)) {
      if (kept.length >= most) break;
      const row = index * scores.length;
      if (!kept.some((other) => overlaps[row + other] > mostOverlap)) kept.push(index);
    }
    return [tensor(kept, null, "int32")];
  }),
};
