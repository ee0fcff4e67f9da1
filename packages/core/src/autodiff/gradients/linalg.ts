/** Solvers and factorisations, of batches of matrices. */
import { add, divNoNan, mul, sub } from "../../api/arithmetic.ts";
import { real } from "../../api/complex.ts";
import { cast, eye } from "../../api/creation.ts";
import { neg, square } from "../../api/math.ts";
import { axesBelow } from "../../api/operands.ts";
import { expandDims, transpose } from "../../api/shapes.ts";
import { concat, split } from "../../api/slicing.ts";
import { executeOp, op } from "../../dispatch/execute-op.ts";
import { unary } from "../../ops/apply.ts";
import { TfnError } from "../../support/errors.ts";
import { isComplex } from "../../tensor/dtype.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { type Gradients, gradient, type Step } from "../gradient.ts";
import { allOf, conjugate, related, withShape } from "./helpers.ts";
import { batched } from "./products.ts";

const times = (a: Tensor, b: Tensor): Tensor => batched(a, b, false, false);
const adjointTimes = (a: Tensor, b: Tensor): Tensor => batched(a, b, true, false);
const timesAdjoint = (a: Tensor, b: Tensor): Tensor => batched(a, b, false, true);
const adjoint = (x: Tensor): Tensor =>
  transpose(x, [...axesBelow(x.rank - 2), x.rank - 1, x.rank - 2], isComplex(x.dtype));
const triangle = (x: Tensor, lower = true): Tensor =>
  op("MatrixBandPart", [x, lower ? -1 : 0, lower ? 0 : -1]);
const identityLike = ({ shape, dtype }: Tensor): Tensor =>
  eye(shape[shape.length - 1], undefined, [], dtype);
/** The lower triangle, with half of the diagonal. */
const halfTriangle = (x: Tensor): Tensor => mul(triangle(x), sub(1, mul(identityLike(x), 0.5)));
const inverseAdjoint = (x: Tensor): Tensor => op("MatrixInverse", [x], { adjoint: true });
const perMatrix = (x: Tensor): Tensor => withShape(x, [...x.shape, 1, 1]);
/** 1 ÷ (vⱼ - vᵢ) in row i and column j, and 0 where the two are equal. */
const inverseGaps = (values: Tensor): Tensor =>
  divNoNan(1, sub(expandDims(values, -2), expandDims(values, -1)));

/** For an output that is real, though its dtype is complex. */
const realPart = (dy: Tensor): Tensor => cast(real(dy), dy.dtype);

function refuse(what: string): never {
  throw new TfnError("NO_GRADIENT", `there is no gradient ${what}.`);
}

/** As in TensorFlow, the input is taken to be Hermitian, so the gradient is too. */
function ofCholesky(dy: Tensor, _: readonly Tensor[], { y }: Step): Tensor {
  const solve = (x: Tensor): Tensor => op("MatrixTriangularSolve", [y, x], { adjoint: true });
  const dx = solve(adjoint(solve(halfTriangle(adjointTimes(y, dy)))));
  return mul(add(dx, adjoint(dx)), 0.5);
}

const solver = /* @__PURE__ */ gradient("all", (dy, [matrix], { op: name, attrs, y }) => {
  const byRightSide = related(name, [matrix, dy], { ...attrs, adjoint: !attrs.adjoint });
  const byMatrix = (): Tensor => {
    const full = neg(attrs.adjoint ? timesAdjoint(y, byRightSide) : timesAdjoint(byRightSide, y));
    return name === "MatrixSolve" ? full : triangle(full, attrs.lower as boolean);
  };
  return [byMatrix, byRightSide];
});

/** For a square `r`. */
function ofTallQr(q: Tensor, r: Tensor, dq: Tensor, dr: Tensor): Tensor {
  const half = halfTriangle(sub(timesAdjoint(r, dr), adjointTimes(dq, q)));
  const sum = add(dq, times(q, add(half, adjoint(half))));
  return adjoint(op("MatrixTriangularSolve", [r, adjoint(sum)], { lower: false }));
}

function ofQr(_: Tensor, [x]: readonly Tensor[], step: Step): Tensor {
  const [[q, r], [dq, dr]] = [step.outputs, allOf(step)];
  const [rows, columns] = x.shape.slice(-2);
  if (rows > columns && step.attrs.full_matrices)
    refuse("for the full factors of a tall matrix, which are not unique");
  if (rows >= columns) return ofTallQr(q, r, dq, dr);
  const [[, rest], [rSquare], [drSquare, drRest]] = [x, r, dr].map((wide) =>
    split(wide, [rows, -1], -1),
  );
  return concat(
    [ofTallQr(q, rSquare, add(dq, timesAdjoint(rest, drRest)), drSquare), times(q, drRest)],
    -1,
  );
}

/** The op reads only the lower triangle, so that is where the gradient goes. */
function ofEigen(dValues: Tensor, [x]: readonly Tensor[], { attrs, outputs, dys }: Step): Tensor {
  const [values, vectors] = attrs.compute_v ? outputs : executeOp("SelfAdjointEigV2", [x]);
  let inner = unary("MatrixDiag", dValues);
  if (attrs.compute_v && dys[1])
    inner = add(inner, mul(inverseGaps(values), adjointTimes(vectors, dys[1])));
  const dx = times(vectors, timesAdjoint(inner, vectors));
  return halfTriangle(add(dx, adjoint(dx)));
}

function ofSvd(ds: Tensor, [x]: readonly Tensor[], step: Step): Tensor {
  const { attrs, dys } = step;
  const [rows, columns] = x.shape.slice(-2);
  const isThin = attrs.compute_uv && (!attrs.full_matrices || rows === columns);
  const [s, u, v] = isThin ? step.outputs : executeOp("Svd", [x]);
  if (!attrs.compute_uv || !(dys[1] || dys[2]))
    return timesAdjoint(mul(u, expandDims(realPart(ds), -2)), v);
  if (!isThin)
    refuse("for the full singular vectors of a matrix that is not square, which are not unique");
  if (isComplex(x.dtype)) refuse("for complex singular vectors, whose phases are arbitrary");
  const [, du, dv] = allOf(step);
  const [asRow, asColumn, gaps] = [expandDims(s, -2), expandDims(s, -1), inverseGaps(square(s))];
  const turn = (basis: Tensor, dBasis: Tensor): Tensor => {
    const overlap = adjointTimes(basis, dBasis);
    return mul(gaps, sub(overlap, adjoint(overlap)));
  };
  const outside = (basis: Tensor, dBasis: Tensor): Tensor =>
    divNoNan(sub(dBasis, times(basis, adjointTimes(basis, dBasis))), asRow);
  const inner = add(
    unary("MatrixDiag", ds),
    add(mul(turn(u, du), asRow), mul(turn(v, dv), asColumn)),
  );
  return add(
    timesAdjoint(add(times(u, inner), outside(u, du)), v),
    timesAdjoint(u, outside(v, dv)),
  );
}

export const linalgGradients = (): Gradients => ({
  Cholesky: gradient("outputs", ofCholesky),
  MatrixInverse: gradient("outputs", (dy, _, { y, attrs }) => {
    const dx = neg(adjointTimes(y, timesAdjoint(dy, y)));
    return attrs.adjoint ? adjoint(dx) : dx;
  }),
  MatrixSolve: solver,
  MatrixTriangularSolve: solver,
  MatrixDeterminant: gradient("all", (dy, [x], { y }) =>
    mul(perMatrix(mul(dy, conjugate(y))), inverseAdjoint(x)),
  ),
  LogMatrixDeterminant: gradient("inputs", (_, [x], { dys: [dSign, dLog] }) => {
    if (dSign && isComplex(x.dtype)) refuse("for the sign of a complex determinant");
    return [dLog ? mul(perMatrix(realPart(dLog)), inverseAdjoint(x)) : null];
  }),
  Qr: gradient("all", ofQr),
  SelfAdjointEigV2: gradient("all", ofEigen),
  Svd: gradient("all", ofSvd),
});
