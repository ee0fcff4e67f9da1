/** Small TF.js graph models, made in memory. */
const float = { type: "DT_FLOAT" };
const input = (name: string, ...sizes: number[]) => ({
  name,
  op: "Placeholder",
  attr: { dtype: float, shape: { shape: { dim: sizes.map((size) => ({ size })) } } },
});
const node = (name: string, op: string, input: string[], attr = {}) => ({
  name,
  op,
  input,
  attr: { T: float, ...attr },
});

function artifactsOf(nodes, weights: Record<string, [number[], Float32Array | Int32Array]>) {
  const entries = Object.entries(weights);
  const isFloat = (data) => data instanceof Float32Array;
  const constants = entries.map(([name, [, data]]) => ({
    name,
    op: "Const",
    attr: { dtype: isFloat(data) ? float : { type: "DT_INT32" } },
  }));
  return {
    modelTopology: { node: [...constants, ...nodes], versions: { producer: 1000 } },
    weightSpecs: entries.map(([name, [shape, data]]) => ({
      name,
      shape,
      dtype: isFloat(data) ? "float32" : "int32",
    })),
    weightData: entries.map(([, [, data]]) => data.buffer),
  };
}

/** y = relu(reshape(x, [-1, 4]) @ w). */
export const dense = () =>
  artifactsOf(
    [
      input("x", -1, 2, 2),
      node("flat", "Reshape", ["x", "shape"]),
      node("product", "MatMul", ["flat", "w"]),
      node("y", "Relu", ["product"]),
    ],
    { shape: [[2], Int32Array.of(-1, 4)], w: [[4, 2], Float32Array.of(1, -1, 2, -2, 3, -3, 4, 4)] },
  );

/** The positions of the positive elements. */
export const positives = () =>
  artifactsOf(
    [
      input("x", -1),
      node("isPositive", "Greater", ["x", "zero"]),
      node("y", "Where", ["isPositive"], { T: { type: "DT_BOOL" } }),
    ],
    { zero: [[], Float32Array.of(0)] },
  );

export const noisy = () =>
  artifactsOf(
    [
      input("x", 8),
      node("noise", "RandomUniform", ["shape"], { dtype: float }),
      node("y", "AddV2", ["x", "noise"]),
    ],
    { shape: [[1], Int32Array.of(8)] },
  );

/** x, reshaped as a second input says. */
export const reshaped = () =>
  artifactsOf([input("x", 4), input("sizes", 2), node("y", "Reshape", ["x", "sizes"])], {});
