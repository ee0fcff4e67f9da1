/** The tables that guard the process name their ops, so a slip of the pen would leave one unguarded. */
import { opNames } from "@tfn/core/internal";
import { reachesOutside } from "@tfn/models/internal";
import { expect, test } from "vitest";
import { OUTSIDE_OPS } from "../../packages/core/src/registry/outside-ops.ts";
import { findOpDef } from "../../packages/core/src/registry/snapshot.ts";
import { REFUSED } from "../../packages/native/src/guards/refused.ts";
import { GUARDED_OPS } from "../../packages/native/src/guards/table.ts";
import { registerLibraryOp, SOUNDS_OUTSIDE } from "../../packages/native/src/library-ops.ts";

test("the ops that need trust are those of the registry whose names say so", () => {
  const suspects = opNames().filter((op) => SOUNDS_OUTSIDE.test(op));
  expect([...OUTSIDE_OPS].sort()).toEqual(suspects.sort());
});

test("the native guards name only ops that exist", () => {
  expect([...REFUSED.keys(), ...GUARDED_OPS].filter((op) => !findOpDef(op))).toEqual([]);
});

test.each([
  ["Library>ReadFile", true],
  ["Library>Tokenize", false],
])("%s, once its library is loaded, needs trust: %s", (name, needsTrust) => {
  const use = { op: name, attrs: {} };
  expect(reachesOutside(use)).toBe(false);
  registerLibraryOp({ name, inputs: [], outputs: [], attrs: [], isStateful: false });
  expect(reachesOutside(use)).toBe(needsTrust);
});
