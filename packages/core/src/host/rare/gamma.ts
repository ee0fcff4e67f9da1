/** Draws from gamma distributions, by Marsaglia and Tsang's method, with TensorFlow's streams. */
import { tensor } from "../../dispatch/create.ts";
import { executeOp } from "../../dispatch/execute-op.ts";
import { type Implementations, implement } from "../../dispatch/implementation.ts";
import { checkRank } from "../../rules/rule.ts";
import { invalid } from "../../support/errors.ts";
import { zeroedArray } from "../../tensor/host-tensor.ts";
import { checkShape, type Shape, sizeOf } from "../../tensor/shape.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { misshapen, numbersIn } from "../elements.ts";
import { BLOCKS_PER_ELEMENT, reserve, type Seeded } from "../random.ts";

const WORD = 2 ** 32;

function highWord(a: number, b: number): number {
  const low = Math.floor((a * (b & 0xffff)) / 0x10000);
  return Math.floor((a * (b >>> 16) + low) / 0x10000);
}

/** Gives the two doubles in [0, 1) of Philox's block at an offset from the counter. */
function philox(key: Tensor, counter: Tensor): (offset: number) => [number, number] {
  if (key.size !== 1 || counter.size < 2) invalid("needs a key of 1 word and a counter of 2.");
  const [keys, start] = [key, counter].map(
    (words) => new Uint32Array(words.host<BigUint64Array>().slice().buffer),
  );
  const unit = (high: number, low: number): number => ((high & 0xfffff) * WORD + low) / 2 ** 52;
  return (offset) => {
    const first = start[0] + offset;
    const second = start[1] + Math.floor(first / WORD);
    const third = start[2] + Math.floor(second / WORD);
    let [a, b, c] = [first >>> 0, second >>> 0, third >>> 0];
    let d = (start[3] + Math.floor(third / WORD)) >>> 0;
    for (let round = 0; round < 10; round++) {
      const nextA = highWord(c, 0xcd9e8d57) ^ b ^ (keys[0] + round * 0x9e3779b9);
      const nextC = highWord(a, 0xd2511f53) ^ d ^ (keys[1] + round * 0xbb67ae85);
      b = Math.imul(c, 0xcd9e8d57) >>> 0;
      d = Math.imul(a, 0xd2511f53) >>> 0;
      a = nextA >>> 0;
      c = nextC >>> 0;
    }
    return [unit(a, b), unit(c, d)];
  };
}

function drawGamma(alpha: number, nextPair: () => [number, number]): number {
  if (!(alpha > 0)) return Number.NaN;
  if (alpha === 1) return -Math.log1p(-nextPair()[1]);
  const [normals, units]: number[][] = [[], []];
  const unit = (): number => {
    if (units.length === 0) units.push(...nextPair());
    return units.pop() as number;
  };
  const normal = (): number => {
    if (normals.length === 0) {
      const [u, turn] = nextPair();
      const radius = Math.sqrt(-2 * Math.log(Math.max(u, 1e-7)));
      normals.push(radius * Math.sin(2 * Math.PI * turn), radius * Math.cos(2 * Math.PI * turn));
    }
    return normals.pop() as number;
  };
  // A small alpha is raised by 1, and the result brought down again.
  const d = alpha + (alpha < 1 ? 2 / 3 : -1 / 3);
  for (;;) {
    const x = normal();
    const v = (1 + x / 3 / Math.sqrt(d)) ** 3;
    if (v <= 0) continue;
    const u = unit();
    if (u < 1 - 0.0331 * x ** 4 || Math.log(u) < (x * x) / 2 + d * (1 - v + Math.log(v)))
      return d * v * (alpha < 1 ? unit() ** (1 / alpha) : 1);
  }
}

/** `shape` ends in that of `alphas`. Each result has blocks of its own, alpha by alpha. */
function gammas(shape: Shape, alphas: Tensor, key: Tensor, counter: Tensor): Tensor[] {
  if (`${shape.slice(Math.max(shape.length - alphas.rank, 0))}` !== `${alphas.shape}`)
    misshapen("alpha", alphas.shape, shape);
  const blockAt = philox(key, counter);
  const results = zeroedArray("float64", shape) as Float64Array;
  const samples = results.length / alphas.size;
  numbersIn(alphas).forEach((alpha, column) => {
    for (let sample = 0; sample < samples; sample++) {
      let block = (column * samples + sample) * BLOCKS_PER_ELEMENT;
      results[sample * alphas.size + column] = drawGamma(alpha, () => blockAt(block++));
    }
  });
  return [tensor(results, shape, alphas.dtype)];
}

function shapeIn(sizes: Tensor): Shape {
  checkRank("shape", sizes, 1);
  return checkShape(numbersIn(sizes));
}

export const gammaKernels: Implementations = {
  RandomGamma: implement(([sizes, alphas], call: Seeded) => {
    const shape = checkShape([...shapeIn(sizes), ...alphas.shape]);
    const [key, counter] = reserve(call, sizeOf(shape) * BLOCKS_PER_ELEMENT);
    return gammas(shape, alphas, key, counter);
  }),
  StatelessRandomGammaV2: implement(([sizes, seed, alphas]) => {
    const [key, counter] = executeOp("StatelessRandomGetKeyCounter", [seed]);
    return gammas(shapeIn(sizes), alphas, key, counter);
  }),
  StatelessRandomGammaV3: implement(([sizes, key, counter, algorithm, alphas]) => {
    if (![1, 3].includes(numbersIn(algorithm)[0])) invalid("only the Philox algorithm is here.");
    return gammas(shapeIn(sizes), alphas, key, counter);
  }),
};
