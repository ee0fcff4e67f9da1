/** The suite proves nothing unless it notices faults, so here it is given some. */
import { type DType, keep, type Values } from "@tfn/core";
import { type Backend, hostTensor } from "@tfn/core/internal";
import { expect, test } from "vitest";
import type { Tolerance } from "./case.ts";
import { compareOutcomes } from "./compare.ts";
import { execute } from "./execute.ts";
import { checkCase, startBackends } from "./suite.ts";
import { variantOf } from "./variant.ts";

const backends = await startBackends();

function differs(got: Values, wanted: Values, tolerance: Tolerance, dtype?: DType): boolean {
  const outcome = (values: Values) => ({ outputs: [hostTensor(values, undefined, dtype)] });
  return !!compareOutcomes(
    outcome(got),
    outcome(wanted),
    variantOf({ op: "NoOp", inputs: [], tolerance }, "float32"),
  );
}

test("values are compared within their tolerance, and no further", () => {
  expect(differs([1 + 2 ** -23, NaN], [1, NaN], "arithmetic")).toBe(false);
  expect(differs(1 + 2 ** -23, 1, "exact")).toBe(true);
  expect(differs(1 + 2 ** -20, 1, "arithmetic")).toBe(true);
  expect(differs(1 + 2 ** -30, 1, "factorization", "float64")).toBe(true);
  expect(differs(-0, 0, "exact")).toBe(true);
  expect(differs(NaN, 1, "factorization")).toBe(true);
  expect(differs(1, Infinity, "factorization")).toBe(true);
  expect(differs(2n ** 60n + 1n, 2n ** 60n, "factorization")).toBe(true);
  expect(differs([[1, 2]], [1, 2], "exact")).toBe(true);
});

test("a wrong kernel fails its case, unless that is a known gap", () => {
  const { wasm } = backends;
  const wrong: Backend = { ...wasm, prepare: () => ({ run: ([x]) => [x.share()] }) };
  const complaints = (backend: Backend, knownGap?: string) =>
    checkCase(
      { op: "Neg", inputs: [{ values: [1] }], dtypes: ["int32"], knownGap },
      { ...backends, wasm: backend },
      { nativeCompiled: false },
    ).complaints;
  expect(complaints(wrong)[0]).toMatch(/is 1, not -1/);
  expect(complaints(wrong, "a reason")).toEqual([]);
  expect(complaints(wasm, "a reason")).toEqual(["the known gap has closed: a reason"]);
});

test("a leak is noticed", () => {
  let leaked;
  const program = (tfn) => {
    leaked = keep(tfn.tensor(1));
    return [];
  };
  const { misconduct } = execute(
    variantOf({ name: "leak", inputs: [], program }, "float32"),
    backends.wasm,
    "eager",
  );
  leaked.dispose();
  expect(misconduct).toMatch(/leaked/);
});
