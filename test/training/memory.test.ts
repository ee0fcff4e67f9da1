/** TFN_TRAINING_STEPS=10000 runs the long form. */
import { expect, test } from "vitest";
import { ENGINES } from "./engines.ts";
import { runChild } from "./run-child.ts";

const STEPS = Number(process.env.TFN_TRAINING_STEPS ?? 1500);
/** A leak of one step's weights would be 37 KB a step. */
const ALLOWED_GROWTH_BYTES = 6 * 2 ** 20;

test.each(Object.keys(ENGINES))("training on %s leaves memory flat", (name) => {
  const { stdout, stderr, status } = runChild("memory", JSON.stringify(ENGINES[name]), STEPS);
  expect(status, stderr).toBe(0);
  // The first epochs compile, and let the heaps find their sizes.
  const [settled, ...later] = JSON.parse(stdout).slice(4);
  expect(later.map(({ tensors }) => tensors)).toEqual(later.map(() => settled.tensors));
  expect(later.at(-1).rss - settled.rss).toBeLessThan(ALLOWED_GROWTH_BYTES);
});
