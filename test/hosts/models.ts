/** The models that app/check.js runs, and what it must report. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { expect } from "vitest";

const FIXTURES = join(import.meta.dirname, "../fixtures/models");
const CLASSIFIER = dirname(
  createRequire(import.meta.url).resolve("@vscode/vscode-languagedetection/package.json"),
);

export const MODEL_FOLDERS = {
  fixtures: FIXTURES,
  images: join(FIXTURES, "../images"),
  classifier: join(CLASSIFIER, "model"),
};

const floatsIn = (path) => [...new Float32Array(new Uint8Array(readFileSync(path)).buffer)];

/** A fixture's first run, repeated until it is long enough to be given to another thread. */
function fixture(name, copies) {
  const { model, runs } = JSON.parse(readFileSync(join(FIXTURES, name, "case.json"), "utf8"));
  const repeated = ({ file }) =>
    Array(copies)
      .fill(floatsIn(join(FIXTURES, name, file)))
      .flat();
  const [[input, given]] = Object.entries(runs[0].inputs);
  const [[output, wanted]] = Object.entries(runs[0].outputs);
  return {
    url: `/fixtures/${name}/${model}`,
    inputs: { [input]: [repeated(given), given.shape.with(0, copies * given.shape[0])] },
    output,
    verify(values) {
      const expected = repeated(wanted);
      expect(values).toHaveLength(expected.length);
      expect(Math.max(...expected.map((x, at) => Math.abs(x - values[at])))).toBeLessThan(1e-5);
    },
  };
}

const RUST = `use std::io;
fn main() -> io::Result<()> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let words: Vec<&str> = line.split_whitespace().collect();
    println!("{}", words.len());
    Ok(())
}`;

/** Pixels are the same on every host. */
const picture = (name, pixels) => ({
  url: `/images/${name}`,
  verify: (values) => expect(values).toEqual(pixels),
});

export const CASES = {
  savedModel: fixture("convolutional", 256),
  graphModel: fixture("tfjs_fused", 1),
  /** VS Code's trained classifier of programming languages. */
  classifier: {
    url: "/classifier/model.json",
    inputs: { inputs: [[RUST]] },
    output: "scores",
    verify: (scores) => expect(scores[RUST_CLASS]).toBeGreaterThan(0.5),
  },
  png: picture("rgb.png", [182, 70, 118, 140, 173, 118]),
  jpeg: picture("subsampled.jpg", [172, 71, 126, 157, 182, 128]),
};

const RUST_CLASS = 42;

export function expectRight(report, backend, cases = Object.values(CASES)) {
  expect(report.error, report.error?.message).toBeUndefined();
  expect(report.backend).toMatchObject(backend);
  for (const [index, { verify }] of cases.entries()) verify(report.outputs[index]);
}
