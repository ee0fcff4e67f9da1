/** The benchmark's networks, written once on the names that tfn and TF.js share. Their weights are seeded. */
import type * as tfjs from "@tensorflow/tfjs-core";

export type Tensor = tfjs.Tensor;
export type Activation = "linear" | "relu" | "relu6";
export type Network = (...inputs: Tensor[]) => Tensor[];

/** `filter` and `dense` are each library's fastest way to add a bias and an activation. */
export interface Library {
  readonly tf: typeof tfjs;
  filter(kind: Filtering, x: Tensor, layer: Layer, stride: number, activation: Activation): Tensor;
  dense(x: Tensor, layer: Layer): Tensor;
}

export type Filtering = "conv2d" | "depthwiseConv2d";
export interface Layer {
  readonly weights: Tensor;
  readonly bias: Tensor;
}

type Step = (x: Tensor) => Tensor;

/** In [-1, 1). */
export function noise(size: number, seed: number): Float32Array {
  const values = new Float32Array(size);
  for (let at = 0, state = Math.imul(seed, 0x9e3779b1); at < size; at++) {
    state = Math.imul(state, 1664525) + 1013904223;
    values[at] = (state >> 8) / 2 ** 23;
  }
  return values;
}

const inTurn =
  (...steps: Step[]): Step =>
  (x) =>
    steps.reduce((value, step) => step(value), x);

const repeat = <Item>(count: number, make: (index: number) => Item): Item[] =>
  Array.from({ length: count }, (_, index) => make(index));

export const TEXT = { blocks: 4, width: 256, heads: 4, depth: 64 } as const;

export function networksOf(library: Library): Record<string, () => Network> {
  const { tf } = library;
  let seed = 0;

  function weightsOf(shape: number[], deviation: number): Tensor {
    const size = shape.reduce((product, side) => product * side);
    const values = noise(size, ++seed).map((value) => value * Math.sqrt(3) * deviation);
    return tf.tensor(values, shape);
  }

  const layerOf = (shape: number[], inputs: number, outputs: number): Layer => ({
    weights: weightsOf(shape, inputs ** -0.5),
    bias: weightsOf([outputs], 0.1),
  });

  /** Batch norm is folded in, as converters leave it. */
  function conv(side: number, from: number, to: number, stride: number, last: Activation): Step {
    const layer = layerOf([side, side, from, to], side * side * from, to);
    return (x) => library.filter("conv2d", x, layer, stride, last);
  }

  function depthwise(channels: number, stride: number): Step {
    const layer = layerOf([3, 3, channels, 1], 9, channels);
    return (x) => library.filter("depthwiseConv2d", x, layer, stride, "relu6");
  }

  function dense(from: number, to: number): Step {
    const layer = layerOf([from, to], from, to);
    return (x) => library.dense(x, layer);
  }

  const classifier = (channels: number): Step =>
    inTurn((x) => tf.mean(x, [1, 2]), dense(channels, 1000));

  function mobileNetV2(): Network {
    const expansions = [1, 6, 6, 6, 6, 6, 6];
    const widths = [16, 24, 32, 64, 96, 160, 320];
    const strides = [1, 2, 2, 2, 1, 2, 1];
    let channels = 32;
    const blocks = [1, 2, 3, 4, 3, 3, 1].flatMap((count, stage) =>
      repeat(count, (index): Step => {
        const [from, inner] = [channels, channels * expansions[stage]];
        channels = widths[stage];
        const body = inTurn(
          ...(inner > from ? [conv(1, from, inner, 1, "relu6")] : []),
          depthwise(inner, index === 0 ? strides[stage] : 1),
          conv(1, inner, channels, 1, "linear"),
        );
        return index === 0 ? body : (x) => tf.add(body(x), x);
      }),
    );
    const ends = [conv(1, 320, 1280, 1, "relu6"), classifier(1280)];
    const whole = inTurn(conv(3, 3, 32, 2, "relu6"), ...blocks, ...ends);
    return (x) => [whole(x)];
  }

  function resNet50(): Network {
    let channels = 64;
    const blocks = [3, 4, 6, 3].flatMap((count, stage) =>
      repeat(count, (index): Step => {
        const [from, inner, stride] = [channels, 64 << stage, index === 0 && stage > 0 ? 2 : 1];
        channels = 4 * inner;
        const shortcut = index === 0 ? conv(1, from, channels, stride, "linear") : inTurn();
        const body = inTurn(
          conv(1, from, inner, stride, "relu"),
          conv(3, inner, inner, 1, "relu"),
          conv(1, inner, channels, 1, "linear"),
        );
        return (x) => tf.relu(tf.add(body(x), shortcut(x)));
      }),
    );
    const pool: Step = (x) => tf.maxPool(x as tfjs.Tensor4D, 3, 2, "same");
    const whole = inTurn(conv(7, 3, 64, 2, "relu"), pool, ...blocks, classifier(2048));
    return (x) => [whole(x)];
  }

  const { blocks, width, heads, depth } = TEXT;

  function norm(): Step {
    const [gamma, beta] = [weightsOf([width], 1), weightsOf([width], 0.1)];
    return (x) => {
      const centred = tf.sub(x, tf.mean(x, -1, true));
      const variance = tf.mean(tf.square(centred), -1, true);
      return tf.add(tf.mul(tf.mul(centred, tf.rsqrt(tf.add(variance, 1e-5))), gamma), beta);
    };
  }

  const gelu: Step = (x) => tf.mul(tf.mul(x, 0.5), tf.add(tf.erf(tf.div(x, Math.SQRT2)), 1));
  const feedForward = (): Step => inTurn(dense(width, 4 * width), gelu, dense(4 * width, width));
  const byHead = (): Step =>
    inTurn(dense(width, width), (x) => tf.transpose(tf.reshape(x, [-1, heads, depth]), [1, 0, 2]));

  function attend(queries: Tensor, keys: Tensor, values: Tensor): Tensor {
    const shares = tf.softmax(tf.mul(tf.matMul(queries, keys, false, true), depth ** -0.5));
    return tf.reshape(tf.transpose(tf.matMul(shares, values), [1, 0, 2]), [-1, width]);
  }

  const textBlock = () => ({
    projections: repeat(3, byHead),
    out: dense(width, width),
    forward: feedForward(),
    norms: repeat(2, norm),
  });

  function bertMini(): Network {
    const [words, places] = [weightsOf([30522, width], 1), weightsOf([128, width], 1)];
    const [first, stack] = [norm(), repeat(blocks, textBlock)];
    return (ids) => {
      let x = first(tf.add(tf.gather(words, ids), places));
      for (const { projections, out, forward, norms } of stack) {
        const [queries, keys, values] = projections.map((project) => project(x));
        x = norms[0](tf.add(x, out(attend(queries, keys, values))));
        x = norms[1](tf.add(x, forward(x)));
      }
      return [x];
    };
  }

  /** One token: `(id, place, ...past)` gives `[logits, ...present]`. */
  function decoder(): Network {
    const [words, places] = [weightsOf([8000, width], 1), weightsOf([512, width], 1)];
    const [stack, head] = [repeat(blocks, textBlock), inTurn(norm(), dense(width, 8000))];
    return (id, place, ...past) => {
      let x = tf.add(tf.gather(words, id), tf.gather(places, place));
      const present = stack.flatMap(({ projections, out, forward, norms }, block) => {
        const normal = norms[0](x);
        const [queries, ...fresh] = projections.map((project) => project(normal));
        const [keys, values] = fresh.map((own, at) => tf.concat([past[2 * block + at], own], 1));
        x = tf.add(x, out(attend(queries, keys, values)));
        x = tf.add(x, forward(norms[1](x)));
        return [keys, values];
      });
      return [head(x), ...present];
    };
  }

  /** Every library gets the same weights, whatever it has built before. */
  const seeded = (build: () => Network) => (): Network => {
    seed = 0;
    return build();
  };
  return {
    mobilenetv2: seeded(mobileNetV2),
    resnet50: seeded(resNet50),
    bert_mini: seeded(bertMini),
    decoder: seeded(decoder),
  };
}
