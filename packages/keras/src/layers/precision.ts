/**
 * Half-precision models compute in float32, which on a CPU is faster as well as more accurate. Only
 * their inputs and outputs have the dtypes that they have in Keras.
 */
import type { DType } from "@tfn/core";
import { isFloat, isHalf } from "@tfn/core/internal";
import type { Layer } from "./layer.ts";
import type { Network } from "./network.ts";
import type { SymbolicTensor } from "./symbolic-tensor.ts";

function halfOf(layer: Layer): DType | undefined {
  const last = layer.className === "Pipeline" && [...layer.children.values()].at(-1);
  return last ? halfOf(last) : (layer.halfPolicy?.replace("mixed_", "") as DType | undefined);
}

/** Gives the dtype that Keras would give each of a network's values. */
export function declaredDtypes({ nodes }: Network): (symbol: SymbolicTensor) => DType {
  const halves = new Map<SymbolicTensor, DType | undefined>();
  const declared = (symbol: SymbolicTensor): DType =>
    (symbol.dtype === "float32" && (halves.get(symbol) ?? halfOf(symbol.layer))) || symbol.dtype;
  for (const { layer, sources, outputs } of nodes) {
    const { wiring } = layer as { wiring?: Network };
    // A keras.ops function has no policy: it follows its operands, unless it is told a dtype.
    const follows = layer.kind.inputs === "operands" && !(layer.config as { dtype?: DType }).dtype;
    const [first, ...others] = follows ? sources.map(declared).filter(isFloat) : [];
    const shared = others.every((dtype) => dtype === first) ? first : undefined;
    const inner = wiring?.outputs.map(declaredDtypes(wiring));
    outputs.forEach((symbol, port) => {
      const dtype = inner?.[port] ?? shared;
      if (dtype && isHalf(dtype)) halves.set(symbol, dtype);
    });
  }
  return declared;
}
