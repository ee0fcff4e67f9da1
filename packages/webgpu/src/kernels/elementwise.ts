/** Runs an expression on each element, with its inputs broadcast. */

import type { Value } from "@tfn/compiler";
import type { DType, Shape } from "@tfn/core";
import { broadcastStrides } from "@tfn/core/internal";
import {
  defineKernel,
  forEachItem,
  type GpuKernel,
  launchItems,
  variants,
} from "../shader/shader.ts";
import { walk } from "./walk.ts";

interface Elementwise {
  /** It reads `get_x0(at0)` and so on, and its constants from the list. It sets `y0` and so on at `i`. */
  readonly statements: string;
  readonly inputs: readonly Value[];
  readonly outputs: readonly Value[];
  readonly constants: readonly number[];
  readonly shape: Shape;
  /** Those in which the inputs broadcast to it. */
  readonly shapes: readonly Shape[];
}

/** As few axes as can be, from the innermost: a size, and a stride in each input. */
function axesOf(shape: Shape, shapes: readonly Shape[]): number[][] {
  const strides = shapes.map((own) => broadcastStrides(own, shape));
  const axes: number[][] = [];
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    if (shape[axis] === 1) continue;
    const inner = axes.at(-1);
    if (inner && strides.every((own, at) => own[axis] === inner[0] * inner[at + 1]))
      inner[0] *= shape[axis];
    else axes.push([shape[axis], ...strides.map((own) => own[axis])]);
  }
  return axes;
}

const named = <Item>(prefix: string, items: readonly Item[]): Record<string, Item> =>
  Object.fromEntries(items.map((item, index) => [prefix + index, item]));

const dtypesIn = (list: string): DType[] => list.split(" ").filter(Boolean) as DType[];

const shaderOf = variants((statements: string, inputs: string, outputs: string) =>
  forEachItem(
    {
      name: "Elementwise",
      reads: named("x", dtypesIn(inputs)),
      writes: named("y", dtypesIn(outputs)),
      integers: ["firstAxis", "rank"],
    },
    `${walk(
      "i",
      dtypesIn(inputs).map((_, index) => `at${index}`),
      "p.firstAxis",
    )}\n${statements}`,
  ),
);

export const ELEMENTWISE: GpuKernel<Elementwise> = defineKernel(
  "Elementwise",
  ({ statements, inputs, outputs, constants, shape, shapes }) => {
    const axes = axesOf(shape, shapes);
    const [read, written] = [inputs, outputs].map((list) =>
      list.map(({ dtype }) => dtype).join(" "),
    );
    const fields = {
      ...named("x", inputs),
      ...named("y", outputs),
      firstAxis: constants.length,
      rank: axes.length,
    };
    const list = [...constants, ...axes.flat()];
    return launchItems(shaderOf(statements, read, written), fields, outputs[0].size, list);
  },
);
