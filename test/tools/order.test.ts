import { expect, test } from "vitest";
import { faultsIn } from "../../tools/order/check.ts";

test.each([
  ["core/src/rules/a.ts", 'import { b } from "../tensor/b.ts";', []],
  ["core/src/rules/a.ts", 'import type {\n  B,\n} from "../api/b.ts";', ["api is above rules"]],
  ["core/src/host/rare/a.ts", 'const b = await import("../../api/b.ts");', ["api is above host"]],
  ["compiler/src/ir/a.ts", 'export { b } from "@tfn/cpu";', ["cpu is above compiler"]],
  ["cpu/src/dense/a.ts", 'import { b } from "@tfn/core/internal";', []],
  ["core/src/elsewhere/a.ts", "", ["no place"]],
  ["core/src/internal.ts", 'export * from "./tensor/b.ts";', ["list the names"]],
])("%s, holding %j, has the faults %j", (path, text, faults) => {
  const expected = faults.map((fault) => expect.stringContaining(fault));
  expect(faultsIn(`packages/${path}`, text)).toEqual(expected);
});
