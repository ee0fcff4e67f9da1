/** Keras 2's convolutions with a kernel of their own at each place. */
import { add, expandDims, gather, reshape, type Shape, type Tensor } from "@tfn/core";
import { formatShape, invalid, op, sizeOf } from "@tfn/core/internal";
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
import type { Layer } from "../layer.ts";
import { moveAxis, range, withChannelsLast } from "../math.ts";
import { type ConfigOf, count, dataFormat, oneOf, perAxis, refuseOption } from "../options.ts";
import { padSpatial } from "./convolve.ts";

const optionsOf = (rank: number) => ({
  filters: count(),
  kernelSize: perAxis(rank),
  strides: perAxis(rank, 1),
  padding: oneOf("valid", "same"),
  dataFormat,
  activation: activationOption("linear"),
  ...kernelOptions,
  ...biasOptions,
  /** How the kernel is stored: 1 by window, 2 as a full matrix, 3 as that matrix's used entries. */
  implementation: count(1),
});
type Config = ConfigOf<ReturnType<typeof optionsOf>>;

interface Geometry extends Config {
  /** The input's and the output's spatial sizes. */
  readonly extent: Shape;
  readonly places: Shape;
  readonly channels: number;
  /** How far the first window starts before the input, on each axis. */
  readonly margins: readonly number[];
}

function geometryOf(config: Config, shape: Shape): Geometry {
  const { kernelSize, strides, padding } = config;
  const isFirst = config.dataFormat === "channels_first";
  const extent = isFirst ? shape.slice(2) : shape.slice(1, -1);
  const places = extent.map((size, axis) =>
    Math.ceil((padding === "same" ? size : size - kernelSize[axis] + 1) / strides[axis]),
  );
  if (extent.includes(-1) || places.some((size) => size < 1))
    invalid(`needs fixed sizes that its kernel fits, but got ${formatShape(shape)}.`);
  const margins = kernelSize.map((size) => (padding === "same" ? size >> 1 : 0));
  return { ...config, extent, places, margins, channels: shape.at(isFirst ? 1 : -1) as number };
}

/** Every position in a box, in row-major order. */
const positionsIn = (sizes: Shape): number[][] =>
  sizes.reduce<number[][]>(
    (heads, size) => heads.flatMap((head) => range(0, size).map((at) => [...head, at])),
    [[]],
  );

/** Marks the part of a window that lies outside the input. */
const OUTSIDE = -1;

/** For each place, window position, channel and filter: its flat input's index and its flat output's. */
function connections(geometry: Geometry): { inputs: Int32Array; outputs: Int32Array } {
  const { extent, places, channels, filters, kernelSize, strides, margins } = geometry;
  const flat = (position: number, positions: number, channel: number, count: number): number =>
    geometry.dataFormat === "channels_first"
      ? channel * positions + position
      : position * count + channel;
  const [pixels, placeCount, window] = [sizeOf(extent), sizeOf(places), positionsIn(kernelSize)];
  const inputs = new Int32Array(placeCount * window.length * channels * filters);
  const outputs = new Int32Array(inputs.length);
  let next = 0;
  positionsIn(places).forEach((place, placeIndex) => {
    for (const offset of window) {
      const at = place.map((index, axis) => index * strides[axis] + offset[axis] - margins[axis]);
      const isInside = at.every((index, axis) => index >= 0 && index < extent[axis]);
      const pixel = at.reduce((total, index, axis) => total * extent[axis] + index, 0);
      for (let channel = 0; channel < channels; channel++) {
        for (let filter = 0; filter < filters; filter++, next++) {
          inputs[next] = isInside ? flat(pixel, pixels, channel, channels) : OUTSIDE;
          outputs[next] = flat(placeIndex, placeCount, filter, filters);
        }
      }
    }
  });
  return { inputs, outputs };
}

/** Gives the stored kernel as [places, window × channels, filters]. */
function addKernel(layer: Layer, geometry: Geometry): () => Tensor {
  const { extent, places, channels, filters, kernelSize, implementation } = geometry;
  const isFirst = geometry.dataFormat === "channels_first";
  const byWindow = [sizeOf(places), sizeOf(kernelSize) * channels, filters];
  if (implementation === 1) {
    const kernel = addConfigured(layer, "kernel", byWindow);
    if (!isFirst) return () => kernel;
    const byChannel = [sizeOf(places), channels, sizeOf(kernelSize), filters];
    return () => reshape(moveAxis(reshape(kernel, byChannel), 1, 2), byWindow);
  }
  // Outside the input any entry will do, since it meets the padding's zero.
  const picking = (kernel: Tensor, entries: Int32Array) => (): Tensor =>
    reshape(gather(reshape(kernel, [-1]), entries), byWindow);
  if (implementation === 2) {
    const full = isFirst
      ? [channels, ...extent, filters, ...places]
      : [...extent, channels, ...places, filters];
    const kernel = addConfigured(layer, "kernel", full);
    const { inputs, outputs } = connections(geometry);
    const columns = sizeOf(places) * filters;
    return picking(
      kernel,
      inputs.map((input, at) => (input === OUTSIDE ? 0 : input * columns + outputs[at])),
    );
  }
  if (implementation !== 3) refuseOption("implementation", "1, 2 or 3", implementation);
  const { inputs, outputs } = connections(geometry);
  const stored = inputs
    .map((_, at) => at)
    .filter((at) => inputs[at] !== OUTSIDE)
    .sort((a, b) => outputs[a] - outputs[b] || inputs[a] - inputs[b]);
  const entries = new Int32Array(inputs.length);
  for (const [entry, at] of stored.entries()) entries[at] = entry;
  return picking(addConfigured(layer, "kernel", [stored.length]), entries);
}

/** `x` has its channels last, and so has the result. */
function connect(x: Tensor, kernel: Tensor, geometry: Geometry): Tensor {
  const { kernelSize, strides, padding, margins, places, filters } = geometry;
  const [batch] = x.shape;
  const pairs = margins.map((margin, axis) => [margin, kernelSize[axis] - 1 - margin]);
  const padded = padding === "same" ? padSpatial(x, pairs) : x;
  const forImages = (sizes: number[]): number[] => [1, ...[1, ...sizes].slice(-2), 1];
  const patches = op("ExtractImagePatches", [x.rank === 3 ? expandDims(padded, 1) : padded], {
    ksizes: forImages(kernelSize),
    strides: forImages(strides),
    rates: [1, 1, 1, 1],
    padding: "VALID",
  });
  const byPlace = moveAxis(reshape(patches, [batch, ...kernel.shape.slice(0, 2)]), 1, 0);
  const products = op("BatchMatMulV2", [byPlace, kernel]);
  return reshape(moveAxis(products, 0, 1), [batch, ...places, filters]);
}

const locallyConnected = (rank: number) =>
  builtin(`LocallyConnected${rank}D`, optionsOf(rank), {
    ranks: exactRank(rank + 2),
    file: { write: () => "it has no locally connected layers" },
    build(layer, [shape]) {
      const geometry = geometryOf(layer.config, shape);
      const { places, filters, dataFormat: format } = geometry;
      const kernel = addKernel(layer, geometry);
      const bias = addBias(layer, [...places, filters]);
      // Keras reshapes the bias for channels first. It does not transpose it.
      const biasShape = format === "channels_first" ? [filters, ...places] : [...places, filters];
      const activate = activationOf(layer);
      return ([x]) => {
        const y = withChannelsLast(format, x, (last) => connect(last, kernel(), geometry));
        return activate(bias ? add(y, reshape(bias, biasShape)) : y);
      };
    },
  });

export const locallyConnected1d = locallyConnected(1);
export const locallyConnected2d = locallyConnected(2);
