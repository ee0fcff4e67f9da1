import { type DType, isComplex, isFloat } from "./dtype.ts";
import { formatShape, type Shape, stridesOf } from "./shape.ts";
import type { Tensor, TensorData } from "./tensor.ts";

/** A complex number is a pair: real, imaginary. */
export type NestedArray = number | bigint | boolean | string | NestedArray[];

function elementAt(data: TensorData, dtype: DType, index: number): NestedArray {
  if (isComplex(dtype)) return [data[2 * index], data[2 * index + 1]];
  return dtype === "bool" ? data[index] !== 0 : data[index];
}

export function nest(data: TensorData, dtype: DType, shape: Shape): NestedArray {
  let index = 0;
  const build = (axis: number): NestedArray =>
    axis === shape.length
      ? elementAt(data, dtype, index++)
      : Array.from({ length: shape[axis] }, () => build(axis + 1));
  return build(0);
}

const EDGE_ITEMS = 3;
const MOST_SHOWN_WHOLE = 200;

function formatElement(element: NestedArray, dtype: DType): string {
  const digits = dtype === "float64" || dtype === "complex128" ? 16 : 7;
  const real = (value: NestedArray): string => `${Number((value as number).toPrecision(digits))}`;
  if (Array.isArray(element)) {
    return `${real(element[0])}${(element[1] as number) < 0 ? "" : "+"}${real(element[1])}j`;
  }
  if (dtype === "string") return JSON.stringify(element);
  return isFloat(dtype) ? real(element) : `${element}`;
}

/** NumPy's layout: one row a line, and only the edges of a large tensor. */
export function formatTensor(tensor: Tensor): string {
  const { dtype, shape, ranked, size } = tensor.spec;
  const title = `Tensor ${dtype} ${formatShape(ranked ? shape : null)}`;
  if (tensor.isDisposed) return `${title} (disposed)`;
  if (size === 0) return title;
  let data: TensorData;
  try {
    data = tensor.dataSync();
  } catch {
    // Traced tensors, resources and variants have no data, and printing should never throw.
    return title;
  }
  const strides = stridesOf(shape);
  const format = (axis: number, start: number): string => {
    if (axis === shape.length) return formatElement(elementAt(data, dtype, start), dtype);
    const items: string[] = [];
    for (let index = 0; index < shape[axis]; index++) {
      if (size > MOST_SHOWN_WHOLE && index === EDGE_ITEMS && shape[axis] > 2 * EDGE_ITEMS) {
        items.push("...");
        index = shape[axis] - EDGE_ITEMS;
      }
      items.push(format(axis + 1, start + index * strides[axis]));
    }
    return `[${items.join(axis === shape.length - 1 ? ", " : `,\n${" ".repeat(axis + 1)}`)}]`;
  };
  return `${title}${shape.length > 1 ? "\n" : " "}${format(0, 0)}`;
}
