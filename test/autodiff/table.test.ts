import { readFileSync } from "node:fs";
import * as tfn from "@tfn/core";
import { DECOMPOSITIONS, opDefOf } from "@tfn/core/internal";
import { expect, test } from "vitest";
import { gradientTable } from "../../packages/core/src/autodiff/gradients/index.ts";
import { EAGER_BACKENDS, onEachBackend } from "../api/backends.ts";
import { claimsOf } from "../conformance/claims.ts";
import { loadFamilies, startBackends } from "../conformance/suite.ts";
import { cases } from "./cases/index.ts";
import { directionFor, inner, outputsOf, scalarFunction, variedInputs, wave } from "./project.ts";

const fromPython = JSON.parse(
  readFileSync(new URL("../fixtures/autodiff/gradients.json", import.meta.url), "utf8"),
);

const PRECISION = {
  float64: { step: 1e-6, differences: 1e-6, python: 1e-6 },
  float32: { step: 2e-3, differences: 1e-2, python: 1e-4 },
};

function expectClose(actual, expected, tolerance, what) {
  const message = `${what}: ${actual} against ${expected}`;
  expect(Math.abs(actual - expected), message).toBeLessThanOrEqual(
    tolerance * (1 + Math.abs(expected)),
  );
}

function checkDifferences(testCase, f, inputs) {
  const { step, differences } = PRECISION[testCase.dtype ?? "float64"];
  tfn
    .grads(f)(inputs)
    .forEach((gradient, index) => {
      expect([gradient.dtype, gradient.shape]).toEqual([inputs[index].dtype, inputs[index].shape]);
      for (const phase of [10, 11]) {
        const direction = directionFor(testCase, inputs[index], phase);
        const at = (distance) =>
          f(
            ...inputs.with(index, tfn.add(inputs[index], tfn.mul(direction, distance))),
          ).arraySync();
        const slope = (at(step) - at(-step)) / (2 * step);
        expectClose(inner(gradient, direction).arraySync(), slope, differences, `input ${index}`);
      }
    });
}

function checkPython(testCase, gradients) {
  fromPython[testCase.name].forEach((expected, index) => {
    // Python gives none either where it lacks a gradient, or where the op is meant to stop it.
    if (expected === null && !testCase.inexact) return;
    const actual = inner(
      gradients[index],
      directionFor(testCase, gradients[index], 10),
    ).arraySync();
    expectClose(
      actual,
      expected ?? 0,
      PRECISION[testCase.dtype ?? "float64"].python,
      `Python, input ${index}`,
    );
  });
}

/** WASM runs fewer ops than libtensorflow, and docs/ops.md lists which. */
function isRunnable(testCase) {
  try {
    tfn.tidy(() => void outputsOf(testCase, variedInputs(testCase)));
    return true;
  } catch (error) {
    return error.code !== "UNSUPPORTED" || tfn.backend().name !== "wasm";
  }
}

test("every entry of the table has a case", () => {
  // transforms.test.ts and core/compiled-loops.test.ts cover these.
  const elsewhere = /^(CountedLoop|PreventGradient|(Stateless)?(If|Case|While))$/;
  const covered = new Set(cases.map(({ op }) => op));
  expect(
    [...gradientTable().keys()].filter((op) => !covered.has(op) && !elsewhere.test(op)),
  ).toEqual([]);
});

test("every op that WASM runs on floats has a gradient, or is known to have none", async () => {
  const none = [
    // Functions of positions and counts, not of magnitudes.
    /^(Unique|ListDiff|Range$|RaggedRange|Bitcast|Parse|(Combined)?NonMaxSuppression|CTC\w+Decoder|(Ragged|Sparse)Bincount)/,
    /Random|TruncatedNormal/,
    // The tape unfolds these.
    /^Tensor(List|Array)|PartitionedCall/,
    // TensorFlow has no gradient for these either.
    /^(Lu|IgammaGradA|CropAndResizeGradBoxes|Dilation2DBackprop\w+|LookupTable\w+)$/,
    /^(AudioSpectrogram|Mfcc|DecodeCSV|DrawBoundingBoxes\w*|\w+CountSparseOutput)$/,
    /^(Stack(Push|Pop)V2|ReduceDataset|EditDistance)$/,
  ];
  const families = await loadFamilies();
  const claims = claimsOf(
    families.flatMap((family) => family.cases),
    (await startBackends()).wasm,
  );
  const missing = [...claims.keys()].filter((op) => {
    const { inputs, outputs, attrs } = opDefOf(op);
    const mayBeFloat = ({ type, typeAttr, typeListAttr }) => {
      const attr = attrs.find(({ name }) => name === (typeAttr ?? typeListAttr));
      return /float|complex/.test(type ?? attr.implemented ?? attr.allowed ?? "float32");
    };
    const isCovered =
      gradientTable().has(op) || DECOMPOSITIONS.has(op) || none.some((pattern) => pattern.test(op));
    return inputs.some(mayBeFloat) && outputs.some(mayBeFloat) && !isCovered;
  });
  expect(missing).toEqual([]);
});

test("the values from Python are for these cases", () => {
  expect(Object.keys(fromPython)).toEqual(
    cases.filter((item) => !item.unlikePython).map(({ name }) => name),
  );
});

onEachBackend((_, withThisBackend) => {
  test.each(withThisBackend(() => cases.filter(isRunnable)))("$name", (testCase) => {
    tfn.tidy(() => {
      const inputs = variedInputs(testCase);
      if (!testCase.unlikePython)
        checkPython(testCase, tfn.grads(scalarFunction(testCase))(inputs));
      if (testCase.inexact) return;
      checkDifferences(testCase, scalarFunction(testCase), inputs);
      if (testCase.once) return;
      const gradients = tfn.grads(scalarFunction(testCase, tfn.square));
      const slope = (...at) =>
        tfn.addN(gradients(at).map((gradient) => inner(gradient, wave(gradient, 20))));
      checkDifferences(testCase, slope, inputs);
    });
  });
}, EAGER_BACKENDS);
