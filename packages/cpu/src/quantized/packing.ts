/** The constants that a narrow product reads: its packed weights, and what finishes each column. */

import { filled, fusedOp, scalar, type Value } from "@tfn/compiler";
import { middleOf, type NarrowLinear } from "@tfn/compiler/quantized";
import { plus, roundUp, sizeOf, times } from "@tfn/core/internal";
import {
  COLUMN_NUMBERS,
  MATRIX_DEPTH,
  PACK_LEVELS,
  PREPARE_COLUMNS,
  QUAD,
} from "../commands/quantized.ts";
import type { Fields } from "../commands/schema.ts";
import { type Emitter, lowers } from "../lowering.ts";
import { HALF } from "./elementwise.ts";

/** Where the weights' matrices lie. Each has `runs` runs of `length` rows, and `n` columns. */
export interface Matrices
  extends Record<"runs" | "length" | "n" | "strideRun" | "strideK" | "strideN", number> {
  /** A size and a stride for each axis. */
  readonly batch: readonly number[];
  /** How far the epilogue's operands move on from one matrix to the next. */
  readonly epilogueStride: number;
}

const OPERANDS = ["weightScales", "weightZeros", "bias", "scales", "shifts", "offsets"] as const;
type Operand = (typeof OPERANDS)[number];

type Columns = Omit<Fields<typeof PREPARE_COLUMNS.layout>, Operand | "packed" | "columns"> & {
  readonly roles: readonly Operand[];
};

const PACK = fusedOp<Matrices & { readonly inQuads: boolean }>("PackLevels");
const COLUMNS = fusedOp<Columns>("PrepareColumns");

export const packingLowerings = [
  lowers(PACK, ({ geometry, inputs: [levels], outputs: [packed] }, emit) =>
    emit.command(PACK_LEVELS, { ...geometry, levels, packed, dtype: levels.dtype }),
  ),
  lowers(COLUMNS, ({ geometry, inputs: [packed, ...rest], outputs: [columns] }, emit) => {
    const operands = Object.fromEntries(geometry.roles.map((role, at) => [role, rest[at]]));
    const given = operands as Record<Operand, Value>;
    emit.command(PREPARE_COLUMNS, { ...geometry, ...given, packed, columns });
  }),
];

/** What a product's command takes of its weights. */
export interface Packed {
  readonly weights: Value;
  readonly columns: Value;
}

export function packWeights(emit: Emitter, narrow: NarrowLinear, matrices: Matrices): Packed {
  const { linear, weights: format, x, y } = narrow;
  const { runs, length, n, batch, epilogueStride } = matrices;
  const count = sizeOf(batch.filter((_, index) => index % 2 === 0));
  const width = roundUp(n, emit.target.lanes);
  const inQuads = x !== undefined;
  const depth = times(runs, roundUp(length, inQuads ? QUAD : 1));
  // Products in float32 read a narrow panel as if it were whole, and drop what is not its own.
  const spare = QUAD * emit.target.lanes;
  const packed = {
    dtype: format.dtype,
    shape: [plus(sizeOf([count, depth, width]), spare * (inQuads ? MATRIX_DEPTH : 1))],
  };
  const [weights] = emit.fused(PACK, [linear.weights], { ...matrices, inQuads }, [packed]);

  const operands = { ...linear, weightScales: narrow.scales, weightZeros: narrow.zeros };
  const roles = OPERANDS.filter((role) => operands[role]);
  const grid = x && "scale" in x ? x : { scale: 1, zero: 0 };
  const geometry: Columns = {
    runs,
    length,
    n,
    inQuads,
    count,
    roles,
    epilogueStride,
    byColumn: format.byColumn,
    weightZero: (format.zero || 0) - (inQuads ? middleOf(format.dtype) : 0),
    xScale: grid.scale,
    xZero: grid.zero,
    yScale: y?.scale ?? 1,
    yShift: y ? y.zero + HALF : 0,
  };
  const inputs = [weights, ...roles.map((role) => operands[role] as Value)];
  const type = {
    dtype: "float32",
    shape: [plus(times(count, width), spare), COLUMN_NUMBERS],
  } as const;
  return { weights, columns: emit.fused(COLUMNS, inputs, geometry, [type])[0] };
}

/** One column of ones, whose products are the sums of the rows. */
export function packOnes(emit: Emitter, narrow: NarrowLinear, { runs, length }: Matrices): Packed {
  const { operation, shape, x } = narrow.linear;
  const ones: NarrowLinear = {
    linear: { operation, shape, x, weights: filled(emit, 1, [QUAD], "int8") },
    weights: { dtype: "int8", size: QUAD, byColumn: false, zero: 0 },
    x: narrow.x,
    scales: scalar(emit, 1, "float32"),
    zeros: undefined,
    ranges: undefined,
  };
  const strides = { strideRun: 0, strideK: 0, strideN: 0, epilogueStride: 0 };
  return packWeights(emit, ones, { runs, length, n: 1, batch: [], ...strides });
}
