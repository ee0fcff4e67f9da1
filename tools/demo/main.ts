/** `npm start`: runs VS Code's trained language classifier on both backends, and compares them. */
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import * as tfn from "tfn";

const PACKAGE = "@vscode/vscode-languagedetection";
const MODEL = join(
  dirname(createRequire(import.meta.url).resolve(`${PACKAGE}/package.json`)),
  "model",
);
const TIMED_RUNS = 20;

const SNIPPET = `use std::collections::HashMap;

fn count_words(text: &str) -> HashMap<&str, usize> {
    let mut counts = HashMap::new();
    for word in text.split_whitespace() {
        *counts.entry(word).or_insert(0) += 1;
    }
    counts
}`;

async function classify(model: tfn.Model): Promise<{ classes: string[]; scores: Float32Array }> {
  const results = await model.run({ inputs: [SNIPPET] });
  using classes = results.classes;
  using scores = results.scores;
  return {
    classes: (await classes.data()) as string[],
    scores: (await scores.data()) as Float32Array,
  };
}

async function demonstrate(backend: "native" | "wasm"): Promise<Float32Array> {
  await tfn.init({ backend });
  using model = await tfn.loadModel(MODEL);
  const { classes, scores } = await classify(model);
  const times: number[] = [];
  while (times.length < TIMED_RUNS) {
    const start = performance.now();
    await classify(model);
    times.push(performance.now() - start);
  }
  const median = times.sort((a, b) => a - b)[TIMED_RUNS / 2];
  const best = scores.indexOf(Math.max(...scores));
  const answer = `${classes[best]} (${(100 * scores[best]).toFixed(1)}%, of ${classes.length} languages)`;
  console.log(`${backend.padEnd(6)}  ${answer}  ${median.toFixed(2)} ms a run`);
  return scores;
}

console.log(
  `Asking the model in ${PACKAGE} which language this is:\n\n${SNIPPET.replace(/^/gm, "    ")}\n`,
);
const native = await demonstrate("native");
const wasm = await demonstrate("wasm");
const difference = Math.max(...native.map((score, index) => Math.abs(score - wasm[index])));
console.log(
  `\nThe largest difference between the two backends' scores is ${difference.toExponential(1)}.`,
);
console.log("Next: npm start -- inspect YOUR_MODEL, or npm start -- run YOUR_MODEL INPUT");
