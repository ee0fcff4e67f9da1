import { add, list, sparse, x, z } from "./declare.ts";

for (const [a, b] of [
  [false, false],
  [true, false],
  [false, true],
  [true, true],
]) {
  const [left, right] = [a ? [3, 2] : [2, 3], b ? [4, 3] : [3, 4]];
  for (const make of [x, z]) {
    add("MatMul", () => [make(left), make(right)], { transpose_a: a, transpose_b: b });
    add("BatchMatMulV2", () => [make([2, 1, ...left]), make([3, ...right])], {
      adj_x: a,
      adj_y: b,
    });
    add("BatchMatMulV2", () => [make([2, ...left]), make(right)], { adj_x: a, adj_y: b });
    add("SparseTensorDenseMatMul", () => [sparse()[0], make([3]), sparse()[2], make(right)], {
      adjoint_a: a,
      adjoint_b: b,
    });
  }
}
add("BatchMatMul", () => [x([2, 2, 3]), x([2, 3, 2])]);
add("BatchMatMulV3", () => [x([2, 3]), x([2, 3, 2])], { Tout: "float64" });
for (const [equation, ...shapes] of [
  ["bqhd,bkhd->bhqk", [2, 3, 2, 4], [2, 5, 2, 4]],
  ["...ij,...jk->...ik", [2, 1, 2, 3], [4, 3, 2]],
  ["a...b,bc->c...", [2, 3, 4], [4, 2]],
  ["iij,k->j", [3, 3, 2], [2]],
  ["ii->", [3, 3]],
  ["ijk->kj", [2, 3, 4]],
  [",i->i", [], [3]],
])
  add("Einsum", () => [list(...shapes.map((shape) => x(shape)))], { equation });
add("Einsum", () => [list(z([2, 3]), z([3]))], { equation: "ij,j->i" });
