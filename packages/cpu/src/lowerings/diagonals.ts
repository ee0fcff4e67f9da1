import type { Instruction, Lowerings } from "@tfn/compiler";
import {
  type Diagonals,
  forOps,
  larger,
  minus,
  plus,
  type StridedView,
  smaller,
  times,
} from "@tfn/core/internal";
import { BAND } from "../commands/movement.ts";
import { lowering } from "../lowering.ts";
import { copy, copyInto, fill, widthOf } from "../movement/copy.ts";

type DiagonalOp = Instruction<Diagonals, { align?: string }>;

/** Where each diagonal lies in the matrices, and where in the packed form. */
function diagonalViews({ geometry, attrs }: DiagonalOp): [StridedView, StridedView][] {
  const { matrices, rows, columns, low, high, length } = geometry;
  const [above, below] = (attrs.align ?? "LEFT_LEFT").split("_");
  const count = high - low + 1;
  return Array.from({ length: count }, (_, index) => {
    const k = high - index;
    const size = larger(0, smaller(plus(rows, Math.min(k, 0)), minus(columns, Math.max(k, 0))));
    const isLeft = (k >= 0 && above === "LEFT") || (k <= 0 && below === "LEFT");
    const shape = [matrices, size];
    return [
      {
        offset: k > 0 ? k : times(-k, columns),
        shape,
        strides: [times(rows, columns), plus(columns, 1)],
      },
      {
        offset: plus(times(index, length), isLeft ? 0 : minus(length, size)),
        shape,
        strides: [times(count, length), 1],
      },
    ];
  });
}

export const diagonalLowerings: Lowerings = {
  ...forOps(
    "Diag MatrixDiag MatrixDiagV2 MatrixDiagV3",
    lowering((instruction: DiagonalOp, emit) => {
      const { inputs, outputs } = instruction;
      fill(emit, inputs[4], outputs[0]);
      for (const [matrix, packed] of diagonalViews(instruction)) {
        copy(emit, inputs[0], packed, outputs[0], matrix);
      }
    }),
  ),
  ...forOps(
    "DiagPart MatrixDiagPart MatrixDiagPartV2 MatrixDiagPartV3",
    lowering((instruction: DiagonalOp, emit) => {
      const { inputs, outputs, geometry } = instruction;
      if (geometry.low < geometry.high) fill(emit, inputs[2], outputs[0]);
      for (const [matrix, packed] of diagonalViews(instruction)) {
        copy(emit, inputs[0], matrix, outputs[0], packed);
      }
    }),
  ),
  ...forOps(
    "MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3",
    lowering((instruction: DiagonalOp, emit) => {
      const { inputs, outputs } = instruction;
      copyInto(emit, inputs[0], outputs[0]);
      for (const [matrix, packed] of diagonalViews(instruction)) {
        copy(emit, inputs[1], packed, outputs[0], matrix);
      }
    }),
  ),
  MatrixBandPart: lowering(({ inputs: [x], outputs: [y], geometry }: DiagonalOp, emit) =>
    emit.command(BAND, { ...geometry, x, y, width: widthOf(x) }),
  ),
};
