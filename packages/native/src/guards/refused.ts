import { forOps } from "@tfn/core/internal";

const REASONS = {
  ...forOps("_FusedDepthwiseConv2dNative", "libtensorflow's kernel for it is a stub."),
  ...forOps(
    `XlaIf XlaLaunch XlaLaunchV2 XlaReduce XlaReduceWindow XlaReplicaId XlaScatter
      XlaSelectAndScatter XlaVariadicReduce XlaVariadicReduceV2 XlaVariadicSort XlaWhile`,
    "it is a part of XLA's compiler, and aborts outside it.",
  ),
  ...forOps(
    "ExperimentalParseExampleDataset ParseExampleDataset ParseExampleDatasetV2",
    "its kernel overruns memory on a malformed Example. Use ParseExampleV2.",
  ),
  ...forOps(
    `ExperimentalGroupByWindowDataset ExperimentalMapAndBatchDataset GroupByWindowDataset
      IndexFlatMapDataset MapAndBatchDataset`,
    "its kernel hangs when one of its functions fails.",
  ),
  ...forOps(
    `BoostedTreesAggregateStats BoostedTreesCalculateBestFeatureSplit
      BoostedTreesCalculateBestFeatureSplitV2 BoostedTreesCalculateBestGainsPerFeature
      BoostedTreesCenterBias BoostedTreesCreateEnsemble BoostedTreesCreateQuantileStreamResource
      BoostedTreesDeserializeEnsemble BoostedTreesEnsembleResourceHandleOp
      BoostedTreesExampleDebugOutputs BoostedTreesFlushQuantileSummaries
      BoostedTreesGetEnsembleStates BoostedTreesMakeQuantileSummaries BoostedTreesMakeStatsSummary
      BoostedTreesPredict BoostedTreesQuantileStreamResourceAddSummaries
      BoostedTreesQuantileStreamResourceDeserialize BoostedTreesQuantileStreamResourceFlush
      BoostedTreesQuantileStreamResourceGetBucketBoundaries
      BoostedTreesQuantileStreamResourceHandleOp BoostedTreesSerializeEnsemble
      BoostedTreesSparseAggregateStats BoostedTreesSparseCalculateBestFeatureSplit
      BoostedTreesTrainingPredict BoostedTreesUpdateEnsemble BoostedTreesUpdateEnsembleV2`,
    "TensorFlow has dropped boosted trees, and left them unchecked.",
  ),
  ...forOps("RaggedTensorToVariantGradient", "its kernel crashes on any other kind of variant."),
  ...forOps(
    `ComputeDedupDataSize ComputeDedupDataSizeV2 ComputeDedupDataTupleMask
      ComputeDedupDataTupleMaskV2 ConvertToCooTensor ConvertToListOfSparseCoreCooTensors
      ConvertToSparseCoreCsrWrappedCooTensor GetMinibatchSplitsWithPhysicalReplica
      GetMinibatchesInCsrWithPhysicalReplica GetStatsFromListOfSparseCoreCooTensors MergeDedupData
      SortListOfSparseCoreCooTensors SplitDedupData StoreMinibatchStatisticsInFdo
      XlaSparseCoreAdagrad XlaSparseCoreAdagradMomentum XlaSparseCoreAdam XlaSparseCoreFtrl
      XlaSparseCoreSgd`,
    "it is for TPUs.",
  ),
  ...forOps("KmeansPlusPlusInitialization", "its kernel never ends if points repeat."),
  ...forOps(
    `ExperimentalThreadPoolDataset ExperimentalThreadPoolHandle ThreadPoolDataset ThreadPoolHandle`,
    "its threads never end. Use PrivateThreadPoolDataset.",
  ),
  ...forOps(
    `Batch MapClear MapIncompleteSize MapPeek MapSize MapStage MapUnstage MapUnstageNoKey
      OrderedMapClear OrderedMapIncompleteSize OrderedMapPeek OrderedMapSize OrderedMapStage
      OrderedMapUnstage OrderedMapUnstageNoKey Unbatch UnbatchGrad`,
    "it may wait for ever for another thread, and nothing can tell beforehand.",
  ),
  ...forOps(
    "ParseSequenceExample",
    "its kernel crashes on some Examples. Use ParseSequenceExampleV2.",
  ),
  ...forOps(
    `RiscAbs RiscAdd RiscBinaryArithmetic RiscBinaryComparison RiscBitcast RiscBroadcast RiscCast
      RiscCeil RiscCholesky RiscConcat RiscCondition RiscConv RiscCos RiscDiv RiscDot RiscExp
      RiscFft RiscFloor RiscGather RiscImag RiscIsFinite RiscLog RiscLogicalAnd RiscLogicalNot
      RiscLogicalOr RiscMax RiscMin RiscMul RiscNeg RiscPad RiscPool RiscPow RiscRandomUniform
      RiscReal RiscReduce RiscRem RiscReshape RiscReverse RiscScatter RiscShape RiscSign RiscSlice
      RiscSort RiscSqueeze RiscSub RiscTranspose RiscTriangularSolve RiscUnary RiscWhile`,
    "libtensorflow's kernels for these are stubs.",
  ),
  ...forOps(
    "RequantizationRangePerChannel RequantizePerChannel",
    "its only kernel is oneDNN's, which aborts on any error.",
  ),
  ...forOps(
    `AddManySparseToTensorsMap AddSparseToTensorsMap ResourceAccumulatorApplyGradient
      ResourceAccumulatorNumAccumulated ResourceAccumulatorSetGlobalStep
      ResourceAccumulatorTakeGradient ResourceConditionalAccumulator TakeManySparseFromTensorsMap`,
    "it is a part of TensorFlow 1's input and training queues, which check too little.",
  ),
  ...forOps(
    "InitializeTableFromDataset",
    "its kernel aborts on any error. Use LookupTableImportV2.",
  ),
};

/** Ops that no guard makes safe, with the reason to give. */
export const REFUSED: ReadonlyMap<string, string> = new Map(Object.entries(REASONS));
