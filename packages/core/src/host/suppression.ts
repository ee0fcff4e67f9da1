/** The forms of non-maximum suppression whose output size depends on the data. */
import { tensor } from "../create.ts";
import { executeOp, op } from "../execute-op.ts";
import { type Implementations, implement } from "../implementation.ts";
import { type Call, forOps } from "../rules/rule.ts";
import { limitOf } from "../rules/suppression.ts";
import type { Tensor } from "../tensor.ts";

const numberIn = (scalar: Tensor): number => scalar.dataSync()[0] as number;

const limitIn = (limit: Tensor): number =>
  limitOf("max_output_size", { ...limit.spec, host: limit.host() }, 0);

/** Runs the padded form, and cuts the padding off. */
const trimmed = implement(([boxes, scores, limit, ...given], { attrs, outputs }: Call) => {
  const defaults = [(attrs.iou_threshold as number | undefined) ?? 0, -Infinity, 0];
  const thresholds = defaults.map((value, at) => (given[at] ? numberIn(given[at]) : value));
  const floats = [boxes, scores].map((x) =>
    x.dtype === "float32" ? x : op("Cast", [x], { DstT: "float32" }),
  );
  const [indices, keptScores, count] = executeOp(
    "NonMaxSuppressionV5",
    [...floats, Math.min(limitIn(limit), scores.size), ...thresholds],
    { pad_to_max_output_size: true },
  );
  const trim = (x: Tensor, port: number): Tensor =>
    tensor((x.host() as Float32Array).subarray(0, numberIn(count)), null, outputs[port].dtype);
  const rest = outputs.length > 2 ? [trim(keptScores, 1), count] : [count];
  return [trim(indices, 0), ...rest].slice(0, outputs.length);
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
