/** Does on levels the elementwise work that lies between dequantising and quantising. */

import { sameShape } from "@tfn/core/internal";
import {
  type Builder,
  fusedProducerOf,
  type Instruction,
  isConstant,
  producerOf,
  type Value,
} from "../ir/ir.ts";
import { canFuse, type Rewriter } from "../ir/target.ts";
import { numberOf, reshape } from "../ir/values.ts";
import { asLevels, gridOf, shiftOf, unsigned } from "./form.ts";
import { levelsUnder, type OnGrid } from "./moves.ts";
import { COMBINE, DEQUANTIZE, type Grid, HIGHEST_LEVEL, LOOK_UP, QUANTIZE } from "./ops.ts";
import { narrowWeightsOf } from "./weights.ts";

const MOST_STEPS = 32;
const EVERY_LEVEL = Uint8Array.from({ length: HIGHEST_LEVEL + 1 }, (_, level) => level);

/** The one dequantised activation that `y` is an elementwise function of, with single numbers. */
function soleArgumentOf(y: Value, { target }: Rewriter): Value | undefined {
  const found = new Set([y]);
  let argument: Value | undefined;
  for (const value of found) {
    if (isConstant(value) && value.size === 1) continue;
    const { producer } = value;
    if (!producer || found.size > MOST_STEPS || !sameShape(value.shape, y.shape)) return undefined;
    if (levelsUnder(value)) {
      if (argument) return undefined;
      argument = value;
    } else if (!producer.isFused && !isConstant(value) && target.chains?.canLink(producer)) {
      for (const input of producer.inputs) found.add(input);
    } else return undefined;
  }
  return argument;
}

/** A function of one operand becomes a table: the same ops, done once on every level. */
export function asLookUp(x: Value, grid: Grid, build: Rewriter): Value | undefined {
  const argument = soleArgumentOf(x, build);
  const under = argument && levelsUnder(argument);
  if (!under) return undefined;
  const levels = under.levels(build);
  if (argument === x && under.grid.scale === grid.scale && under.grid.zero === grid.zero)
    return levels;
  const shape = [EVERY_LEVEL.length];
  const [source, domain] = fusedProducerOf(levels, LOOK_UP)?.inputs ?? [
    levels,
    build.literal({ dtype: "uint8", shape, data: EVERY_LEVEL }),
  ];
  const [reals] = build.fused(DEQUANTIZE, [domain], under.grid, [{ dtype: "float32", shape }]);
  const made = new Map([[argument, reals]]);
  const tabulate = (value: Value): Value => {
    if (isConstant(value)) return reshape(build, value, []);
    const { op, inputs, attrs } = value.producer as Instruction;
    if (!made.has(value)) made.set(value, build.op(op, inputs.map(tabulate), attrs)[0]);
    return made.get(value) as Value;
  };
  const [table] = build.fused(QUANTIZE, [tabulate(x)], grid, [{ dtype: "uint8", shape }]);
  return build.fused(LOOK_UP, [source, table], {}, [asLevels(x)])[0];
}

function unclamped(y: Value): [x: Value, low: number, high: number] {
  const { op, inputs = [] } = producerOf(y, "Relu", "Relu6", "ClipByValue") ?? {};
  const [low, high] = inputs.slice(1).map(numberOf);
  if (op === "ClipByValue") return low <= high ? [inputs[0], low, high] : [y, -Infinity, Infinity];
  return op ? [inputs[0], 0, op === "Relu" ? Infinity : 6] : [y, -Infinity, Infinity];
}

function constantLevels(value: Value): OnGrid | undefined {
  const weights = narrowWeightsOf(value);
  if (!weights || weights.count > 1 || !weights.dtype.endsWith("int8")) return undefined;
  const [[zero], [scale], [offset]] = weights.numbers;
  const grid = offset === 0 && gridOf(scale, zero + shiftOf({ ...weights, shape: [] }));
  return grid
    ? { grid, levels: (build: Builder) => unsigned(build, weights.levels(build)) }
    : undefined;
}

export function asCombination(x: Value, grid: Grid, build: Rewriter): Value | undefined {
  const [result, low, high] = unclamped(x);
  const producer = producerOf(result, "Add", "AddV2", "Sub", "Mul");
  if (!producer) return undefined;
  const operands = producer.inputs.map((input) => levelsUnder(input) ?? constantLevels(input));
  const first = producer.inputs.findIndex(({ shape }) => sameShape(shape, x.shape));
  if (first < 0 || !operands[0] || !operands[1]) return undefined;
  if (producer.op === "Sub") {
    const { scale, zero } = operands[1].grid;
    operands[1] = { ...operands[1], grid: { scale: -scale, zero } };
  }
  const [a, b] = [operands[first], operands[1 - first]] as OnGrid[];
  const op = producer.op === "Mul" ? "multiply" : "add";
  const geometry = { op, a: a.grid, b: b.grid, y: grid, low, high } as const;
  if (!canFuse(build.target, COMBINE, geometry)) return undefined;
  return build.fused(COMBINE, [a.levels(build), b.levels(build)], geometry, [asLevels(x)])[0];
}
