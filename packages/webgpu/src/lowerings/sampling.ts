import { cast, type Instruction, integers, type Lowerings, scalar } from "@tfn/compiler";
import { PHILOX_SEED } from "@tfn/cpu";
import { RANDOM_CLASSES } from "../kernels/random.ts";
import { isFloat32, lowerings } from "./lowering.ts";

/** Each draw is looked up among the running totals of its row's weights. A logit that is not finite weighs nothing. */
export const samplingLowerings: Lowerings = lowerings(
  "StatelessMultinomial",
  isFloat32,
  ({ inputs: [logits, , seed], outputs: [output] }: Instruction, emit) => {
    const lowest = scalar(emit, -Infinity, "float32");
    const [finite] = emit.op("SelectV2", [...emit.op("IsFinite", [logits]), logits, lowest]);
    const largest = emit.op("Max", [finite, integers(emit, [1])], { keep_dims: true });
    const weights = emit.op("Exp", emit.op("Sub", [finite, ...largest]));
    const [totals] = emit.op("Cumsum", [...weights, scalar(emit, 1, "int32")]);
    const stream = { key: emit.temporary("uint64", [1]), counter: emit.temporary("uint64", [2]) };
    emit.command(PHILOX_SEED, { seed, dtype: seed.dtype, ...stream });
    const y = emit.temporary("int32", output.shape);
    const sizes = { classes: logits.shape[1], samples: output.shape[1] };
    emit.command(RANDOM_CLASSES, { ...stream, totals, y, ...sizes });
    emit.alias(output, cast(emit, y, output.dtype));
  },
);
