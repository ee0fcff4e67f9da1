/** TFLite_Detection_PostProcess: from an SSD's offsets and scores to its best boxes. */

import { invalid } from "@tfn/core/internal";
import type { Value } from "../../tensorflow/emitter.ts";
import { NamedOptions } from "../file/flexbuffer.ts";
import { type Operation, widen } from "./operation.ts";

const DETECTIONS_PER_CLASS = 100;

/** TFLite keeps a score that equals its threshold, and TensorFlow does not. */
function justBelow(threshold: number): number {
  // A smaller number would be flushed to zero.
  const leastNormal = 2 ** -126;
  return Math.fround(threshold - Math.max(Math.abs(threshold) * 2 ** -23.9, leastNormal));
}

/** A row of top, left, bottom and right for each anchor. */
function decodeBoxes(op: Operation, options: NamedOptions): Value {
  const { to } = op;
  const scales = ["y", "x", "h", "w"].map((part) => options.number(`${part}_scale`));
  // Keypoints may follow the box.
  const offsets = to.slice(to.squeeze(op.real(0), 0), [0, 0], [-1, 4]);
  const [shift, growth] = to.split(to.math("RealDiv", offsets, to.numbers(scales)), 2, 1);
  const [anchorCentre, anchorSize] = to.split(op.real(2), 2, 1);
  const centre = to.plus(to.times(shift, anchorSize), anchorCentre);
  const half = to.times(to.math("Exp", growth), to.times(anchorSize, 0.5));
  return to.concat([to.minus(centre, half), to.plus(centre, half)], 1);
}

export function detect(op: Operation): Value[] {
  const { to } = op;
  const options = new NamedOptions(op.def.customOptions);
  const [most, classes] = [options.number("max_detections"), options.number("num_classes")];
  const perBox = options.number("max_classes_per_detection");
  const background = op.shapeOf(1, 3)[2] - classes;
  if ((background !== 0 && background !== 1) || most < 1 || perBox < 1)
    invalid(`it cannot find ${most} × ${perBox} of ${classes} classes in these scores.`);
  const thresholds = [
    options.number("nms_iou_threshold"),
    justBelow(options.number("nms_score_threshold")),
  ].map((each) => to.numbers(each));
  const boxes = decodeBoxes(op, options);
  const scores = to.slice(to.squeeze(op.stored(1), 0), [0, background], [-1, -1]);
  const real = (stored: Value): Value => widen(to, stored, op.input(1));
  const finish = (rows: readonly Value[], count: Value): Value[] => [
    ...rows.map((row, port) => to.reshape(row, port === 0 ? [1, -1, 4] : [1, -1])),
    to.reshape(to.cast(count, "float32"), [1]),
  ];

  if (options.number("use_regular_nms", 0)) {
    const perClass = Math.min(options.number("detections_per_class", DETECTIONS_PER_CLASS), most);
    const inputs = [
      to.reshape(boxes, [1, -1, 1, 4]),
      to.expand(real(scores), 0),
      to.ints(perClass),
      to.ints(most),
      ...thresholds,
    ];
    const [kept, keptScores, keptClasses, count] = to.emit("CombinedNonMaxSuppression", inputs, {
      clip_boxes: false,
    });
    const rows = [kept, keptClasses, keptScores].map((row) =>
      to.one("Pad", [
        to.reshape(row, [most, -1]),
        to.ints([
          [0, most * (perBox - 1)],
          [0, 0],
        ]),
      ]),
    );
    return finish(rows, count);
  }

  // Each box competes with its best class alone.
  const inputs = [boxes, real(to.reduce("Max", scores, 1)), to.ints(most), ...thresholds];
  const [kept, count] = to.emit("NonMaxSuppressionV4", inputs, { pad_to_max_output_size: true });
  const named = Math.min(perBox, classes);
  const [best, bestClasses] = to.emit("TopKV2", [real(to.gather(scores, kept)), to.ints(named)]);
  const isFound = to.reshape(to.math("Less", to.range(most), count), [most, 1, 1]);
  const rows = [
    to.one("Tile", [to.expand(to.gather(boxes, kept), 1), to.ints([1, named, 1])]),
    to.expand(to.cast(bestClasses, "float32"), 2),
    to.expand(best, 2),
  ].map((row) =>
    to.one("Pad", [
      to.select(isFound, row, 0),
      to.ints([
        [0, 0],
        [0, perBox - named],
        [0, 0],
      ]),
    ]),
  );
  return finish(rows, count);
}
