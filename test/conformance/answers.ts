import type { AnyCase } from "./case.ts";
import { type Answer, referenceFor } from "./check.ts";
import { type Backends, loadFamilies, startBackends } from "./suite.ts";
import { dtypesOf, variantOf } from "./variant.ts";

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

/** By family and by case. */
export type Answers = Record<string, Answer[][]>;

/** For a machine that has no libtensorflow. */
export async function allAnswers(): Promise<Answers> {
  const backends = await startBackends();
  const families = (await loadFamilies()).filter(({ cases }) => cases.length > 0);
  return Object.fromEntries(
    families.map(({ name, cases }) => [name, cases.map((each) => answersOf(each, backends))]),
  );
}
