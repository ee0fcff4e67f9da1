/** Squeeze-and-excitation scales each channel of an image. It is cheaper to scale the next filter. */
import { sameShape, sizeOf } from "@tfn/core/internal";
import { type Builder, hasSoleUser, type Instruction, producerOf, type Value } from "../ir.ts";
import { reshape } from "../values.ts";
import { pointwiseProduct } from "./emit-convolution.ts";
import { buildLinear, convolutionOf } from "./linear.ts";
import { inputImage } from "./window.ts";

/** The scaled filter must be packed on each run, so it should be well under the image's size. */
const LEAST_PIXELS_PER_FILTER = 4;

export function foldGate({ outputs }: Instruction, build: Builder): Value[] | undefined {
  const linear = convolutionOf(outputs[0]);
  const product = linear && pointwiseProduct(linear.operation);
  const factors = linear && hasSoleUser(linear.x) && producerOf(linear.x, "Mul")?.inputs;
  if (!product || !factors) return undefined;
  const { window, filters } = linear.operation;
  const { images, channels, input } = window;
  const x = factors.find(({ shape }) => sameShape(shape, inputImage(window)));
  const gate = factors.find(({ shape }) =>
    sameShape(shape, [images, ...input.map(() => 1), channels]),
  );
  const pixels = sizeOf(input);
  if (!x || !gate || pixels < LEAST_PIXELS_PER_FILTER * filters) return undefined;

  const [weights] = build.op("Mul", [
    reshape(build, gate, [images, channels, 1]),
    reshape(build, linear.weights, [channels, filters]),
  ]);
  const batch = [
    { size: images, a: pixels * channels, b: channels * filters, y: pixels * filters },
  ];
  const operation = { ...product, m: { ...product.m, size: pixels }, batch };
  return [buildLinear(build, { ...linear, operation, x, weights })];
}
