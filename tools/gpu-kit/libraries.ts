/** How each library runs a network at its fastest. */
import * as tfjs from "@tensorflow/tfjs-core";
import * as tfn from "@tfn/core";
import type { Library, Network, Tensor } from "./networks.ts";

export interface Contender extends Library {
  /** The first `fixed` inputs keep their sizes. The rest may grow along axis 1. */
  compile(network: Network, fixed: number): (...inputs: Tensor[]) => Promise<Tensor[]>;
}

const shared = tfn as unknown as typeof tfjs;

/** On whichever backend is active. */
export const TFN: Contender = {
  tf: shared,
  filter(kind, x, { weights, bias }, stride, activation) {
    const y = shared.add(shared[kind](x as never, weights as never, stride, "same"), bias);
    return activation === "linear" ? y : shared[activation](y);
  },
  dense: (x, { weights, bias }) => shared.add(shared.matMul(x, weights), bias),
  compile(network, fixed) {
    const compiled = tfn.jit((same: Tensor[], growing: Tensor[]) => network(...same, ...growing), {
      freeAxes: [null, [1]],
    });
    return (...inputs) => compiled.run([inputs.slice(0, fixed), inputs.slice(fixed)]);
  },
};

/** Its fused ops, as its converter would choose them, without the cost of its graph executor. */
const TFJS: Contender = {
  tf: tfjs,
  filter: (kind, x, { weights, bias }, strides, activation) =>
    tfjs.fused[kind]({ x, filter: weights, bias, strides, pad: "same", activation } as never),
  dense: (a, { weights, bias }) => tfjs.fused.matMul({ a, b: weights, bias }),
  compile:
    (network) =>
    async (...inputs) =>
      tfjs.tidy(() => network(...inputs)),
};

/** TF.js expects a page's globals, which must be there before its backend is imported. */
export async function startTfjs(): Promise<Contender> {
  const { create, globals } = await import("webgpu");
  Object.assign(globalThis, globals, { navigator: { gpu: create([]) } });
  await import("@tensorflow/tfjs-backend-webgpu");
  tfjs.env().set("PROD", true);
  if (!(await tfjs.setBackend("webgpu"))) throw new Error("TF.js's WebGPU backend did not start.");
  return TFJS;
}
