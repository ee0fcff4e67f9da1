/** A small GPT over bytes. One function serves for training and, with a cache, for generation. */
import * as tfn from "tfn";

const [BLOCKS, HEADS, DEPTH, BYTES] = [2, 4, 24, 256];
const WIDTH = HEADS * DEPTH;
const HIDDEN = -1e9;
/** How fast each head's attention fades with distance. Nothing else tells the model of positions. */
const FADING = Array.from({ length: HEADS }, (_, head) => [[4 ** -head]]);

export interface Gpt extends Disposable {
  readonly embedding: tfn.Variable;
  readonly blocks: readonly Record<"attend" | "merge" | "up" | "down", tfn.Variable>[];
  readonly head: tfn.Variable;
}

export function createGpt(): Gpt {
  const matrix = (rows: number, columns: number, scale = 0.5 / Math.sqrt(rows)): tfn.Variable => {
    using values = tfn.randomNormal([rows, columns], 0, scale);
    return tfn.variable(values);
  };
  const weights = {
    embedding: matrix(BYTES, WIDTH, 0.5),
    blocks: Array.from({ length: BLOCKS }, () => ({
      attend: matrix(WIDTH, 3 * WIDTH),
      merge: matrix(WIDTH, WIDTH),
      up: matrix(WIDTH, 4 * WIDTH),
      down: matrix(4 * WIDTH, WIDTH),
    })),
    head: matrix(WIDTH, BYTES),
  };
  return { ...weights, [Symbol.dispose]: () => tfn.dispose(weights) };
}

/** What is added to the scores of `fresh` places that follow `old` ones. */
function biasOf(old: number, fresh: number): tfn.Tensor {
  // Both sizes are free. JavaScript's own + would tie the trace to one pair of them.
  const all = tfn.sizes.add(old, fresh);
  const distances = tfn.sub(tfn.expandDims(tfn.range(old, all, 1), 1), tfn.range(0, all, 1));
  return tfn.where(tfn.less(distances, 0), HIDDEN, tfn.neg(tfn.mul(distances, FADING)));
}

/**
 * Scores the byte that follows each of `ids`. `past` holds the keys and values of earlier bytes, and
 * `present` has those of `ids` too.
 */
export function forward(
  gpt: Gpt,
  ids: tfn.Tensor,
  past?: tfn.Tensor,
): { logits: tfn.Tensor; present: tfn.Tensor } {
  const [batch, length] = ids.shape;
  const bias = biasOf(past?.shape[3] ?? 0, length);
  const [cached, present] = [past && tfn.unstack(past), [] as tfn.Tensor[]];
  const remember = (fresh: tfn.Tensor): tfn.Tensor => {
    const all = cached ? tfn.concat([cached[present.length], fresh], 2) : fresh;
    present.push(all);
    return all;
  };

  let x = tfn.gather(gpt.embedding, ids);
  for (const { attend, merge, up, down } of gpt.blocks) {
    const heads = tfn.reshape(tfn.matMul(tfn.layerNorm(x), attend), [batch, -1, 3 * HEADS, DEPTH]);
    const [queries, keys, values] = tfn.split(tfn.transpose(heads, [0, 2, 1, 3]), 3, 1);
    const scores = tfn.mul(tfn.matMul(queries, remember(keys), false, true), DEPTH ** -0.5);
    const mixed = tfn.matMul(tfn.softmax(tfn.add(scores, bias)), remember(values));
    const joined = tfn.reshape(tfn.transpose(mixed, [0, 2, 1, 3]), [batch, -1, WIDTH]);
    x = tfn.add(x, tfn.matMul(joined, merge));
    x = tfn.add(x, tfn.matMul(tfn.gelu(tfn.matMul(tfn.layerNorm(x), up)), down));
  }
  return { logits: tfn.matMul(tfn.layerNorm(x), gpt.head), present: tfn.stack(present) };
}

/** One step of generation, in the form that `saveModel` takes. A size of null stays free. */
export const decoderOf = (gpt: Gpt): tfn.SavedFunction => ({
  inputs: {
    ids: { shape: [1, null], dtype: "int32" },
    past: { shape: [2 * BLOCKS, 1, HEADS, null, DEPTH] },
  },
  call({ ids, past }) {
    const { logits, present } = forward(gpt, ids, past);
    return { logits: tfn.slice(logits, ":, -1"), present };
  },
});
