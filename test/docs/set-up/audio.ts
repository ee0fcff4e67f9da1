import { writeFileSync } from "node:fs";
import * as tfn from "tfn";
import { wav } from "../../media/files.ts";

const tone = (length) => Float32Array.from({ length }, (_, at) => Math.sin(at / 9));
writeFileSync("speech.wav", wav({ format: 3, bits: 32 }, Buffer.from(tone(4000).buffer)));

export async function* microphone() {
  for (const length of [128, 9000, 333, 12000]) yield tone(length);
}

const { flatten, dense } = tfn.layers;
const layers = [tfn.input({ shape: [100, 64] }), flatten(), dense({ units: 2, name: "scores" })];
await tfn.saveModel(tfn.sequential(layers), "keywords.keras");
