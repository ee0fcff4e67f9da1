/** Layers that keras.applications defines for its own models. They are loaded, but not exported. */
import { add, dropout, mul } from "@tfn/core";
import { layerFactory } from "../define.ts";
import { initializers } from "../initializers.ts";
import { repeated } from "../math.ts";
import { count, required } from "../options.ts";

const module = "keras.src.applications.convnext";

export const layerScale = layerFactory(
  { initValues: required<number>(), projectionDim: count() },
  {
    module,
    className: "LayerScale",
    build(layer) {
      const initializer = initializers.constant({ value: layer.config.initValues });
      const gamma = layer.addWeight("gamma", [layer.config.projectionDim], { initializer });
      return ([x]) => mul(x, gamma);
    },
  },
);

export const stochasticDepth = layerFactory(
  { dropPathRate: required<number>() },
  {
    module,
    className: "StochasticDepth",
    build:
      ({ config }) =>
      ([x], { training }) =>
        training ? dropout(x, config.dropPathRate, [null, ...repeated(x.rank - 1, 1)]) : x,
  },
);

export const customScaleLayer = layerFactory(
  { scale: required<number>() },
  {
    module: "keras.src.applications.inception_resnet_v2",
    className: "CustomScaleLayer",
    inputs: "list",
    build:
      ({ config }) =>
      ([x, residual]) =>
        add(x, mul(residual, config.scale)),
  },
);
