import { readFileSync } from "node:fs";
import { DECOMPOSITIONS, HOST_KERNELS, opDefIfAny } from "@tfn/core/internal";
import { expect, test } from "vitest";
import { LOWERINGS } from "../../packages/cpu/src/lowerings/index.ts";
import { OP_TABLE_FILE, opTable } from "../../tools/op-table/table.ts";
import { claimsOf } from "./claims.ts";
import { loadFamilies, startBackends } from "./suite.ts";

const { native, wasm } = await startBackends();
const claims = claimsOf(
  (await loadFamilies()).flatMap(({ cases }) => cases),
  wasm,
);
const implemented = new Set(
  [LOWERINGS, DECOMPOSITIONS, HOST_KERNELS]
    .flatMap((table) => [...table.keys()])
    .filter(opDefIfAny),
);

test("every op on WASM has a case", () => {
  expect([...implemented].filter((op) => !claims.has(op)).join(" ")).toBe("");
});

test("every dtype that WASM claims for an op has a case", () => {
  const missing = [...claims].flatMap(([op, { claimed, exercised }]) => {
    const dtypes = claimed.filter((dtype) => !exercised.has(dtype));
    return dtypes.length > 0 ? `${op}: ${dtypes.join(" ")}` : [];
  });
  expect(missing).toEqual([]);
});

test("WASM runs at least 350 registry ops", () => {
  expect(claims.size).toBeGreaterThanOrEqual(350);
});

test("docs/ops.md is current: tools/op-table/generate.ts writes it", () => {
  expect(readFileSync(OP_TABLE_FILE, "utf8") === opTable(claims, native)).toBe(true);
});
