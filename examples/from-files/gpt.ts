/** A small GPT that learns the bytes of a text's lines, which are of mixed length. */
import * as tfn from "tfn";

const { layers } = tfn;
const [LONGEST, WIDTH, HEADS, BLOCKS] = [128, 128, 4, 2];

export async function gpt(file: string) {
  const lines = tfn.data.textLines(file).map((line) => {
    const bytes = Int32Array.from(new TextEncoder().encode(`\n${line}\n`).slice(0, LONGEST + 1));
    return { x: bytes.subarray(0, -1), y: bytes.subarray(1) };
  });
  const [training, validation] = lines.split(0.8);

  const tokens = tfn.input({ shape: [null], dtype: "int32" });
  const places = tfn.cumsum(tfn.onesLike(tokens), 1, true);
  let x = tfn.add(
    layers.embedding({ inputDim: 256, outputDim: WIDTH }).apply(tokens),
    layers.embedding({ inputDim: LONGEST, outputDim: WIDTH }).apply(places),
  );
  for (let block = 0; block < BLOCKS; block++) {
    const normal = layers.layerNormalization().apply(x);
    const attention = layers.multiHeadAttention({ numHeads: HEADS, keyDim: WIDTH / HEADS });
    x = tfn.add(x, attention.apply([normal, normal], { useCausalMask: true }));
    const wide = layers
      .dense({ units: 4 * WIDTH, activation: "gelu" })
      .apply(layers.layerNormalization().apply(x));
    x = tfn.add(x, layers.dense({ units: WIDTH }).apply(wide));
  }
  const logits = layers.dense({ units: 256 }).apply(layers.layerNormalization().apply(x));
  const model = tfn.model({ inputs: tokens, outputs: logits });
  // Padding is 0, which no text holds.
  model.compile({
    optimizer: "adam",
    loss: { name: "sparseCategoricalCrossentropy", fromLogits: true, ignoreClass: 0 },
  });
  return {
    model,
    training: training.shuffle().paddedBatch(32),
    validation: validation.paddedBatch(32),
    saved: model,
  };
}
