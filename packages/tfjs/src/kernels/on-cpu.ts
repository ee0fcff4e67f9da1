import * as tf from "@tensorflow/tfjs";
import { store } from "../store.ts";

/** Runs a kernel of TF.js's cpu backend on copies of the inputs, and copies its results back. */
export const onCpu =
  (name: string): tf.KernelFunc =>
  ({ inputs, attrs }) => {
    const backend = tf.findBackend("cpu");
    const made = new Set<object>();
    const there = ({ dataId, shape, dtype }: tf.TensorInfo): tf.TensorInfo => {
      const copy = backend.write(store.readSync(dataId as never), shape, dtype);
      made.add(copy);
      return { dataId: copy, shape, dtype };
    };
    const back = ({ dataId, shape, dtype }: tf.TensorInfo): tf.TensorInfo => {
      made.add(dataId);
      return { dataId: store.write(backend.readSync(dataId), shape, dtype), shape, dtype };
    };
    try {
      const copies = Object.entries(inputs).map(([key, input]) => [
        key,
        Array.isArray(input) ? input.map(there) : input && there(input),
      ]);
      const { kernelFunc } = tf.getKernel(name, "cpu");
      const result = kernelFunc({ inputs: Object.fromEntries(copies), backend, attrs });
      return Array.isArray(result) ? result.map(back) : back(result);
    } finally {
      for (const dataId of made) backend.disposeData(dataId, true);
    }
  };
