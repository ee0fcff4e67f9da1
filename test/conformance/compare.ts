/** Says how one outcome differs from another, or nothing if they agree. */
import type { DType, TypedArray } from "@tfn/core";
import {
  decodeText,
  formatShape,
  type HostTensor,
  hostTensor,
  isComplex,
  isFloat,
  isHalf,
  keyOfBytes,
  sameShape,
  sizeOf,
  widenHalves,
} from "@tfn/core/internal";
import type { Tolerance } from "./case.ts";
import type { Outcome } from "./execute.ts";
import { castValues } from "./inputs.ts";
import { EPSILON, type FloatType, SMALLEST_NORMAL, TOLERANCES } from "./tolerance.ts";
import type { Variant } from "./variant.ts";

const isInexact = (dtype: DType): boolean => isFloat(dtype) || isComplex(dtype);
const floatTypeOf = (dtype: DType): FloatType =>
  dtype === "complex64" ? "float32" : dtype === "complex128" ? "float64" : (dtype as FloatType);
const floatsOf = ({ dtype, data }: HostTensor) =>
  isHalf(dtype) ? widenHalves(dtype, data as Uint16Array) : (data as Float64Array);

function largestFinite(tensor: HostTensor): number {
  let largest = 0;
  for (const value of floatsOf(tensor)) {
    if (Number.isFinite(value)) largest = Math.max(largest, Math.abs(value));
  }
  return largest;
}

/** Terms may cancel, so a sum's error follows their size and number, not only its own size. */
function scaleOfTerms(wanted: HostTensor, inputs: readonly HostTensor[]): number {
  const scales = inputs
    .filter(({ dtype }) => isInexact(dtype))
    .map((input) => {
      const termsPerResult = Math.max(1, sizeOf(input.shape) / sizeOf(wanted.shape));
      return largestFinite(input) * Math.sqrt(termsPerResult);
    });
  return Math.max(largestFinite(wanted), ...scales);
}

function floatMatcher(got: HostTensor, wanted: HostTensor, kind: Tolerance, variant: Variant) {
  const [actual, expected] = [floatsOf(got), floatsOf(wanted)];
  const type = floatTypeOf(wanted.dtype);
  const { full, half, scaled } = TOLERANCES[kind];
  const { relative, absolute } = isHalf(wanted.dtype) ? half : full;
  const floor = absolute * (scaled ? scaleOfTerms(wanted, variant.inputs) : 1);
  const otherPart = isComplex(wanted.dtype) ? 1 : 0;
  return (index: number): boolean => {
    const [a, e] = [actual[index], expected[index]];
    if (Object.is(a, e)) return true;
    if (!Number.isFinite(a) || !Number.isFinite(e)) return false;
    if (e === 0 && a !== 0 && Math.abs(a) < SMALLEST_NORMAL[type]) return true;
    if (kind === "exact") return false;
    const sibling = expected[index ^ otherPart];
    const size = Math.max(Math.abs(e), Number.isFinite(sibling) ? Math.abs(sibling) : 0);
    // The spacing of float16's subnormals is no finer than that of its smallest normal numbers.
    const spaced = Math.max(size, type === "float16" ? 2 ** -14 : SMALLEST_NORMAL[type]);
    return Math.abs(a - e) <= EPSILON[type] * (relative * spaced + floor);
  };
}

function showElement(tensor: HostTensor, index: number): string {
  if (tensor.dtype === "string")
    return JSON.stringify(decodeText(tensor.data[index] as Uint8Array));
  const value = floatsOf(tensor)[index];
  return Object.is(value, -0) ? "-0" : String(value);
}

function compareTensors(got: HostTensor, wanted: HostTensor, variant: Variant): string | undefined {
  const describe = ({ dtype, shape }: HostTensor) => `${dtype} ${formatShape(shape)}`;
  const { length } = wanted.data;
  if (got.dtype !== wanted.dtype || !sameShape(got.shape, wanted.shape)) {
    return `is ${describe(got)}, not ${describe(wanted)}`;
  }
  if (got.data.length !== length) return `holds ${got.data.length} values, not ${length}`;
  const keyAt = ({ dtype, data }: HostTensor, index: number) =>
    dtype === "string" ? keyOfBytes(data[index] as Uint8Array) : (data as TypedArray)[index];
  const matches = isInexact(wanted.dtype)
    ? floatMatcher(got, wanted, variant.testCase.tolerance ?? "exact", variant)
    : (index: number) => keyAt(got, index) === keyAt(wanted, index);
  let [first, count] = [-1, 0];
  for (let index = 0; index < length; index++) if (!matches(index) && count++ === 0) first = index;
  if (count === 0) return undefined;
  const operands = variant.inputs
    .filter((input) => sameShape(input.shape, wanted.shape) && input.data.length === length)
    .slice(0, 3)
    .map((input) => showElement(input, first));
  const from = operands.length > 0 ? `; inputs there: ${operands.join(", ")}` : "";
  return `[${first}] is ${showElement(got, first)}, not ${showElement(wanted, first)} (${count} of ${length} differ${from})`;
}

export function compareOutcomes(
  got: Outcome,
  wanted: Outcome,
  variant: Variant,
): string | undefined {
  if (got.misconduct) return got.misconduct;
  if (got.error && got.error.code === wanted.error?.code) return undefined;
  if (!got.outputs || !wanted.outputs) {
    const describe = ({ error }: Outcome) =>
      error ? `${error.code} (${error.message})` : "a result";
    return `gave ${describe(got)}, not ${describe(wanted)}`;
  }
  if (got.outputs.length !== wanted.outputs.length) {
    return `gave ${got.outputs.length} outputs, not ${wanted.outputs.length}`;
  }
  for (const [port, output] of got.outputs.entries()) {
    const difference = compareTensors(output, wanted.outputs[port], variant);
    if (difference) return `output ${port} ${difference}`;
  }
  return undefined;
}

/** The case's `expected` values, in the dtypes and shapes that libtensorflow gave. */
export function statedOutcome({ testCase }: Variant, outputs: readonly HostTensor[]): Outcome {
  return {
    outputs: testCase.expected?.map((values, port) => {
      const { dtype, shape } = outputs[port];
      return hostTensor(castValues(values, dtype), shape, dtype);
    }),
  };
}
