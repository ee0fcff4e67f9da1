import * as tfn from "tfn";
import { expect, test } from "vitest";
import { generate } from "../../examples/text-generation/generate.ts";
import { createGpt, decoderOf, forward } from "../../examples/text-generation/gpt.ts";
import { train } from "../../examples/text-generation/train.ts";
import { failure, near } from "../api/backends.ts";
import { onEngines } from "./engines.ts";

const saved = async (gpt) => tfn.loadModel(await tfn.modelToBytes(decoderOf(gpt), "saved_model"));

async function textOf(pieces) {
  let text = "";
  for await (const piece of pieces) text += piece;
  return text;
}

onEngines(["native"], () => {
  test("the example learns a text, and continues it beyond its cache's window", async () => {
    const line = "A café, by the sea. ";
    using gpt = await train(new TextEncoder().encode(line.repeat(10)), 60);
    using decoder = await saved(gpt);
    const length = Buffer.byteLength(line.repeat(8));
    const text = await textOf(generate(decoder, line, { length, temperature: 0 }));
    expect(text).toBe(line.repeat(8));
  });
});

onEngines(["wasm", "native"], () => {
  test("steps with the cache give what one pass over the whole text does", async () => {
    using gpt = createGpt();
    using decoder = await saved(gpt);
    const text = [3, 200, 41, 7, 7, 99, 18, 255, 0];
    const whole = tfn.tidy(() =>
      forward(gpt, tfn.tensor([text], undefined, "int32")).logits.arraySync(),
    );
    let past = tfn.zeros([4, 1, 4, 0, 24]);
    for (const end of [3, 4, 5, 8, 9]) {
      const { logits, present } = await decoder.run({
        ids: [text.slice(past.shape[3], end)],
        past,
      });
      expect(logits.arraySync()[0]).toEqual(near(whole[0][end - 1], 3));
      tfn.dispose([logits, past]);
      past = present;
    }
    past.dispose();
  });

  test("generation stops when it is cancelled, and frees its cache", async () => {
    using gpt = createGpt();
    using decoder = await saved(gpt);
    const stopper = new AbortController();
    const pieces = generate(decoder, "", { length: 9, temperature: 1, signal: stopper.signal });
    await pieces.next();
    stopper.abort();
    await expect(pieces.next()).rejects.toEqual(failure("CANCELLED"));
  });
});
