/** What is true of ops in libtensorflow. It is apart from core's traits, which pages download. */
import { STATE_TRAITS, traitsIn } from "@tfn/core/internal";

export const NATIVE_TRAITS = {
  // Which engine is quicker.
  product: `MatMul BatchMatMul BatchMatMulV2 BatchMatMulV3 Einsum Conv2D Conv2DBackpropFilter
    Conv2DBackpropInput Conv3D Conv3DBackpropFilterV2 Conv3DBackpropInputV2 DepthwiseConv2dNative
    DepthwiseConv2dNativeBackpropFilter DepthwiseConv2dNativeBackpropInput Conv2DBackpropFilterV2
    Conv2DBackpropInputV2 Conv3DBackpropFilter Conv3DBackpropInput`,
  factorization: `Cholesky Qr Lu Svd SelfAdjointEigV2 MatrixSolve MatrixTriangularSolve MatrixInverse
    MatrixDeterminant LogMatrixDeterminant`,
  givesViews: "Slice StridedSlice Split SplitV Unpack",
  /** Our kernel for it is written for size. */
  rare: `Acos Asin Atan Sign Lgamma Digamma Polygamma Zeta Betainc Erfinv Ndtri BesselI0 BesselI0e
    BesselI1 BesselI1e Igamma Igammac IgammaGradA Range L2Loss EuclideanNorm LowerBound UpperBound
    StatelessMultinomial FFT FFT2D FFT3D IFFT IFFT2D IFFT3D RFFT RFFT2D RFFT3D IRFFT IRFFT2D IRFFT3D
    InTopK InTopKV2 Dilation2D Dilation2DBackpropFilter Dilation2DBackpropInput AdjustContrastv2
    NonMaxSuppressionV4 NonMaxSuppressionV5 CombinedNonMaxSuppression`,

  // What its CPU kernels get wrong.
  /** Where NaN ranks or spreads, or a zero's sign, changes with an element's place in a vector or a sort. */
  unsettled: `TopKV2 MaxPool3D MaxPool3DGrad MaxPool3DGradGrad AvgPool3D RGBToHSV Relu Relu6 Maximum
    Minimum Xdivy Xlogy Xlog1py`,
  overwritesInput: "InplaceAdd InplaceSub InplaceUpdate",
  batchNorm: "FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3",
  batchNormGradient: "FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3",
  depthwise: `DepthwiseConv2dNative DepthwiseConv2dNativeBackpropFilter
    DepthwiseConv2dNativeBackpropInput`,
  pool: `AvgPool AvgPoolGrad AvgPool3D AvgPool3DGrad MaxPool MaxPoolV2 MaxPoolGrad MaxPoolGradV2
    MaxPoolGradGrad MaxPoolGradGradV2 MaxPool3D MaxPool3DGrad MaxPool3DGradGrad MaxPoolWithArgmax
    MaxPoolGradWithArgmax MaxPoolGradGradWithArgmax`,

  // What could end the process. guards/table.ts has the checks.
  /** Its kernel overruns memory on a malformed Example, which is untrusted input. */
  parsesExamples: `ParseExample ParseExampleV2 ParseSingleExample ParseSequenceExample
    ParseSequenceExampleV2 ParseSingleSequenceExample`,
  /** TensorFlow 1's loops and branches are made of these, so a function of one alone is malformed. */
  dataflow: "Enter Exit Switch Merge NextIteration LoopCond",
  /** Its shape function needs to know what its handles hold, which only a graph can tell it. */
  needsGraph: `LookupTableImportV2 CSRSparseMatrixComponents CSRSparseMatrixToDense
    CSRSparseMatrixToSparseTensor DenseToCSRSparseMatrix SparseTensorToCSRSparseMatrix SparseMatrixAdd
    SparseMatrixMatMul SparseMatrixMul SparseMatrixNNZ SparseMatrixOrderingAMD SparseMatrixSoftmax
    SparseMatrixSoftmaxGrad SparseMatrixSparseCholesky SparseMatrixSparseMatMul SparseMatrixTranspose
    SparseMatrixZeros`,
  /** It aborts if its dtype is not its resource's. */
  trustsItsDtype: `LookupTableExportV2 ${STATE_TRAITS.usesVariable}`,
  /** It has no rule, and its kernel checks all that it needs. */
  checksItself: `Const Assert ReadVariableOp AssignVariableOp LookupTableFindV2 DecodeImage DecodeJpeg
    DecodePng DecodeGif DecodeBmp _FusedBatchNormEx _FusedConv2D _FusedDepthwiseConv2dNative
    _FusedMatMul`,
  /** TensorFlow checks the sizes and axes that it is given, both when it optimises and when it runs. */
  checksItsValues: `Reshape ExpandDims Slice StridedSlice GatherV2 TopKV2 Sum Prod Mean Max Min All Any
    ArgMax ArgMin ResizeArea ResizeBicubic ResizeBicubicGrad ResizeBilinear ResizeBilinearGrad
    ResizeNearestNeighbor ResizeNearestNeighborGrad`,
  /** Its rule stands between a value of its second input and an abort. */
  riskySecondInput: `Transpose ConjugateTranspose RFFT RFFT2D RFFT3D RFFTND IRFFT IRFFT2D IRFFT3D
    IRFFTND ResizeArea ResizeBicubic ResizeBilinear ResizeNearestNeighbor`,
  /** It aborts on shapes that its rule refuses. */
  riskyShapes: `Bincount CombinedNonMaxSuppression Conv2DBackpropFilter Conv2DBackpropInput
    Conv3DBackpropFilterV2 Conv3DBackpropInputV2 DenseBincount DepthwiseConv2dNativeBackpropFilter
    DepthwiseConv2dNativeBackpropInput Dilation2DBackpropFilter Dilation2DBackpropInput
    HistogramFixedWidth MatrixDiag MatrixDiagPart MatrixDiagPartV2 MatrixDiagPartV3 MatrixDiagV2
    MatrixDiagV3 MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3 NonMaxSuppression
    NonMaxSuppressionV2 NonMaxSuppressionV3 NonMaxSuppressionV4 NonMaxSuppressionV5
    NonMaxSuppressionWithOverlaps RaggedBincount RaggedGather RaggedRange RaggedTensorToSparse
    RaggedTensorToTensor SparseBincount SparseConcat SparseCross SparseCrossHashed SparseCrossV2
    SparseFillEmptyRows SparseReduceSum SparseReorder SparseReshape SparseSegmentMean
    SparseSegmentMeanWithNumSegments SparseSegmentSqrtN SparseSegmentSqrtNWithNumSegments
    SparseSegmentSum SparseSegmentSumWithNumSegments SparseSlice
    SparseSoftmaxCrossEntropyWithLogits SparseTensorDenseAdd SparseTensorDenseMatMul SparseToDense
    UnicodeDecode UnicodeDecodeWithOffsets`,
  joinsList: "TensorListConcat TensorListConcatV2",
  /** It has attributes that say when to wait for another thread. */
  hasCapacity: `FIFOQueueV2 PaddingFIFOQueueV2 PriorityQueueV2 RandomShuffleQueueV2 Stage StageClear
    StagePeek StageSize Unstage`,
  dequeues: `QueueDequeue QueueDequeueV2 QueueDequeueMany QueueDequeueManyV2 QueueDequeueUpTo
    QueueDequeueUpToV2`,
} as const;

export const hasNativeTrait: (op: string, trait: keyof typeof NATIVE_TRAITS) => boolean =
  traitsIn(NATIVE_TRAITS);
