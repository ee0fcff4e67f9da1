import { add, x, z } from "./declare.ts";

/** Hermitian and positive definite. */
function definite(make, batch, n) {
  const matrix = make([...batch, n, n], -0.4, 0.4);
  const width = matrix.isComplex ? 2 : 1;
  const values = matrix.values.map((value, at) => {
    const [part, column, row] = [
      at % width,
      Math.floor(at / width) % n,
      Math.floor(at / width / n) % n,
    ];
    const mirror = matrix.values[at + (column - row) * (n - 1) * width];
    return part ? value - mirror : value + mirror + (row === column ? 3 : 0);
  });
  return { ...matrix, values };
}

for (const make of [x, z]) {
  const regular = () => {
    const [a, b] = [definite(make, [2], 3), make([2, 3, 3], -0.3, 0.3)];
    return { ...a, values: a.values.map((value, index) => value + b.values[index]) };
  };
  add("Cholesky", () => [definite(make, [2], 3)], {}, { hermitian: true, once: true });
  add("MatrixDeterminant", () => [regular()]);
  add("LogMatrixDeterminant", () => [regular()], {}, { outputs: [1] });
  for (const adjoint of [false, true]) {
    add("MatrixInverse", () => [regular()], { adjoint });
    add("MatrixSolve", () => [regular(), make([2, 3, 2])], { adjoint });
    add("MatrixTriangularSolve", () => [regular(), make([3, 2])], { adjoint, lower: adjoint });
  }
  const skewed = (shape) => {
    const matrix = make(shape);
    return { ...matrix, values: matrix.values.map((value) => Math.sin(3 * value * value)) };
  };
  for (const shape of [
    [3, 3],
    [2, 4, 2],
    [2, 4],
  ]) {
    add("Qr", () => [skewed(shape)]);
    add("Svd", () => [skewed(shape)], { compute_uv: false }, { outputs: [0], once: make === z });
    if (make === x) add("Svd", () => [skewed(shape)], {}, { squared: [1, 2] });
  }
  add(
    "SelfAdjointEigV2",
    () => [skewed([3, 3])],
    { compute_v: false },
    { outputs: [0], once: make === z },
  );
  if (make === x) add("SelfAdjointEigV2", () => [skewed([2, 3, 3])], {}, { squared: [1] });
}
