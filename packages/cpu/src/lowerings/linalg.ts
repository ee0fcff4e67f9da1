import {
  broadcast,
  cast,
  type Instruction,
  type Lowering,
  type Lowerings,
  scalar,
  type Value,
} from "@tfn/compiler";
import type { DType } from "@tfn/core";
import { isComplex, isInteger, quotient, sizeOf } from "@tfn/core/internal";
import { FACTOR } from "../commands/linalg.ts";
import { type Emitter, lowering } from "../lowering.ts";

type Routine = (typeof FACTOR.layout.routine)[number];

/** Every dtype is factored in double precision. */
function factor(routine: Routine, { inputs, outputs, attrs }: Instruction, emit: Emitter): void {
  const wide: DType = isComplex(inputs[0].dtype) ? "complex128" : "float64";
  const batchShape = (inputs.length > 1 ? outputs : inputs)[0].shape.slice(0, -2);
  const [a, b] = inputs.map((input) =>
    broadcast(emit, cast(emit, input, wide), [...batchShape, ...input.shape.slice(-2)]),
  );
  const batch = sizeOf(batchShape);
  const [rows, columns] = a.shape.slice(-2);
  const [long, short] = [Math.max(rows, columns), Math.min(rows, columns)];
  const room = (size: number, dtype: DType = wide): Value => emit.temporary(dtype, [batch, size]);

  const hasVectors = attrs.compute_uv !== false && attrs.compute_v !== false;
  const isWanted = (port: number): boolean => hasVectors || port === 0;
  // The kernel writes the shorter side's vectors even when they are not wanted.
  const buffers = outputs.map(({ dtype, size }, port) =>
    room(
      isWanted(port) ? quotient(size, batch || 1) : short * short,
      isInteger(dtype) ? "int32" : wide,
    ),
  );
  if (routine === "svd" || routine === "eigh") {
    buffers.push(room((2 * long + short + 1) * short + 2 * (long + short)));
  } else if (routine === "qr") buffers.push(room(rows * columns + 2 * (long + short)));
  else if (routine !== "cholesky" && routine !== "lu") {
    buffers.push(room(rows * columns));
    if (!/Lower|Upper/.test(routine)) buffers.push(room(rows, "int32"));
  }
  const widest = outputs[routine !== "svd" ? 0 : rows < columns ? 2 : 1];
  emit.command(
    FACTOR,
    {
      routine,
      a,
      b,
      buffers,
      batch,
      rows,
      columns,
      strides: buffers.map(({ byteLength }) => (batch ? quotient(byteLength, batch) : 0)),
      width: widest.shape.at(-1) ?? 0,
      isAdjoint: attrs.adjoint === true,
      isComplex: wide === "complex128",
    },
    (_, matrix) => `matrix ${matrix} of the batch is not invertible.`,
  );
  outputs.forEach((output, port) => {
    const result = isWanted(port)
      ? emit.view(buffers[port], buffers[port].dtype, output.shape)
      : scalar(emit, 0, output.dtype);
    emit.alias(output, cast(emit, result, output.dtype));
  });
}

const by = (routine: Routine): Lowering =>
  lowering((instruction: Instruction, emit) => factor(routine, instruction, emit));

export const linalgLowerings: Lowerings = {
  Cholesky: by("cholesky"),
  Lu: by("lu"),
  MatrixDeterminant: by("determinant"),
  LogMatrixDeterminant: by("logDeterminant"),
  MatrixInverse: by("solve"),
  MatrixSolve: by("solve"),
  MatrixTriangularSolve: lowering((solve: Instruction, emit) =>
    factor(solve.attrs.lower === solve.attrs.adjoint ? "solveUpper" : "solveLower", solve, emit),
  ),
  Qr: by("qr"),
  Svd: by("svd"),
  SelfAdjointEigV2: by("eigh"),
};
