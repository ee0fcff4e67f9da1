/** What is timed. A step ends when its result is on the host. */
import type { Contender } from "./libraries.ts";
import { networksOf, noise, TEXT, type Tensor } from "./networks.ts";

export type Step = () => Promise<ArrayLike<number>>;

const TOKENS = 64;

const idsOf = (count: number, words: number): Int32Array =>
  Int32Array.from(noise(count, 1), (value) => ((value + 1) / 2) * words);

const take = (tensor: Tensor): Promise<ArrayLike<number>> =>
  tensor.data().finally(() => tensor.dispose());

function modelOf(name: string, values: Float32Array | Int32Array, shape: number[]) {
  return (library: Contender): Step => {
    const run = library.compile(networksOf(library)[name](), 1);
    return async () => {
      const x = library.tf.tensor(values, shape);
      const [y] = await run(x);
      x.dispose();
      return take(y);
    };
  };
}

/** Each token's logits are read, as a sampler would. */
function decoder(library: Contender): Step {
  const { tf } = library;
  const run = library.compile(networksOf(library).decoder(), 2);
  const text = idsOf(TOKENS, 8000);
  return async () => {
    let past: Tensor[] = Array.from({ length: 2 * TEXT.blocks }, () =>
      tf.zeros([TEXT.heads, 1, TEXT.depth]),
    );
    let last: ArrayLike<number> = [];
    for (const [place, id] of text.entries()) {
      const inputs = [id, place].map((each) => tf.tensor(Int32Array.of(each)));
      const [logits, ...present] = await run(...inputs, ...past);
      tf.dispose([...inputs, ...past]);
      [last, past] = [await take(logits), present];
    }
    tf.dispose(past);
    return last;
  };
}

/** The inputs stay on the GPU, and one row is read, so that the time is the product's. */
const productOf =
  (side: number) =>
  ({ tf }: Contender): Step => {
    const [a, b] = [1, 2].map((seed) => tf.tensor(noise(side * side, seed), [side, side]));
    return () => take(tf.tidy(() => tf.slice(tf.matMul(a, b), [side - 1, 0], [1, side])));
  };

const IMAGE = [noise(224 * 224 * 3, 1), [1, 224, 224, 3]] as [Float32Array, number[]];

export const WORKS: Readonly<Record<string, (library: Contender) => Step>> = {
  mobilenetv2: modelOf("mobilenetv2", ...IMAGE),
  resnet50: modelOf("resnet50", ...IMAGE),
  bert_mini: modelOf("bert_mini", idsOf(128, 30522), [128]),
  decoder,
  matmul1024: productOf(1024),
  matmul4096: productOf(4096),
};
