import * as tfn from "@tfn/core";
import { dequantize, quantize } from "@tfn/core/internal";
import { expect, test } from "vitest";
import { onEachBackend } from "../core/backends.ts";
import { ops } from "./support.ts";

onEachBackend(() => {
  test("dequantises by channel, with zero points and offsets", () =>
    tfn.tidy(() => {
      const levels = tfn.tensor([0, 255, 3, 4], [2, 2], "uint8");
      const rows = { scales: [0.5, 2], zeroPoints: [1, 3], offsets: [10], innerAxes: 1 };
      expect([...dequantize(ops, levels, rows).dataSync()]).toEqual([9.5, 137, 10, 12]);
      expect([...dequantize(ops, levels, { scales: [1, 2] }).dataSync()]).toEqual([0, 510, 3, 8]);
    }));

  test("quantises to the nearest step, and saturates", () =>
    tfn.tidy(() => {
      const x = tfn.tensor([0.25, 0.75, -0.3, 1e9, -Infinity]);
      const levels = (dtype) => [
        ...quantize(ops, x, dtype, { scales: [0.5], zeroPoints: [3] }).dataSync(),
      ];
      expect(levels("int8")).toEqual([3, 5, 2, 127, -128]);
      expect(levels("uint8")).toEqual([3, 5, 2, 255, 0]);
      expect(levels("int16")).toEqual([3, 5, 2, 32767, -32768]);
    }));
});
