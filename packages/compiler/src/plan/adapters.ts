/** Implementations that serve one dtype with another's kernels. */

import type { DType, Tensor } from "@tfn/core";
import {
  type Attrs,
  applyOp,
  type Call,
  fromHost,
  type Implementation,
  implement,
  isHalf,
  keyOfBytes,
  type OpDef,
} from "@tfn/core/internal";

export function retyped(def: OpDef, attrs: Attrs, from: readonly DType[], to: DType): Attrs {
  const swap = (dtype: DType): DType => (from.includes(dtype) ? to : dtype);
  const changed = { ...attrs };
  for (const { name, kind, list } of def.attrs) {
    if (kind === "type")
      changed[name] = list ? (attrs[name] as DType[]).map(swap) : swap(attrs[name] as DType);
  }
  return changed;
}

const cast = (tensor: Tensor, DstT: DType): Tensor =>
  tensor.dtype === DstT ? tensor : applyOp("Cast", [tensor], { DstT })[0];

export const inFloat32: Implementation = implement((inputs, { op, def, attrs, outputs }: Call) => {
  const wide = inputs.map((input) => (isHalf(input.dtype) ? cast(input, "float32") : input));
  const results = applyOp(op, wide, retyped(def, attrs, ["float16", "bfloat16"], "float32"));
  return results.map((result, port) => cast(result, outputs[port].dtype));
});

/** Equal strings get equal indices, and "" gets 0, so comparing and zero-filling work too. */
export const onStringIndices: Implementation = implement(
  (inputs, { op, def, attrs, outputs }: Call) => {
    const strings: Uint8Array[] = [new Uint8Array(0)];
    const indices = new Map([["", 0]]);
    const indexOf = (bytes: Uint8Array): number => {
      const key = keyOfBytes(bytes);
      if (!indices.has(key)) indices.set(key, strings.push(bytes) - 1);
      return indices.get(key) as number;
    };
    const encoded = inputs.map((input) =>
      input.dtype === "string"
        ? fromHost({
            dtype: "int32",
            shape: input.shape,
            data: Int32Array.from(input.host<Uint8Array[]>(), indexOf),
          })
        : input,
    );
    return applyOp(op, encoded, retyped(def, attrs, ["string"], "int32")).map((result, port) =>
      outputs[port].dtype === "string"
        ? fromHost({
            dtype: "string",
            shape: result.shape,
            data: Array.from(result.host<Int32Array>(), (index) => strings[index]),
          })
        : result,
    );
  },
);
