/** Gathers and scatters of strings. The kernels index positions, so no string is hashed. */
import { op } from "../dispatch/execute-op.ts";
import { type Implementations, implement } from "../dispatch/implementation.ts";
import { type Call, forOps } from "../rules/rule.ts";
import { type Shape, sizeOf } from "../tensor/shape.ts";
import { fromHost, type Tensor } from "../tensor/tensor.ts";

const NO_BYTES = new Uint8Array(0);

/** They count from 1, because a skipped index gives 0. */
const positionsIn = (shape: Shape): Tensor =>
  op("Reshape", [op("Range", [1, sizeOf(shape) + 1, 1], { Tidx: "int32" }), shape]);

function gather([x, ...rest]: readonly Tensor[], call: Call): Tensor[] {
  const strings = x.host<Uint8Array[]>();
  const picked = op(call.op, [positionsIn(x.shape), ...rest], { ...call.attrs, Tparams: "int32" });
  const data = Array.from(picked.host<Int32Array>(), (place) => strings[place - 1] ?? NO_BYTES);
  return [fromHost({ dtype: "string", shape: picked.shape, data })];
}

/** Strings that meet at one place are joined. */
function scatter([indices, updates]: readonly Tensor[], { attrs, outputs }: Call): Tensor[] {
  const { shape, size } = outputs[0];
  const { bad_indices_policy } = attrs;
  const places = op("GatherNd", [positionsIn(shape), indices], {
    bad_indices_policy,
  }).host<Int32Array>();
  const strings = updates.host<Uint8Array[]>();
  const lengths = new Float64Array(size + 1);
  const starts = strings.map(({ length }, index) => {
    lengths[places[index]] += length;
    return lengths[places[index]] - length;
  });
  const joined = Array.from(lengths, (length) => (length > 0 ? new Uint8Array(length) : NO_BYTES));
  strings.forEach((bytes, index) => {
    joined[places[index]].set(bytes, starts[index]);
  });
  return [fromHost({ dtype: "string", shape, data: joined.slice(1) })];
}

export const stringIndexingKernels: Implementations = {
  ...forOps(
    "Gather GatherV2 GatherNd",
    implement(gather, { supports: ({ Tparams }) => Tparams === "string" }),
  ),
  ScatterNd: implement(scatter, { supports: ({ T }) => T === "string" }),
};
