/** Ops that reorder, repeat or pad the elements of one tensor. */

import {
  asAxisSize,
  ceilQuotient,
  isLess,
  larger,
  minus,
  plus,
  quotient,
  remainder,
  sameSize,
  sumOf,
  times,
} from "../sizes/arithmetic.ts";
import { invalid, unsupported } from "../support/errors.ts";
import {
  checkShape,
  formatShape,
  normalizeAxis,
  type Shape,
  sizeOf,
  stridesOf,
} from "../tensor/shape.ts";
import { checkBetween, checkMatches, checkNotNegative, divideSize } from "./movement-checks.ts";
import {
  checkRank,
  forOps,
  type Inferred,
  numbersOf,
  type Operand,
  type Rules,
  rule,
  vectorOf,
} from "./rule.ts";
import {
  broadcastView,
  narrowView,
  permuteView,
  type StridedView,
  type Viewed,
  viewed,
  wholeView,
} from "./strided-view.ts";
import { placesIn, reachOf } from "./window.ts";

/** The sizes before and after each axis. */
export type Paddings = readonly (readonly [number, number])[];
export interface Padded extends Inferred {
  readonly paddings: Paddings;
}
export interface Transposed extends Viewed {
  readonly perm: readonly number[];
}
/** `views[0]` reads the padded tensor, or gives the one to crop. */
export interface PaddedView extends Padded, Viewed {}

export const paddedShape = (shape: Shape, paddings: Paddings, sign = 1): number[] =>
  shape.map((size, axis) => {
    if (size === -1) return -1;
    const padded = plus(size, times(sign, sumOf(paddings[axis])));
    if (isLess(padded, 0)) invalid(`cannot take [${paddings[axis]}] off a size of ${size}.`);
    return padded;
  });

function paddingsOf(name: string, operand: Operand, rank: number): [number, number][] {
  checkMatches(name, operand.shape, [rank, 2]);
  const flat = checkNotNegative(name, numbersOf(operand));
  return Array.from({ length: rank }, (_, axis) => [flat[2 * axis], flat[2 * axis + 1]]);
}

const mirrorPad = (sign: number) =>
  rule(
    ([x, given], { mode }: { mode: string }) => {
      const paddings = paddingsOf("paddings", given, x.shape.length);
      const shape = paddedShape(x.shape, paddings, sign);
      const inner = sign > 0 ? x.shape : shape;
      if (sign < 0 && shape.includes(0)) invalid(`paddings [${paddings}] leave nothing.`);
      const edge = mode === "REFLECT" ? 1 : 0;
      const isTooNarrow = (size: number, axis: number): boolean =>
        size !== -1 && isLess(minus(size, edge), larger(...paddings[axis]));
      if (inner.some(isTooNarrow)) {
        invalid(`paddings [${paddings}] are too wide to mirror ${formatShape(inner)} (${mode}).`);
      }
      return { shapes: [shape], paddings, edge };
    },
    { values: [1], partial: true },
  );

function reversed(shape: Shape, axes: readonly number[]): Viewed {
  if (new Set(axes).size < axes.length) invalid(`axes [${axes}] name an axis twice.`);
  return viewed(
    axes.reduce(
      (view, axis) => narrowView(view, axis, minus(shape[axis], 1), shape[axis], -1),
      wholeView(shape),
    ),
  );
}

const repeated = (size: number, count: number): number => (size === -1 ? -1 : times(size, count));

function spaceAndBatch(x: Operand, blocks: number[], given: Operand, toBatch: boolean): PaddedView {
  const [batch, ...rest] = checkRank("input", x, blocks.length + 1, Infinity);
  for (const block of blocks) checkBetween("a block size", block, 1, Infinity);
  const spatial = paddingsOf(toBatch ? "paddings" : "crops", given, blocks.length);
  const paddings = x.shape.map((_, axis) => spatial[axis - 1] ?? [0, 0]);
  const inner = rest.slice(blocks.length);
  const blockAxes = blocks.map((_, axis) => axis);
  if (toBatch) {
    const padded = paddedShape(x.shape, paddings);
    const grid = blocks.map((block, axis) => divideSize("a padded size", padded[axis + 1], block));
    const split = [batch, ...blocks.flatMap((block, axis) => [grid[axis], block]), sizeOf(inner)];
    const perm = [
      ...blockAxes.map((axis) => 2 * axis + 2),
      0,
      ...blockAxes.map((axis) => 2 * axis + 1),
      split.length - 1,
    ];
    const shape = [repeated(batch, sizeOf(blocks)), ...grid, ...inner];
    return { ...viewed(permuteView(wholeView(split), perm), shape), paddings };
  }
  const images = divideSize("the batch size", batch, sizeOf(blocks));
  const grid = rest.slice(0, blocks.length);
  const split = [...blocks, images, ...grid, sizeOf(inner)];
  const perm = [
    blocks.length,
    ...blockAxes.flatMap((axis) => [blocks.length + 1 + axis, axis]),
    split.length - 1,
  ];
  const whole = [images, ...grid.map((size, axis) => repeated(size, blocks[axis])), ...inner];
  const view = permuteView(wholeView(split), perm);
  return { ...viewed(view, paddedShape(whole, paddings, -1)), paddings };
}

const spaceAndBatchND = (toBatch: boolean) =>
  rule(([x, blocks, given]) => spaceAndBatch(x, vectorOf("block_shape", blocks), given, toBatch), {
    values: [1, 2],
    partial: true,
  });

const spaceAndBatch2D = (toBatch: boolean) =>
  rule(
    ([x, given], { block_size: block }: { block_size: number }) => {
      checkRank("input", x, 4);
      return spaceAndBatch(x, [block, block], given, toBatch);
    },
    { values: [1], partial: true },
  );

const spaceAndDepth = (toDepth: boolean) =>
  rule(
    ([x], { block_size: block, data_format }: { block_size: number; data_format: string }) => {
      if (data_format !== "NHWC") unsupported(`data_format ${data_format} needs a GPU; use NHWC.`);
      const [images, height, width, depth] = checkRank("input", x, 4);
      const shape = toDepth
        ? [
            images,
            divideSize("the height", height, block),
            divideSize("the width", width, block),
            repeated(depth, block * block),
          ]
        : [
            images,
            repeated(height, block),
            repeated(width, block),
            divideSize("the depth", depth, block * block),
          ];
      const split = toDepth
        ? [times(images, shape[1]), block, shape[2], times(block, depth)]
        : [times(images, height), width, block, times(block, shape[3])];
      return viewed(permuteView(wholeView(split), [0, 2, 1, 3]), shape);
    },
    { partial: true },
  );

type PatchAttrs = Record<"ksizes" | "strides" | "rates", number[]> & { padding: string };

function patches([x]: readonly Operand[], attrs: PatchAttrs): PaddedView {
  const [images, , , depth] = checkRank("images", x, 4);
  const { ksizes, strides: steps, rates } = attrs;
  for (const [name, list] of Object.entries({ ksizes, strides: steps, rates })) {
    if (list.length !== 4 || list[0] !== 1 || list[3] !== 1 || list.some((item) => item < 1)) {
      invalid(`${name} must be [1, rows, columns, 1], all positive, but is [${list}].`);
    }
  }
  const counts: number[] = [];
  const paddings = x.shape.map((size, axis): [number, number] => {
    const span = (ksizes[axis] - 1) * rates[axis] + 1;
    const step = steps[axis];
    const count = placesIn(size, attrs.padding === "SAME" ? 1 : span, step);
    if (count === -1)
      invalid(`a patch that spans ${span} does not fit in ${formatShape(x.shape)}.`);
    counts.push(count);
    const total = larger(0, minus(reachOf(count, span, step), size));
    return [quotient(total, 2), ceilQuotient(total, 2)];
  });
  const [image, row, column] = stridesOf(paddedShape(x.shape, paddings));
  const view: StridedView = {
    offset: 0,
    shape: [images, counts[1], counts[2], ksizes[1], ksizes[2], depth],
    strides: [
      image,
      times(row, steps[1]),
      times(column, steps[2]),
      times(row, rates[1]),
      times(column, rates[2]),
      1,
    ],
  };
  return { ...viewed(view, [...view.shape.slice(0, 3), sizeOf(view.shape.slice(3))]), paddings };
}

const bySecondInput = { values: [1], partial: true };

export const rearrangingRules: Rules = {
  ...forOps(
    "Transpose ConjugateTranspose",
    rule(([{ shape }, given]): Transposed => {
      const perm = vectorOf("perm", given, shape.length);
      if (!shape.every((_, axis) => perm.includes(axis))) {
        invalid(`perm [${perm}] must name each axis of ${formatShape(shape)} once, from 0 up.`);
      }
      return { ...viewed(permuteView(wholeView(shape), perm)), perm };
    }, bySecondInput),
  ),
  Tile: rule(([{ shape }, multiples]) => {
    const counts = checkNotNegative("multiples", vectorOf("multiples", multiples, shape.length));
    const view = broadcastView(
      shape.flatMap((size) => [1, size]),
      shape.flatMap((size, axis) => [counts[axis], size]),
    );
    return viewed(
      view,
      shape.map((size, axis) => repeated(size, counts[axis])),
    );
  }, bySecondInput),
  BroadcastTo: rule(([{ shape }, sizes]) => {
    const target = checkShape(vectorOf("shape", sizes)).map(asAxisSize);
    const extra = target.length - shape.length;
    const fits = (size: number, axis: number): boolean =>
      size === 1 || size === -1 || sameSize(size, target[axis + extra]);
    if (extra < 0 || !shape.every(fits)) {
      invalid(`cannot broadcast ${formatShape(shape)} to ${formatShape(target)}.`);
    }
    return viewed(broadcastView(shape, target));
  }, bySecondInput),
  Reverse: rule(([{ shape }, dims]) => {
    const flags = vectorOf("dims", dims, shape.length);
    if (shape[0] === 0) invalid("the first axis cannot be empty. ReverseV2 accepts that.");
    return reversed(
      shape,
      flags.flatMap((flag, axis) => (flag ? [axis] : [])),
    );
  }, bySecondInput),
  ReverseV2: rule(([{ shape }, given]) => {
    const axes = vectorOf("axis", given).map((axis) => normalizeAxis(axis, shape.length));
    return reversed(shape, axes);
  }, bySecondInput),
  ReverseSequence: rule(
    ([{ shape }, lengths], { seq_dim, batch_dim }: { seq_dim: number; batch_dim: number }) => {
      checkBetween("seq_dim", seq_dim, 0, shape.length - 1);
      checkBetween("batch_dim", batch_dim, 0, shape.length - 1);
      if (seq_dim === batch_dim) invalid(`seq_dim and batch_dim are both ${seq_dim}.`);
      checkMatches("seq_lengths", lengths.shape, [shape[batch_dim]]);
      return { shapes: [shape] };
    },
    { partial: true },
  ),
  Roll: rule(
    ([x, shift, axes]) => {
      const shape = checkRank("input", x, 1, Infinity);
      checkMatches("shift", shift.shape, checkRank("axis", axes, 0, 1));
      const shifts = shape.map(() => 0);
      numbersOf(axes).forEach((given, index) => {
        const axis = normalizeAxis(given, shape.length);
        const size = larger(shape[axis], 1);
        const exact = (shift.host as BigInt64Array)[index];
        const amount = typeof exact === "bigint" ? Number(exact % BigInt(Number(size))) : exact;
        shifts[axis] = remainder(plus(shifts[axis], amount), size);
      });
      return { shapes: [shape], shifts };
    },
    { values: [1, 2], partial: true },
  ),
  ...forOps(
    "Pad PadV2",
    rule(([x, given, filler]): Padded => {
      if (filler) checkRank("constant_values", filler, 0);
      const paddings = paddingsOf("paddings", given, x.shape.length);
      return { shapes: [paddedShape(x.shape, paddings)], paddings };
    }, bySecondInput),
  ),
  MirrorPad: mirrorPad(1),
  MirrorPadGrad: mirrorPad(-1),
  SpaceToBatch: spaceAndBatch2D(true),
  BatchToSpace: spaceAndBatch2D(false),
  SpaceToBatchND: spaceAndBatchND(true),
  BatchToSpaceND: spaceAndBatchND(false),
  SpaceToDepth: spaceAndDepth(true),
  DepthToSpace: spaceAndDepth(false),
  ExtractImagePatches: rule(patches),
};
