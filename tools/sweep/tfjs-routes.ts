/** Calls TF.js's functions, with tfn as its backend. */
import type { Tensor } from "@tfn/core";
import * as tf from "@tfn/tfjs";
import { toTfjs } from "../../packages/tfjs/src/store.ts";
import type { SweepCall } from "./call.ts";
import type { Route } from "./routes.ts";
import { type TfjsDef, tfjsDefs } from "./tfjs-ops.ts";

const MOST_ELEMENTS_READ = 1 << 16;

function perform({ op, inputs, attrs }: SweepCall, tensors: tf.Tensor[]): tf.Tensor[] {
  const def = tfjsDefs().get(op) as TfjsDef;
  const args = new Map<string, unknown>();
  for (const [name, value] of Object.entries(attrs)) {
    const isJson = def.attrs.some((attr) => attr.name === name && attr.kind === "string");
    args.set(
      name,
      isJson ? JSON.parse(value as string) : Array.isArray(value) && value.map(Number),
    );
  }
  def.inputs.forEach(({ name, numberAttr }, index) => {
    const list = tensors.splice(0, inputs[index].length);
    args.set(name, numberAttr ? list : list[0]);
  });
  const path = op.split(".").slice(1);
  const call = path.reduce((space, name) => Reflect.get(space, name), tf as object);
  const given = def.parameters.map((name) => args.get(name));
  const list = def.takesObject ? [Object.fromEntries(args)] : given;
  const result = Reflect.apply(call as () => unknown, tf, op === "tf.einsum" ? given.flat() : list);
  return tf.tensor_util.getTensorsInContainer(result as tf.TensorContainer);
}

/** TF.js has scopes of its own, so nothing is left for the caller. */
const inTfjs =
  (body: (call: SweepCall, tensors: tf.Tensor[]) => tf.Tensor[]): Route =>
  (call, data) => {
    tf.tidy(() => {
      const tensors = data.map((tensor: Tensor) => toTfjs(tensor.share()));
      for (const result of body(call, tensors))
        if (result.size <= MOST_ELEMENTS_READ) result.dataSync();
    });
    return [];
  };

export const TFJS_ROUTES: Readonly<Record<string, Route>> = {
  eager: inTfjs(perform),
  // The only way to the gradients' kernels.
  gradient: inTfjs((call, tensors) => {
    // TF.js's own gradient of it loops once for each repeat.
    if (call.op === "tf.tile") return [];
    const loss = (): tf.Scalar => tf.sum(perform(call, [...tensors])[0]);
    const floats = tensors.filter(({ dtype }) => dtype === "float32");
    const engine = tf.engine();
    try {
      return engine.gradients(loss, floats, undefined, true).grads.filter(Boolean);
    } finally {
      // After an error, TF.js keeps what its tape has saved, on any backend.
      for (const { saved } of engine.state.activeTape ?? []) tf.dispose(saved);
    }
  }),
};
