/** Which eager calls run on our kernels, and not in libtensorflow. docs/native.md has figures. */
import { type Call, type DType, isFloat } from "@tfn/core/internal";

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

/**
 * Ops whose answer TensorFlow leaves to chance for some floats: it changes with an element's place
 * in a vector, or with the order of a sort. Ours run them at every size, so that there is one answer.
 */
const UNSETTLED_IN_LIBTENSORFLOW: ReadonlySet<string> = new Set(
  [
    // Where NaN ranks, and in what order unsorted results come.
    "TopKV2 MaxPool3D MaxPool3DGrad MaxPool3DGradGrad RGBToHSV AdjustHue AdjustSaturation",
    // How far a NaN spreads.
    "AvgPool3D ScaleAndTranslateGrad",
    // The sign of a zero.
    "Relu Relu6 Maximum Minimum Max Min ClipByValue Xdivy Xlogy Xlog1py RsqrtGrad",
    "ResizeBicubic SparseSegmentSumWithNumSegments SparseSegmentMeanWithNumSegments",
    "SparseSegmentSqrtNWithNumSegments",
    // Whether a denormal counts as zero, and which step overflows.
    "Pow Atan2 NextAfter SqrtGrad SigmoidGrad",
  ].flatMap((ops) => ops.split(" ")),
);

export const needsKernels = ({ op, inputs }: Call): boolean =>
  UNSETTLED_IN_LIBTENSORFLOW.has(op) && (op === "TopKV2" || isFloat(inputs[0].dtype));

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
