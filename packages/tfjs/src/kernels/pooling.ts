import type * as tf from "@tensorflow/tfjs";
import type { Tensor } from "@tfn/core";
import type { Attrs } from "@tfn/core/internal";
import {
  cast,
  filled,
  float,
  int32,
  ints,
  type Kernels,
  pairs,
  run,
  runAll,
  scalar,
} from "./kernel.ts";
import { namedPadding, paddingsOf, perAxis, type WindowAttrs } from "./window.ts";

type PoolAttrs = WindowAttrs & { readonly filterSize: number | number[] };

/** A pool over `x`. Padding that TensorFlow's pools have no name for is added beforehand. */
class Pool {
  readonly attrs: Attrs;
  private readonly x: Tensor;
  private readonly paddings: number[][] | undefined;

  constructor(x: Tensor, given: PoolAttrs) {
    const ksize = perAxis(given.filterSize, x.rank);
    const padding = namedPadding(given);
    this.x = x;
    this.attrs = { ksize, strides: perAxis(given.strides, x.rank), padding: padding ?? "VALID" };
    const paddings = padding ? undefined : paddingsOf(x.shape, ksize.slice(1, -1), given);
    this.paddings = paddings?.flat().some(Boolean) ? paddings : undefined;
  }

  padded(value: number, x: Tensor = float(this.x)): Tensor {
    return this.paddings ? run("PadV2", [x, pairs(this.paddings), scalar(value, x.dtype)]) : x;
  }

  cropped(gradient: Tensor): Tensor {
    if (!this.paddings) return gradient;
    const begin = this.paddings.map(([before]) => before);
    return run("Slice", [gradient, ints(begin), ints(this.x.shape)]);
  }

  /** Takes the padding back out of averages. */
  rescaled(op: string, averages: Tensor): Tensor {
    if (!this.paddings) return averages;
    const ones = filled([1, ...this.x.shape.slice(1, -1), 1], 1);
    return run("DivNoNan", [averages, run(op, [this.padded(0, ones)], this.attrs)]);
  }
}

const pools = (max: string, average: string): Kernels => ({
  [max]({ x }, attrs: PoolAttrs) {
    const pool = new Pool(x, attrs);
    return cast(run(max, [pool.padded(-Infinity)], pool.attrs), x.dtype);
  },
  [`${max}Grad`]({ dy, input, output }, attrs: PoolAttrs) {
    const pool = new Pool(input, attrs);
    const inputs = [pool.padded(-Infinity), float(output), dy];
    return pool.cropped(run(`${max}Grad`, inputs, pool.attrs));
  },
  [average]({ x }, attrs: PoolAttrs) {
    const pool = new Pool(x, attrs);
    return cast(pool.rescaled(average, run(average, [pool.padded(0)], pool.attrs)), x.dtype);
  },
  [`${average}Grad`]({ dy, input }, attrs: PoolAttrs) {
    const pool = new Pool(input, attrs);
    const inputs = [ints(pool.padded(0).shape), pool.rescaled(average, dy)];
    return pool.cropped(run(`${average}Grad`, inputs, pool.attrs));
  },
});

const responseAttrs = ({ depthRadius, bias, alpha, beta }: tf.LRNAttrs): Attrs => ({
  depth_radius: depthRadius,
  bias,
  alpha,
  beta,
});

export const POOLING: Kernels = {
  ...pools("MaxPool", "AvgPool"),
  ...pools("MaxPool3D", "AvgPool3D"),
  MaxPoolWithArgmax({ x }, attrs: tf.MaxPoolWithArgmaxAttrs) {
    const pool = new Pool(x, attrs);
    const padded = pool.padded(-Infinity);
    const find = (include_batch_in_index: boolean): Tensor[] =>
      runAll("MaxPoolWithArgmax", [padded], { ...pool.attrs, include_batch_in_index });
    const isPadded = padded.size !== x.size;
    const [values, found] = find(isPadded || attrs.includeBatchInIndex);
    if (!isPadded) return [cast(values, x.dtype), int32(found)];
    // Positions in the padded input lead back to those in the input.
    const count = attrs.includeBatchInIndex ? x.size : x.size / x.shape[0];
    const all = run("FloorMod", [run("Range", [ints(0), ints(x.size), ints(1)]), ints(count)]);
    const positions = pool.padded(0, run("Reshape", [all, ints(x.shape)]));
    const flat = run("Reshape", [positions, ints([-1])]);
    return [cast(values, x.dtype), run("GatherV2", [flat, found, ints(0)])];
  },
  LRN: ({ x }, attrs: tf.LRNAttrs) => run("LRN", [float(x)], responseAttrs(attrs)),
  LRNGrad: ({ x, y, dy }, attrs: tf.LRNAttrs) => run("LRNGrad", [dy, x, y], responseAttrs(attrs)),
};
