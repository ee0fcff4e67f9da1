import * as tfn from "tfn";
import { createGpt, forward, type Gpt } from "./gpt.ts";

const [BATCH, SHORTEST, LONGEST] = [16, 16, 96];
const LEARNING_RATE = 0.005;

/** Random passages of one length, and the same passages one byte further on. */
function batchOf(text: Uint8Array, length: number): tfn.Tensor[] {
  using starts = tfn.randomUniformInt([BATCH], 0, text.length - length);
  const places = starts.dataSync() as Int32Array;
  return [0, 1].map((shift) => {
    const ids = new Int32Array(BATCH * length);
    for (const [row, start] of places.entries())
      ids.set(text.subarray(start + shift, start + shift + length), row * length);
    return tfn.tensor(ids, [BATCH, length]);
  });
}

/** Gives a trained model, which belongs to the caller. */
export async function train(
  text: Uint8Array,
  steps: number,
  onStep?: (step: number, loss: number) => void,
): Promise<Gpt> {
  if (text.length <= LONGEST) throw new Error(`The text must have more than ${LONGEST} bytes.`);
  const gpt = createGpt();
  using adam = tfn.train.adam({ learningRate: LEARNING_RATE });
  const lossOf = (ids: tfn.Tensor, next: tfn.Tensor): tfn.Tensor =>
    tfn.losses.sparseCategoricalCrossentropy(next, forward(gpt, ids).logits, { fromLogits: true });
  // The length is free, so one trace serves as the passages grow.
  using learn = tfn.jit(
    (ids: tfn.Tensor, next: tfn.Tensor) => adam.minimize(() => lossOf(ids, next)),
    { freeAxes: [1] },
  );
  for (let step = 1; step <= steps; step++) {
    const [ids, next] = batchOf(text, Math.round(SHORTEST + ((LONGEST - SHORTEST) * step) / steps));
    using loss = await learn.run([ids, next]);
    tfn.dispose([ids, next]);
    onStep?.(step, loss.arraySync() as number);
  }
  return gpt;
}
