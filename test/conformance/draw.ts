import type { DType } from "@tfn/core";
import * as fc from "fast-check";
import type { Case, Draw, Generator } from "./case.ts";

const EDGES = [
  0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 255, 256, 257,
];
const MOST_ELEMENTS = 2048;

/** Every choice goes through fast-check, so a failure shrinks towards the first of each. */
function drawFrom(generate: fc.GeneratorValue): Draw {
  const int = (low: number, high: number): number => generate(fc.integer, { min: low, max: high });
  const pick = <T>(items: readonly T[]): T => items[int(0, items.length - 1)];
  const size = (most = 70): number => {
    const style = int(0, 9);
    if (style < 5) return Math.min(most, int(1, 4));
    return style < 8 ? pick(EDGES.filter((edge) => edge <= most)) : int(0, most);
  };
  const shape = (leastRank = 0, mostRank = 7): number[] => {
    const sizes: number[] = [];
    let room = MOST_ELEMENTS;
    for (let rank = int(leastRank, mostRank); rank > 0; rank--) {
      sizes.unshift(size(Math.min(room, 70)));
      room = Math.floor(room / (sizes[0] || 1));
    }
    return sizes;
  };
  return { int, pick, size, shape, bool: () => int(0, 1) === 1 };
}

/** A case with one dtype and a seed, so that it can be pasted into a family's list. */
export function drawCase(
  generator: Generator,
  generate: fc.GeneratorValue,
  dtypesOf: (testCase: Case) => readonly DType[],
): Case {
  const draw = drawFrom(generate);
  const testCase = generator(draw);
  return { seed: draw.int(0, 1 << 20), ...testCase, dtypes: [draw.pick(dtypesOf(testCase))] };
}
