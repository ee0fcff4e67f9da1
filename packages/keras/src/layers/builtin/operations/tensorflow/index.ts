/** TensorFlow's functions, as Keras 2 models call them, by the names that files have. */

import type { Tensor } from "@tfn/core";
import { opDefIfAny } from "@tfn/core/internal";
import { type Signature, withDefaults } from "../signature.ts";
import type { Functions } from "./arguments.ts";
import { ARRAY_FUNCTIONS } from "./arrays.ts";
import { BACKEND_FUNCTIONS } from "./backend.ts";
import { IMAGE_FUNCTIONS } from "./image.ts";
import { INDEXING_FUNCTIONS } from "./indexing.ts";
import { LINALG_FUNCTIONS } from "./linalg.ts";
import { MATH_FUNCTIONS } from "./math.ts";
import { NETWORK_FUNCTIONS } from "./network.ts";
import { RANDOM_FUNCTIONS } from "./random.ts";
import { runOp, signatureOfOp, suitsLayer } from "./raw.ts";
import { SIGNAL_FUNCTIONS } from "./signal.ts";
import { OTHER_NAMES, TF_SIGNATURES, WRAPPED_OPS } from "./signatures.gen.ts";
import { STRING_FUNCTIONS } from "./strings.ts";
import { renamedFor, SUCCESSORS } from "./version-1.ts";
import { WINDOW_FUNCTIONS } from "./windows.ts";

const FUNCTIONS: Functions = {
  ...ARRAY_FUNCTIONS,
  ...BACKEND_FUNCTIONS,
  ...IMAGE_FUNCTIONS,
  ...INDEXING_FUNCTIONS,
  ...LINALG_FUNCTIONS,
  ...MATH_FUNCTIONS,
  ...NETWORK_FUNCTIONS,
  ...RANDOM_FUNCTIONS,
  ...SIGNAL_FUNCTIONS,
  ...STRING_FUNCTIONS,
  ...WINDOW_FUNCTIONS,
};

/** Hints, checks and labels. A `seed` is one too, since only TensorFlow can draw TensorFlow's numbers. */
export const HARMLESS_ARGUMENTS =
  `name a_is_sparse b_is_sparse grad_a grad_b optimize partition_strategy seed
  stable use_cudnn_on_gpu validate_args validate_indices`.split(/\s+/);

export interface Definition {
  readonly signature: Signature;
  /** The parameters that are not honoured, with the defaults that they must keep. */
  readonly assumed: Signature;
  readonly isRandom: boolean;
  /** Takes every parameter. */
  run(args: Signature): Tensor | Tensor[];
}

const own = <T>(table: Readonly<Record<string, T>>, key: string): T | undefined =>
  Object.hasOwn(table, key) ? table[key] : undefined;

/** Undefined for a function that tfn lacks. */
export function tfFunction(given: string): Definition | undefined {
  const name = own(OTHER_NAMES, given) ?? given;
  const opDef = name.startsWith("raw_ops.") ? opDefIfAny(name.slice("raw_ops.".length)) : undefined;
  const signature = opDef ? signatureOfOp(opDef) : own(TF_SIGNATURES, name);
  if (!signature) return undefined;

  const implementation = own(FUNCTIONS, name);
  if (implementation) {
    const parameters = Object.keys(signature).filter((key) => !HARMLESS_ARGUMENTS.includes(key));
    const unread = parameters.splice(implementation.length);
    return {
      signature,
      assumed: Object.fromEntries(unread.map((key) => [key, signature[key]])),
      isRandom: Object.hasOwn(RANDOM_FUNCTIONS, name),
      run: (args) => implementation(...(parameters.map((key) => args[key]) as never[])),
    };
  }
  const successor = tfFunction(SUCCESSORS.get(name) ?? "");
  if (successor) {
    const run = (args: Signature): Tensor | Tensor[] =>
      successor.run(withDefaults(successor.signature, renamedFor(successor.signature, args)));
    return { ...successor, signature, run };
  }
  const wrapped = opDef ?? opDefIfAny(own(WRAPPED_OPS, name) ?? "");
  if (!wrapped || !suitsLayer(wrapped)) return undefined;
  return {
    signature,
    assumed: {},
    isRandom: wrapped.isStateful,
    run: (args) => runOp(wrapped.name, args),
  };
}
