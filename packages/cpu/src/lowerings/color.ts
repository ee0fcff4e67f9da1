import { cast, integers, type Lowering, type Lowerings } from "@tfn/compiler";
import { quotient } from "@tfn/core/internal";
import { RECOLOR } from "../commands/image.ts";
import { lowering } from "../lowering.ts";
import { writeAs } from "./precision.ts";

const recolor = (change: (typeof RECOLOR.layout.change)[number]): Lowering =>
  lowering(({ inputs: [images, amount], outputs: [output] }, emit) => {
    const isWide = images.dtype === "float64";
    const x = isWide ? images : cast(emit, images, "float32");
    writeAs(emit, output, x.dtype, (y) =>
      emit.command(RECOLOR, { x, y, pixels: quotient(x.size, 3), change, amount, isWide }),
    );
  });

export const colorLowerings: Lowerings = {
  RGBToHSV: recolor("toHsv"),
  HSVToRGB: recolor("toRgb"),
  AdjustHue: recolor("hue"),
  AdjustSaturation: recolor("saturation"),
  AdjustContrastv2: lowering(({ inputs: [x, factor], outputs: [y] }, emit) => {
    const axes = integers(emit, [-3, -2]);
    const [mean] = emit.op("Mean", [x, axes], { keep_dims: true });
    const [scaled] = emit.op("Mul", [emit.op("Sub", [x, mean])[0], factor]);
    emit.alias(y, emit.op("AddV2", [scaled, mean])[0]);
  }),
};
