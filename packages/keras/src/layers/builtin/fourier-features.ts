/** Keras 2's random features, whose dot products approximate a Gaussian or a Laplacian kernel. */
import { cast, div, randomUniform } from "@tfn/core";
import { op } from "@tfn/core/internal";
import { builtin, exactRank } from "../define.ts";
import { type Initializer, initializers } from "../initializers.ts";
import { count, optional } from "../options.ts";
import { project } from "./core.ts";

export const randomFourierFeatures = builtin(
  "RandomFourierFeatures",
  { outputDim: count(), kernelInitializer: "gaussian" as Initializer, scale: optional<number>() },
  {
    ranks: exactRank(2),
    file: { write: () => "only Keras 2 has it" },
    build(layer, [[, inputs]]) {
      const { outputDim, kernelInitializer, scale } = layer.config;
      const shape = [inputs, outputDim];
      const distribution = String(kernelInitializer).toLowerCase();
      const named: Record<string, Initializer> = {
        gaussian: initializers.randomNormal({ stddev: 1 }),
        // The Laplacian kernel's spectrum is Cauchy's distribution.
        laplacian: () => op("Tan", [randomUniform(shape, -Math.PI / 2, Math.PI / 2, "float32")]),
      };
      // Keras computes this layer in float32, whatever its policy.
      const dtype = "float32";
      const kernel = layer.addWeight("unscaled_kernel", shape, {
        initializer: named[distribution] ?? kernelInitializer,
        trainable: false,
        dtype,
      });
      const phases = layer.addWeight("bias", [outputDim], {
        initializer: initializers.randomUniform({ minval: 0, maxval: 2 * Math.PI }),
        trainable: false,
        dtype,
      });
      const usual = distribution === "gaussian" ? Math.sqrt(inputs / 2) : 1;
      const width = layer.addWeight("kernel_scale", [1], {
        initializer: initializers.constant({ value: scale ?? usual }),
        constraint: "non_neg",
        dtype,
      });
      return ([x]) => op("Cos", [project(cast(x, dtype), div(kernel, width), phases)]);
    },
  },
);
