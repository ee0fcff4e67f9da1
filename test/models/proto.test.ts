/** Protocol buffers, written and read by their schemas. */
import { encodeMessage, fromBinary, GRAPH, Message } from "@tfn/core/internal";
import { expect, test } from "vitest";

test("integers of up to 64 bits come back exactly", () => {
  const i = [0, -1, 2 ** 31, -(2 ** 40), 2 ** 53 - 1, 2n ** 53n + 1n, 2n ** 63n - 1n, -(2n ** 63n)];
  const bytes = encodeMessage(GRAPH, "ListValue", { i });
  expect(Message.of(GRAPH, "ListValue", fromBinary(bytes)).numbers("i")).toEqual(i);
});

test("a map is written as its entries, and what is undefined is left out", () => {
  const bytes = encodeMessage(GRAPH, "NodeDef", { op: undefined, attr: [["a", { b: true }]] });
  expect(Buffer.from(bytes).toString("hex")).toBe("2a070a016112022801");
});
