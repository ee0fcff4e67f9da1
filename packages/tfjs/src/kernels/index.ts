import * as tf from "@tensorflow/tfjs";
import type { Tensor, TfnError } from "@tfn/core";
import { BACKEND_NAME, store } from "../store.ts";
import { ELEMENTWISE } from "./elementwise.ts";
import { IMAGE } from "./image.ts";
import { IRREGULAR } from "./irregular.ts";
import { borrow, type Inputs, type Kernel, type Kernels, scoped } from "./kernel.ts";
import { MOVEMENT } from "./movement.ts";
import { onCpu } from "./on-cpu.ts";
import { POOLING } from "./pooling.ts";
import { PRODUCTS } from "./products.ts";
import { REDUCTIONS } from "./reduction.ts";

const KERNELS: Kernels = {
  ...ELEMENTWISE,
  ...REDUCTIONS,
  ...MOVEMENT,
  ...PRODUCTS,
  ...POOLING,
  ...IMAGE,
  ...IRREGULAR,
};

function borrowAll(given: tf.NamedTensorInfoMap): Inputs {
  const inputs: Record<string, Tensor | Tensor[]> = {};
  for (const name in given) {
    const info = given[name];
    if (info) inputs[name] = Array.isArray(info) ? info.map(borrow) : borrow(info);
  }
  return inputs as Inputs;
}

const translate =
  (kernel: Kernel): tf.KernelFunc =>
  ({ inputs, attrs }) => {
    const result = scoped(() => kernel(borrowAll(inputs), attrs as never));
    return Array.isArray(result) ? result.map((one) => store.adopt(one)) : store.adopt(result);
  };

/** Shares the input's `dataId`, as `tf.memory()` expects. */
function view({ dataId, dtype }: tf.TensorInfo, shape: number[]): tf.TensorInfo {
  store.incRef(dataId as never);
  return { dataId, dtype, shape };
}

type Args = { inputs: Record<string, tf.Tensor>; attrs: tf.ReshapeAttrs & tf.ExpandDimsAttrs };

const VIEWS: Readonly<Record<string, (args: Args) => tf.TensorInfo>> = {
  Identity: ({ inputs: { x } }) => view(x, x.shape),
  Reshape({ inputs: { x }, attrs }) {
    const size = tf.util.sizeFromShape(x.shape);
    const shape = tf.util.inferFromImplicitShape(attrs.shape, size);
    tf.util.assert(
      tf.util.sizeFromShape(shape) === size,
      () =>
        `Cannot reshape [${x.shape}] to [${shape}]: they must have the same number of elements.`,
    );
    return view(x, shape);
  },
  ExpandDims({ inputs: { input }, attrs: { dim } }) {
    const rank = input.shape.length;
    tf.util.assert(dim >= -rank - 1, () => `Axis must be in the interval [${-rank - 1}, ${rank}]`);
    return view(input, input.shape.toSpliced(dim < 0 ? rank + 1 + dim : dim, 0, 1));
  },
};

/**
 * TF.js takes some inputs to these that TensorFlow refuses: strings to order, and rows that leave
 * values over. So its own kernel has the last word on whatever tfn refuses.
 */
const LAXER = new Set([...Object.keys(IRREGULAR), "Greater", "GreaterEqual", "Less", "LessEqual"]);

const orOnCpu =
  (name: string, kernel: tf.KernelFunc): tf.KernelFunc =>
  (args) => {
    try {
      return kernel(args);
    } catch (error) {
      if ((error as TfnError).code !== "INVALID_ARGUMENT") throw error;
      return onCpu(name)(args);
    }
  };

export function registerKernels(): void {
  const register = (kernelName: string, kernelFunc: tf.KernelFunc): void =>
    tf.registerKernel({ kernelName, backendName: BACKEND_NAME, kernelFunc });
  for (const [name, kernel] of Object.entries(KERNELS))
    register(name, LAXER.has(name) ? orOnCpu(name, translate(kernel)) : translate(kernel));
  for (const [name, kernel] of Object.entries(VIEWS)) register(name, kernel as never);
  // Painting a canvas is no arithmetic.
  register("Draw", onCpu("Draw"));
}
