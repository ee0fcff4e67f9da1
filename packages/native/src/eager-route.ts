/** Which eager calls are quicker on our kernels than in libtensorflow. docs/native.md has figures. */
import type { Call, DType } from "@tfn/core/internal";

/** Below this many elements in and out, either engine takes a microsecond or two. */
export const LEAST_ELEMENTS = 4096;

/** Our kernels are tuned for float32 and int32, and for the indices, masks and pixels that go with it. */
const TUNED: readonly DType[] = ["float32", "int32", "int64", "bool", "uint8"];

const QUICKER_IN_LIBTENSORFLOW = new RegExp(
  [
    // It often gives a view, and copies nothing.
    "^(Slice|StridedSlice|SplitV?|Unpack)$",
    // Ours are written for size.
    "^(Acos|Asin|Atan|Sign|Lgamma|Digamma|Polygamma|Zeta|Betainc|Erfinv|Ndtri)$",
    "^(Range|L2Loss|EuclideanNorm|LowerBound|UpperBound|StatelessMultinomial)$",
    "^(Bessel|Igamma|I?R?FFT|InTopK|Dilation2D|AdjustContrast)|NonMaxSuppression",
  ].join("|"),
);

export function favoursKernels({ op, inputs, outputs }: Call, leastElements: number): boolean {
  if (QUICKER_IN_LIBTENSORFLOW.test(op) || outputs.some(({ size }) => size < 0)) return false;
  const tensors = [...inputs, ...outputs];
  const dtypes = tensors.map(({ dtype }) => dtype);
  return (
    (dtypes.includes("float32") || dtypes[0] === "int32") &&
    dtypes.every((dtype) => TUNED.includes(dtype) && (dtype !== "int64" || op !== "Cast")) &&
    tensors.reduce((total, { size }) => total + size, 0) >= leastElements
  );
}
