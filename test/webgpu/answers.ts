import type { AnyCase } from "../conformance/case.ts";
import { type Answer, referenceFor } from "../conformance/check.ts";
import type { Backends } from "../conformance/suite.ts";
import { dtypesOf, variantOf } from "../conformance/variant.ts";

/** What libtensorflow gives for each dtype that WebAssembly claims. */
export const answersOf = (
  testCase: AnyCase,
  { native, wasm }: Backends,
  isDrawn = false,
): Answer[] =>
  dtypesOf(testCase, wasm).map((dtype) => ({
    dtype,
    outcome: referenceFor(variantOf(testCase, dtype), native, isDrawn).outcome,
  }));
