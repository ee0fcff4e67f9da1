/** What the registry does not say of its ops. Every name is written out, so that it can be searched for. */

export const TRAITS = {
  /** Only runs the functions in its attributes. */
  controlFlow: `PartitionedCall StatefulPartitionedCall If StatelessIf Case StatelessCase While
    StatelessWhile`,
  call: "PartitionedCall StatefulPartitionedCall",
  loop: "While StatelessWhile",
  /** An identity that is there for its gradient. */
  stopsGradient: "StopGradient PreventGradient",
  list: `EmptyTensorList TensorListConcat TensorListConcatLists TensorListConcatV2
    TensorListElementShape TensorListFromTensor TensorListGather TensorListGetItem TensorListLength
    TensorListPopBack TensorListPushBack TensorListPushBackBatch TensorListReserve TensorListResize
    TensorListScatter TensorListScatterIntoExistingList TensorListScatterV2 TensorListSetItem
    TensorListSplit TensorListStack`,
  /** Stateful, but nothing is lost if its results are unused and it never runs. */
  onlyReads: `VarHandleOp ReadVariableOp VarIsInitializedOp VariableShape ResourceGather
    ResourceGatherNd HashTable HashTableV2 MutableHashTable MutableHashTableV2
    MutableHashTableOfTensors MutableHashTableOfTensorsV2 LookupTableExportV2 LookupTableFindV2
    LookupTableSizeV2 Multinomial TruncatedNormal RandomCrop RandomDataset RandomDatasetV2 RandomGamma
    RandomPoisson RandomPoissonV2 RandomShuffle RandomShuffleQueue RandomShuffleQueueV2
    RandomStandardNormal RandomUniform RandomUniformInt`,
  makesMutableTable: `MutableHashTableV2 MutableHashTableOfTensorsV2 MutableDenseHashTableV2
    AnonymousMutableHashTable AnonymousMutableHashTableOfTensors AnonymousMutableDenseHashTable`,
  tensorArray: `TensorArrayV3 TensorArrayCloseV3 TensorArrayConcatV3 TensorArrayGatherV3
    TensorArrayGradV3 TensorArrayGradWithShape TensorArrayReadV3 TensorArrayScatterV3
    TensorArraySizeV3 TensorArraySplitV3 TensorArrayWriteV3`,
  /** Stateful, but a gradient may run it a second time. */
  repeatable: `Assert ReadVariableOp ResourceGather ResourceGatherNd LookupTableFindV2
    LookupTableSizeV2`,
  /** It takes as inputs what other pools have as attributes. */
  takesWindow: "MaxPoolV2 MaxPoolGradV2 MaxPoolGradGradV2",
  placeholder: "Placeholder PlaceholderV2 PlaceholderWithDefault",
  /** With a `shared_name`, it stands for the model's variable or table of that name. */
  namesResource: `VarHandleOp HashTableV2 MutableHashTableV2 MutableHashTableOfTensorsV2
    MutableDenseHashTableV2`,
  /** A model's set-up runs it itself, where it is outside any loop or branch. */
  readsOwnFiles: "RestoreV2 InitializeTableFromTextFileV2 ReadFile",
  /** It differs from the V3 op only in name. */
  olderTensorArray: `TensorArrayV2 TensorArrayCloseV2 TensorArrayConcatV2 TensorArrayGatherV2
    TensorArrayGradV2 TensorArrayReadV2 TensorArrayScatterV2 TensorArraySizeV2 TensorArraySplitV2
    TensorArrayWriteV2`,
  /** Stateful, but a run leaves the model as it was. */
  leavesModel: "Variable VariableV2 Assert Print PrintV2",
  /** Where nothing in a graph uses its results, they are still not what the graph was saved for. */
  neverOutput: `ApplyAdaMax ApplyAdadelta ApplyAdagrad ApplyAdagradDA ApplyAdagradV2 ApplyAdam
    ApplyAddSign ApplyCenteredRMSProp ApplyFtrl ApplyFtrlV2 ApplyGradientDescent ApplyMomentum
    ApplyPowerSign ApplyProximalAdagrad ApplyProximalGradientDescent ApplyRMSProp Assign AssignAdd
    AssignSub AudioSummary AudioSummaryV2 BoostedTreesMakeStatsSummary Const DebugNumericSummary
    DebugNumericSummaryV2 ExperimentalStatsAggregatorSummary HashTable HistogramSummary
    ImageSummary LookupTableExport LookupTableExportV2 LookupTableSize LookupTableSizeV2
    MergeSummary MutableDenseHashTable MutableHashTable MutableHashTableOfTensors Placeholder
    PlaceholderV2 PlaceholderWithDefault ReadVariableOp ReadVariableXlaSplitND RefEnter RefExit
    RefIdentity RefMerge RefNextIteration RefSelect RefSwitch Restore RestoreSlice RestoreV2
    SaveDatasetV2 ScalarSummary StatsAggregatorSummary TensorSummary TensorSummaryV2
    VarIsInitializedOp Variable VariableShape VariableV2`,
  /** On integers, a zero divisor is an error. */
  divides: "Div RealDiv FloorDiv TruncateDiv Mod FloorMod TruncateMod",
  checksNumerics: "CheckNumerics CheckNumericsV2",
  /** Some elements are an error for it, unlike for the rest of its family. */
  checksElements: `CheckNumerics CheckNumericsV2 SparseSoftmaxCrossEntropyWithLogits ReverseSequence
    InvertPermutation UnravelIndex MaxPoolGradWithArgmax MaxPoolGradGradWithArgmax
    FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel`,
  inverseTransform: "IFFT IFFT2D IFFT3D IRFFT IRFFT2D IRFFT3D",
} as const;

/** `table` gives the ops that have each trait. */
export function traitsIn<Trait extends string>(
  table: Readonly<Record<Trait, string>>,
): (op: string, trait: Trait) => boolean {
  const sets = new Map<string, ReadonlySet<string>>();
  for (const trait in table) sets.set(trait, new Set(table[trait].split(/\s+/)));
  return (op, trait) => (sets.get(trait) as ReadonlySet<string>).has(op);
}

export type Trait = keyof typeof TRAITS;

export const hasTrait: (op: string, trait: Trait) => boolean = traitsIn(TRAITS);

/** Separated by white space, as `forOps` takes them. */
export const opsWith = (trait: Trait): string => TRAITS[trait];
