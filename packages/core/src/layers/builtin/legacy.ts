/** Layers that Keras 3 has dropped. They are loaded, but not exported. */
import { unsupported } from "../../errors.ts";
import { op } from "../../execute-op.ts";
import { sizeOf } from "../../shape.ts";
import {
  activationOf,
  activationOption,
  addBias,
  addConfigured,
  biasOptions,
  builtin,
  exactRank,
  kernelOptions,
} from "../define.ts";
import { add, expandDims, moveAxis } from "../math.ts";
import { count } from "../options.ts";
import { reshape, sizesOf } from "../sizes.ts";
import { windowOptions } from "./convolution.ts";

/** A convolution with a kernel of its own at each place. */
const locallyConnected = (rank: number) =>
  builtin(
    `LocallyConnected${rank}D`,
    {
      filters: count(),
      ...windowOptions(rank),
      activation: activationOption("linear"),
      ...kernelOptions,
      ...biasOptions,
      implementation: 1,
    },
    {
      ranks: exactRank(rank + 2),
      build(layer, [shape]) {
        const { filters, kernelSize, strides, dataFormat, implementation } = layer.config;
        if (implementation !== 1 || dataFormat !== "channels_last")
          unsupported("is supported only with implementation 1 and channels last.");
        const places = kernelSize.map(
          (size, axis) => Math.floor((shape[axis + 1] - size) / strides[axis]) + 1,
        );
        const patchSize = sizeOf(kernelSize) * shape[rank + 1];
        const kernel = addConfigured(layer, "kernel", [sizeOf(places), patchSize, filters]);
        const bias = addBias(layer, [...places, filters]);
        const activate = activationOf(layer);
        const forImages = (sizes: number[]): number[] => [1, ...[1, ...sizes].slice(-2), 1];
        return ([x]) => {
          const [batch] = sizesOf(x);
          const patches = op("ExtractImagePatches", [rank === 1 ? expandDims(x, 1) : x], {
            ksizes: forImages(kernelSize),
            strides: forImages(strides),
            rates: [1, 1, 1, 1],
            padding: "VALID",
          });
          const byPlace = moveAxis(reshape(patches, [batch, sizeOf(places), patchSize]), 1, 0);
          const y = reshape(moveAxis(op("BatchMatMulV2", [byPlace, kernel]), 0, 1), [
            batch,
            ...places,
            filters,
          ]);
          return activate(bias ? add(y, bias) : y);
        };
      },
    },
  );

export const locallyConnected1d = locallyConnected(1);
export const locallyConnected2d = locallyConnected(2);
