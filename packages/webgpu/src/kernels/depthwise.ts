/** Depthwise convolutions of images, and their gradients. A thread takes four channels. */

import {
  defineKernel,
  forEachItem,
  type GpuKernel,
  launchItems,
  type Shader,
} from "../shader/shader.ts";
import type { FilterGradient, Filters } from "./convolution.ts";
import {
  EPILOGUE_FLOATS,
  EPILOGUE_INTEGERS,
  EPILOGUE_READS,
  epilogueFields,
  FINISH,
} from "./epilogue.ts";
import type { LinearFields } from "./product.ts";
import {
  inputPixelsOf,
  outputPixelsOf,
  tapsOf,
  WINDOW_FUNCTIONS,
  WINDOW_INTEGERS,
} from "./window.ts";

const FIND_CHANNEL = /* wgsl */ `
  let quads = (p.channels + 3) / 4;
  let index = over(i, quads);
  let channel = 4 * (i - index * quads);
  var sum = vec4f();`;

const EACH_LANE = "for (var lane = 0; lane < min(4, p.channels - channel); lane++)";

const shaderOf = (name: string, extent: string, sourceOf: string): Shader =>
  forEachItem(
    {
      name,
      reads: { x: "float32", weights: "float32", ...EPILOGUE_READS },
      writes: { y: "float32" },
      vectors: ["x", "weights"],
      integers: [...WINDOW_INTEGERS, ...EPILOGUE_INTEGERS],
      floats: EPILOGUE_FLOATS,
    },
    `${FIND_CHANNEL}
    let pixel = pixel_of(index, ${extent}());
    for (var down = 0; down < p.sizeH; down++) {
      for (var across = 0; across < p.sizeW; across++) {
        let source = ${sourceOf}(pixel, vec3i(0, down, across));
        if (source >= 0) {
          let weights = get4_weights((down * p.sizeW + across) * p.channels + channel);
          sum = fma(get4_x(source * p.channels + channel), weights, sum);
        }
      }
    }
    ${EACH_LANE} { finish(sum[lane], channel + lane, index * p.channels + channel + lane); }`,
    WINDOW_FUNCTIONS + FINISH,
  );

export const DEPTHWISE_SHADER: Shader = shaderOf("Depthwise", "outs", "input_under");
const TRANSPOSED_SHADER = shaderOf("TransposedDepthwise", "ins", "output_over");

const quadsOf = ({ channels }: Filters): number => Math.ceil(channels / 4);

export const DEPTHWISE: GpuKernel<LinearFields & Filters> = defineKernel("Depthwise", (fields) =>
  launchItems(
    DEPTHWISE_SHADER,
    { ...fields, ...epilogueFields(fields) },
    outputPixelsOf(fields) * quadsOf(fields),
  ),
);

export const TRANSPOSED_DEPTHWISE: GpuKernel<LinearFields & Filters> = defineKernel(
  "TransposedDepthwise",
  (fields) =>
    launchItems(
      TRANSPOSED_SHADER,
      { ...fields, ...epilogueFields(fields) },
      inputPixelsOf(fields) * quadsOf(fields),
    ),
);

const FILTER_SHADER = forEachItem(
  {
    name: "DepthwiseFilterGradient",
    reads: { x: "float32", dy: "float32" },
    writes: { y: "float32" },
    vectors: ["x", "dy"],
    integers: [...WINDOW_INTEGERS, "taps", "pixels", "part"],
  },
  `${FIND_CHANNEL}
  let tap = tap_of(within(index, p.taps));
  let start = over(index, p.taps) * p.part;
  for (var pixel = start; pixel < min(start + p.part, p.pixels); pixel++) {
    let source = input_under(pixel_of(pixel, outs()), tap);
    if (source >= 0) {
      sum = fma(get4_x(source * p.channels + channel), get4_dy(pixel * p.channels + channel), sum);
    }
  }
  ${EACH_LANE} { set_y(index * p.channels + channel + lane, sum[lane]); }`,
  WINDOW_FUNCTIONS,
);

export const DEPTHWISE_FILTER_GRADIENT: GpuKernel<FilterGradient> = defineKernel(
  "DepthwiseFilterGradient",
  (fields) => {
    const [taps, pixels] = [tapsOf(fields), outputPixelsOf(fields)];
    const numbers = { ...fields, taps, pixels, part: Math.ceil(pixels / fields.parts) };
    return launchItems(FILTER_SHADER, numbers, fields.parts * taps * quadsOf(fields));
  },
);
