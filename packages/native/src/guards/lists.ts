/** TensorLists copy their elements by the shapes that they are told, not those that they have. */

import { dispose, type PartialShape, type Tensor, type TfnError, tensor } from "@tfn/core";
import {
  applyOp,
  compatibleShapes,
  formatShape,
  invalid,
  numbersIn,
  sizeOf,
} from "@tfn/core/internal";
import { hasNativeTrait } from "../traits.ts";
import { type Guard, placesOf } from "./guard.ts";

/** So that the size of a whole list cannot overflow. */
export const MOST_ELEMENT_SIZE: number = 2 ** 36;
/** TensorFlow's words for a list that has no element to take a shape from. */
const HAS_NO_ELEMENTS = /uninitialized|empty list|fully defined/;

const shapeIn = (sizes: Tensor): PartialShape => (sizes.rank ? numbersIn(sizes) : null);
const isKnown = (shape: PartialShape): boolean => shape?.every((size) => size >= 0) ?? false;

function declaredShapeOf(list: Tensor): PartialShape {
  using declared = applyOp("TensorListElementShape", [list], { shape_type: "int64" })[0];
  return shapeIn(declared);
}

export const elementShapeFits: Guard = (call) => {
  const [[, place]] = placesOf(call, "element_shape");
  return (inputs) => {
    const shape = numbersIn(inputs[place]);
    if (sizeOf(shape.filter((size) => size > 0)) <= MOST_ELEMENT_SIZE) return;
    invalid(`element_shape ${formatShape(shape)} has too many elements.`);
  };
};

/**
 * For ops that join a list's elements. TensorFlow looks at their shapes only if it is not told
 * them, so where nothing else vouches for them, the op is first run untold.
 */
export const elementsHaveShape: Guard = (call) => {
  const { op, attrs } = call;
  const place = placesOf(call, "element_shape")[0]?.[1];
  const isConcat = hasNativeTrait(op, "joinsList");
  const inner = (shape: PartialShape): PartialShape => (isConcat && shape ? shape.slice(1) : shape);
  return (inputs) => {
    const told = inner(place ? shapeIn(inputs[place]) : (attrs.element_shape as PartialShape));
    if (told === null) return;
    let held = inner(declaredShapeOf(inputs[0]));
    const merged = told.map((size, axis) => (size < 0 ? (held?.[axis] ?? size) : size));
    if (!isKnown(held) && isKnown(merged)) {
      using any = tensor(-1, null, place ? inputs[place].dtype : "int32");
      try {
        const results = place
          ? applyOp(op, inputs.with(place, any), attrs)
          : applyOp(op, inputs, { ...attrs, element_shape: null });
        held = results[0].shape.slice(1);
        dispose(results);
      } catch (error) {
        if (!HAS_NO_ELEMENTS.test((error as TfnError).message)) throw error;
      }
    }
    if (compatibleShapes(held, told)) return;
    invalid(`the list's elements have shape ${formatShape(held)}, not ${formatShape(told)}.`);
  };
};

/**
 * TensorFlow checks neither the shapes of scattered elements nor, when it lengthens a list for
 * them, that it marks the gaps as unset. Gives the list, lengthened properly, or else undefined.
 */
export function listForScatter([list, rows, indices]: readonly Tensor[]): Tensor | undefined {
  const [wanted, given] = [declaredShapeOf(list), rows.shape.slice(1)];
  if (!compatibleShapes(wanted, given)) {
    invalid(`the list holds ${formatShape(wanted)} elements, not ${formatShape(given)}.`);
  }
  const positions = numbersIn(indices);
  const needed = positions.reduce((most, index) => Math.max(most, index + 1), 0);
  if (positions.some((index) => index < 0)) invalid("an index is negative.");
  using length = applyOp("TensorListLength", [list])[0];
  if (needed <= numbersIn(length)[0]) return undefined;
  using size = tensor(needed, null, "int32");
  return applyOp("TensorListResize", [list, size])[0];
}
