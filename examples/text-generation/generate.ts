/** Streams text from a saved decoder, in Node or in a page. */
import * as tfn from "tfn";

export interface Settings {
  /** How many bytes to add. */
  readonly length: number;
  /** At 0, the likeliest byte always follows. */
  readonly temperature: number;
  readonly signal?: AbortSignal | undefined;
}

/** The cache's axis of time, and how many bytes it keeps. */
const [TIME, WINDOW] = [3, 128];

function sample(logits: tfn.Tensor, temperature: number): number {
  using picked = tfn.tidy(() =>
    temperature > 0 ? tfn.multinomial(tfn.div(logits, temperature), 1) : tfn.argMax(logits, -1),
  );
  return Number(picked.dataSync()[0]);
}

/** Each step reads only the newest byte. The rest are in the cache, which stays a tensor as it grows. */
export async function* generate(
  decoder: tfn.Model,
  prompt: string,
  { length, temperature, signal }: Settings,
): AsyncGenerator<string> {
  // A character may take several bytes.
  const utf8 = new TextDecoder();
  let fresh = [...new TextEncoder().encode(prompt || "\n")];
  let past = tfn.zeros(decoder.signatures.serving_default.inputs.past.shape!.with(TIME, 0));
  try {
    for (let count = 1; count <= length; count++) {
      const { logits, present } = await decoder.run({ ids: [fresh], past }, { signal });
      fresh = [sample(logits, temperature)];
      past.dispose();
      past = tfn.slice(present, `..., -${WINDOW}:, :`);
      tfn.dispose([logits, present]);
      yield utf8.decode(Uint8Array.from(fresh), { stream: count < length });
    }
  } finally {
    past.dispose();
  }
}
