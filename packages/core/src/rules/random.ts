import { invalid } from "../support/errors.ts";
import { checkShape } from "../tensor/shape.ts";
import {
  checkRank,
  forOps,
  type Inferred,
  type Operand,
  type Rules,
  rule,
  scalarOf,
  vectorOf,
} from "./rule.ts";

function checkVector(name: string, operand: Operand, length: number): void {
  checkRank(name, operand, 1);
  if (operand.size !== length)
    invalid(`${name} must have ${length} elements, not ${operand.size}.`);
}

function checkStream([key, counter, algorithm]: readonly Operand[]): void {
  checkVector("key", key, 1);
  // Words after the second belong to other algorithms.
  checkVector("counter", counter, Math.max(counter.size, 2));
  checkRank("alg", algorithm, 0);
}

function filled(shape: Operand, bounds: readonly Operand[]): Inferred {
  for (const bound of bounds) checkRank("minval and maxval", bound, 0);
  return { shapes: [checkShape(vectorOf("shape", shape))] };
}

export const randomRules: Rules = {
  ...forOps(
    "RandomUniform RandomUniformInt RandomStandardNormal TruncatedNormal",
    rule(([shape, ...bounds]) => filled(shape, bounds), { values: [0] }),
  ),
  ...forOps(
    `StatelessRandomUniform StatelessRandomUniformInt StatelessRandomUniformFullInt
     StatelessRandomNormal StatelessTruncatedNormal`,
    rule(
      ([shape, seed, ...bounds]) => {
        checkVector("seed", seed, 2);
        return filled(shape, bounds);
      },
      { values: [0] },
    ),
  ),
  ...forOps(
    `StatelessRandomUniformV2 StatelessRandomUniformIntV2 StatelessRandomUniformFullIntV2
     StatelessRandomNormalV2 StatelessTruncatedNormalV2`,
    rule(
      ([shape, ...rest]) => {
        checkStream(rest);
        return filled(shape, rest.slice(3));
      },
      { values: [0] },
    ),
  ),
  ...forOps(
    "Multinomial StatelessMultinomial",
    rule(
      ([logits, count, seed]) => {
        const [rows, classes] = checkRank("logits", logits, 2);
        if (classes === 0) invalid("logits must have at least one class.");
        if (seed) checkVector("seed", seed, 2);
        return { shapes: [checkShape([rows, scalarOf("num_samples", count)])] };
      },
      { values: [1] },
    ),
  ),
  ...forOps(
    "RandomShuffle StatelessShuffle",
    rule(([value, ...stream]) => {
      if (stream.length > 0) checkStream(stream);
      return { shapes: [value.shape] };
    }),
  ),
  ...forOps(
    "StatelessRandomGetKeyCounter StatelessRandomGetKeyCounterAlg",
    rule(([seed]) => {
      checkVector("seed", seed, 2);
      return { shapes: [[1], [2], []] };
    }),
  ),
  StatelessRandomGetAlg: rule(() => ({ shapes: [[]] })),
};
