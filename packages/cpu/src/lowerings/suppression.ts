import { cast, type Explain, type Instruction, type Lowerings } from "@tfn/compiler";
import { forOps, plus, smaller, times } from "@tfn/core/internal";
import { SUPPRESS, SUPPRESS_CLASSES } from "../commands/image.ts";
import { lowering } from "../lowering.ts";

const explain: Explain = (_, isSigma) =>
  isSigma ? "soft_nms_sigma must not be negative." : "iou_threshold must be in [0, 1].";

export const suppressionLowerings: Lowerings = {
  ...forOps(
    "NonMaxSuppressionV4 NonMaxSuppressionV5",
    lowering(
      ({ inputs, outputs }, emit) => {
        const [boxes, scores, iouThreshold, scoreThreshold, sigma] = inputs
          .toSpliced(2, 1)
          .map((input) => cast(emit, input, "float32"));
        const [keptIndices, keptCount] = [outputs[0], outputs[sigma ? 2 : 1]];
        const keptScores = emit.temporary("float32", keptIndices.shape);
        const [count, limit] = [scores.size, keptIndices.size];
        const candidates = emit.temporary("int32", [count, 3]);
        const given = { boxes, scores, iouThreshold, scoreThreshold, sigma, count, limit };
        emit.command(
          SUPPRESS,
          { ...given, candidates, keptIndices, keptScores, keptCount },
          explain,
        );
        if (sigma) emit.alias(outputs[1], cast(emit, keptScores, outputs[1].dtype));
      },
      { supports: (attrs) => attrs.pad_to_max_output_size === true },
    ),
  ),
  CombinedNonMaxSuppression: lowering(
    ({ inputs, outputs, attrs, geometry }: Instruction<{ perClass: number }>, emit) => {
      const [boxes, scores, , , iouThreshold, scoreThreshold] = inputs;
      const [keptBoxes, keptScores, keptClasses, keptCount] = outputs;
      const [images, count, classes] = scores.shape;
      const total = keptScores.shape[1];
      const limit = [geometry.perClass, count, total].reduce(smaller);
      const given = { boxes, scores, iouThreshold, scoreThreshold };
      const sizes = { images, count, classes, limit, total };
      const kept = { keptBoxes, keptScores, keptClasses, keptCount };
      emit.command(
        SUPPRESS_CLASSES,
        {
          ...given,
          ...sizes,
          ...kept,
          candidates: emit.temporary("int32", [plus(count, times(limit, classes)), 3]),
          indices: emit.temporary("int32", [limit]),
          boxesPerAnchor: boxes.shape[2],
          clips: attrs.clip_boxes as boolean,
        },
        explain,
      );
    },
  ),
};
