/** What the gradients share. All of it runs inside the tape's `tidy`. */

import { addN, sub } from "../../api/arithmetic.ts";
import { cast, fill, range } from "../../api/creation.ts";
import { unsortedSegmentSum } from "../../api/indexing.ts";
import { where } from "../../api/logic.ts";
import { axesBelow } from "../../api/operands.ts";
import { broadcastTo, reshape } from "../../api/shapes.ts";
import { applyOp } from "../../dispatch/dispatch.ts";
import { executeOp, type OpInput } from "../../dispatch/execute-op.ts";
import { elementsOrSizes } from "../../dispatch/symbolic.ts";
import { numbersIn } from "../../host/elements.ts";
import { unary } from "../../ops/apply.ts";
import { opDefOf } from "../../registry/lookup.ts";
import type { Attrs } from "../../registry/op-def.ts";
import { numbersOf } from "../../rules/rule.ts";
import { plus } from "../../sizes/arithmetic.ts";
import { isComplex } from "../../tensor/dtype.ts";
import { normalizeAxis, type Shape, sameShape, sizeOf } from "../../tensor/shape.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { type Gradient, gradient, type Step } from "../gradient.ts";
import { pullBack, zerosFor } from "../tape.ts";

/** As in TensorFlow, the gradient of a holomorphic function is its derivative's conjugate. */
export const conjugate = (x: Tensor): Tensor => (isComplex(x.dtype) ? unary("Conj", x) : x);

/** The elements of an input that holds sizes, which may be free. */
export const sizesHeldBy = (x: Tensor): number[] =>
  numbersOf({ dtype: x.dtype, host: elementsOrSizes(x) ?? x.host() });

export const axisIn = (axis: Tensor, rank: number): number =>
  normalizeAxis(numbersIn(axis)[0], rank);

export const withShape = (x: Tensor, shape: Shape): Tensor =>
  sameShape(x.shape, shape) ? x : reshape(x, shape);

export const spreadTo = (x: Tensor, shape: Shape): Tensor =>
  sameShape(x.shape, shape) ? x : broadcastTo(x, shape);

export const inversePermutation = (permutation: readonly number[]): number[] =>
  axesBelow(permutation.length).map((axis) => permutation.indexOf(axis));

/** `dy` where `condition` holds and zero elsewhere, even where `dy` is not finite. */
export const only = (condition: Tensor, dy: Tensor): Tensor => where(condition, dy, 0);

/** The gradient by every output, with zeros where none arrived. */
export const allOf = ({ dys, outputs }: Step<unknown>): Tensor[] =>
  dys.map((dy, port) => dy ?? zerosFor(outputs[port]));

/** Those of `attrs` that another op has too, but for the ones that its inputs decide. */
function attrsFor(name: string, attrs: Attrs): Attrs {
  const shared = opDefOf(name).attrs.filter(
    (attr) => attr.kind !== "type" && attrs[attr.name] !== undefined,
  );
  return Object.fromEntries(shared.map((attr) => [attr.name, attrs[attr.name]]));
}

/** Runs a related op, such as a fused gradient, with the same attributes. */
export const relatedAll = (name: string, inputs: readonly OpInput[], attrs: object): Tensor[] =>
  executeOp(name, inputs, attrsFor(name, attrs as Attrs));

export const related = (name: string, inputs: readonly OpInput[], attrs: object): Tensor =>
  relatedAll(name, inputs, attrs)[0];

/** A function that computes its value once, for gradients that several inputs may or may not need. */
export function once<T>(compute: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= compute());
}

/** Differentiates `body`, which computes the step's outputs from its inputs by simpler ops. */
export const differentiateAs = (
  { table, inputs, needs, dys }: Step<unknown>,
  body: (inputs: Tensor[]) => Tensor | Tensor[],
): (Tensor | null)[] => pullBack(table, (sources) => [body(sources)].flat(), inputs, needs, dys);

/** The gradient of an op that is seldom differentiated, from its definition. */
export const definedAs = <A = Attrs>(
  body: (inputs: Tensor[], attrs: A) => Tensor | Tensor[],
): Gradient =>
  gradient<A>("inputs", (_, __, step) =>
    differentiateAs(step, (inputs) => body(inputs, step.attrs)),
  );

/** Each element's row-major position, from `start`. */
export const positions = (shape: Shape, start = 0): Tensor =>
  withShape(range(start, plus(start, sizeOf(shape)), 1, "int32"), shape);

/** Adds each of `dy` to the position in `shape` that `sources` names, or to none if that is negative. */
export const addAt = (dy: Tensor, sources: Tensor, shape: Shape): Tensor =>
  withShape(
    unsortedSegmentSum(withShape(dy, [dy.size]), withShape(sources, [dy.size]), sizeOf(shape)),
    shape,
  );

/**
 * The gradient of any op that only copies elements about. Running the op on positions instead of
 * values shows where each one went.
 */
export const copiesElements: Gradient = /* @__PURE__ */ gradient(
  "nothing",
  (_, inputs, { op: name, attrs, needs, dys }) => {
    const { dtype } = inputs[needs.indexOf(true)];
    const isData = inputs.map((input) => input.dtype === dtype);
    const types = Object.entries(attrs).filter(([, value]) => value === dtype);
    const asIntegers = { ...attrs, ...Object.fromEntries(types.map(([key]) => [key, "int32"])) };
    return inputs.map((x, wanted) => () => {
      const marked = inputs.map((input, index) => {
        if (index === wanted) return positions(x.shape, 1);
        return isData[index] ? fill(input.shape, 0, "int32") : input;
      });
      const terms = applyOp(name, marked, asIntegers).flatMap((marks, port) => {
        const dy = dys[port];
        return dy ? [addAt(dy, sub(marks, 1), x.shape)] : [];
      });
      return terms.length > 1 ? addN(terms) : terms[0];
    });
  },
);

/** Ones where `condition` holds, in the dtype of `like`. */
export const indicator = (condition: Tensor, like: Tensor): Tensor => cast(condition, like.dtype);
