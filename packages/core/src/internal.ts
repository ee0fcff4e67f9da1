/** What the packages above build on. Not a public API. */

export { poolUndilated } from "./api/dilation.ts";
export { bytesOfFile } from "./api/file-bytes.ts";
export { asTensor, compose } from "./api/operands.ts";
export { stateVariable, withSeed } from "./api/random-state.ts";
export { scan } from "./api/scan.ts";
export { Traces } from "./api/traces.ts";
export { variableGradsInSteps } from "./autodiff/grad.ts";
export { DECOMPOSITIONS } from "./decompositions/index.ts";
export {
  activeBackend,
  type Backend,
  backendIfAny,
  type Executable,
  needsLibrary,
  type PreparedOp,
  type Session,
  setBackend,
  type Usage,
  withBackend,
  withReadableBackend,
} from "./dispatch/backend.ts";
export { Claim, claimOn } from "./dispatch/claim.ts";
export { fromValues, hostOrSizes, hostTensor } from "./dispatch/create.ts";
export { DEFER, type Deferred } from "./dispatch/deferred.ts";
export {
  activeInterceptor,
  applyOp,
  clearOpCache,
  NO_ATTRS,
  passingOn,
  withInterceptor,
} from "./dispatch/dispatch.ts";
export { op } from "./dispatch/execute-op.ts";
export { type Implementation, implement, runImplementation } from "./dispatch/implementation.ts";
export { asElements, sizesIn } from "./dispatch/size-storage.ts";
export {
  activeTrace,
  eagerly,
  elementsOrSizes,
  followsFromSizes,
  isSymbolic,
  knownElements,
  SMALL_CONSTANT_SIZE,
  withDataSizes,
} from "./dispatch/symbolic.ts";
export { checkAssignable, randomStream } from "./dispatch/variable.ts";
export { constNode, GraphBuilder } from "./graph/builder.ts";
export { isConditionDType, runControlFlow } from "./graph/control-flow.ts";
export { inline, inlineInSteps } from "./graph/inline.ts";
export { checkArguments, interpret, interpretInSteps } from "./graph/interpreter.ts";
export { expandLoops } from "./graph/loop-expansion.ts";
export { recognizeLoops } from "./graph/loop-recognition.ts";
export {
  fromWeight,
  isWorthNarrowing,
  NarrowTensor,
  narrowValueOf,
  PIECE_WEIGHTS,
  runLengthOf,
  weightOf,
  widen,
  writeWeight,
  writeWidening,
} from "./graph/narrow.ts";
export { prune } from "./graph/prune.ts";
export {
  type Dequantization,
  dequantize,
  type LevelType,
  NARROW_TYPES,
  type NodeWriter,
  type Quantization,
  quantize,
} from "./graph/quantization.ts";
export { Frame, lastUses, type Step } from "./graph/schedule.ts";
export { numbersIn } from "./host/elements.ts";
export { HOST_KERNELS } from "./host/index.ts";
export { sequenceExampleKernels } from "./host/rare/sequence-example.ts";
export { featuresIn, valuesOf as featureValues } from "./host/sparse/example.ts";
export { DECODER_MODULES } from "./image/codecs.ts";
export { decoding, type ImageFormat, imageFormatOf } from "./image/formats.ts";
export {
  checkForm,
  checkSize,
  convert as convertPixels,
  type Decoder,
  type PixelForm,
  type Pixels,
} from "./image/pixels.ts";
export { reduce, unary } from "./ops/apply.ts";
export { clip } from "./ops/arithmetic.ts";
export { ratio } from "./ops/ratio.ts";
export { type IndexItem, type Span, sliceMasks, subscript } from "./ops/subscript.ts";
export { dataTypeName, fromJson, parseNumber } from "./proto/json-message.ts";
export { type Encoded, fromBinary, Message } from "./proto/message.ts";
export type { NumberKind } from "./proto/schema.ts";
export { CHECKPOINT } from "./proto/schemas/checkpoint.ts";
export { EVENT } from "./proto/schemas/event.ts";
export { GRAPH } from "./proto/schemas/graph.ts";
export { CONFIG, RUNTIME } from "./proto/schemas/runtime.ts";
export { SAVED_MODEL } from "./proto/schemas/saved-model.ts";
export { decodeDType, decodeFullShape, decodeShape, TensorDecoder } from "./proto/tensor.ts";
export { encodeMessage, encodeMessageInParts, type Fields } from "./proto/write.ts";
export { argTypes, bindAttrs, groupByArg } from "./registry/bind.ts";
export { COUNTED_LOOP, type LoopAttrs, loopInputsOf } from "./registry/counted-loop.ts";
export { hasEffects, isCall, isControlFlow, isLoop, isStateful } from "./registry/effects.ts";
export {
  allNodesOf,
  type Graph,
  isGraph,
  mapFunctions,
  type Node,
  subgraphsOf,
  type ValueId,
  type ValueType,
} from "./registry/graph.ts";
export { KeyTrie } from "./registry/key-trie.ts";
export { attrsKey, dataKey, identityKey } from "./registry/keys.ts";
export { libraryOpDef, opDefIfAny, opDefOf, registerOpDef } from "./registry/lookup.ts";
export {
  type ArgDef,
  type AttrDef,
  type AttrItem,
  type AttrKind,
  type Attrs,
  type AttrValue,
  isList,
  type OpDef,
} from "./registry/op-def.ts";
export { completeRegistry, findOpDef, isAbridged, isOutsideOp } from "./registry/snapshot.ts";
export { hasStateTrait, STATE_TRAITS } from "./registry/state-traits.ts";
export { hasTrait, traitsIn } from "./registry/traits.ts";
export { checkCall } from "./rules/call.ts";
export type { Convolution } from "./rules/convolution.ts";
export type { Diagonals } from "./rules/diagonals.ts";
export type { Pointwise } from "./rules/elementwise.ts";
export { cannotFail, RULES } from "./rules/index.ts";
export type { Indexed } from "./rules/indexing.ts";
export type { Pooling } from "./rules/pool.ts";
export type { Contraction } from "./rules/product.ts";
export {
  type Padded,
  type PaddedView,
  type Paddings,
  paddedShape,
  type Transposed,
} from "./rules/rearranging.ts";
export type { OnAxis, Reduction } from "./rules/reduction.ts";
export { KERNEL_RADII, type ResizeAttributes, type ResizeGeometry } from "./rules/resize.ts";
export {
  type Call,
  checkRank,
  forOps,
  numbersOf,
  type Operand,
  opTable,
  valueInputsOf,
} from "./rules/rule.ts";
export type { Parted } from "./rules/slicing.ts";
export { type FourierGeometry, spectralRules } from "./rules/spectral.ts";
export {
  blockView,
  broadcastView,
  isContiguous,
  narrowView,
  type StridedView,
  type Viewed,
  wholeView,
} from "./rules/strided-view.ts";
export { isChannelsFirst, reachOf, type SlidingWindow, type WindowAttrs } from "./rules/window.ts";
export {
  asAxisSize,
  ceilQuotient,
  isAlwaysSame,
  isAtMost,
  isLess,
  isRoughlyLess,
  larger,
  minus,
  plus,
  quotient,
  remainder,
  roundUp,
  sameSize,
  smaller,
  sumOf,
  times,
} from "./sizes/arithmetic.ts";
export { decide, derive, deriveAll, plainKey, settle, withSizes } from "./sizes/derive.ts";
export { unwatched } from "./sizes/reading.ts";
export {
  exampleOf,
  FREE_MARK,
  isFree,
  readingAt,
  SizeScope,
  type Sizing,
  sizeKey,
  unlessSettled,
} from "./sizes/scope.ts";
export { matchPattern, type Pattern, Variation } from "./sizes/variation.ts";
export { checkType } from "./support/arguments.ts";
export { BoundedCache } from "./support/bounded-cache.ts";
export {
  atOnce,
  breathe,
  breatheIfDue,
  byteLengthOf,
  copyBytes,
  copyOfBytes,
  inOneStep,
  inSlices,
  joinBytes,
  mapInSteps,
  PIECE_BYTES,
  type Surround,
  surrounded,
  type Work,
} from "./support/breathing.ts";
export { coresWithinQuota } from "./support/cpu-quota.ts";
export {
  blame,
  cancelled,
  type ErrorContext,
  invalid,
  throwIfAborted,
  unsupported,
} from "./support/errors.ts";
export { melBands } from "./support/mel.ts";
export {
  checkNoOptions,
  checkOptions,
  didYouMean,
  type OptionNames,
  refuseName,
} from "./support/options.ts";
export {
  isProfiling,
  type ProfileEvent,
  recordInto,
  timed,
  timedAsync,
  WHOLE_GRAPH,
} from "./support/timeline.ts";
export {
  DTYPES,
  dtypeOfCode,
  isComplex,
  isDType,
  isFloat,
  isHalf,
  isHandle,
  isInteger,
  isObject,
} from "./tensor/dtype.ts";
export { widenHalves } from "./tensor/half.ts";
export {
  arrayOfBytes,
  arrayOfBytesInSteps,
  bytesOfArray,
  bytesOfRaw,
  dataViewOf,
  decodeText,
  encodeText,
  type HostData,
  type HostTensor,
  isHostTensor,
  keyOfBytes,
  type NumberArray,
  viewArray,
  zeroedArray,
} from "./tensor/host-tensor.ts";
export {
  type MemoryReporter,
  safetyNet,
  setMemoryReporter,
  tidyInSteps,
  track,
  untracked,
} from "./tensor/lifetime.ts";
export { lastMaskOf, withEndedMask } from "./tensor/mask.ts";
export { live, liveConstants } from "./tensor/memory.ts";
export { isPlainObject, mapTensors, tensorsIn } from "./tensor/nesting.ts";
export {
  broadcastStrides,
  checkShape,
  compatibleShapes,
  formatShape,
  MAX_RANK,
  normalizeAxis,
  type Spec,
  sameShape,
  sizeOf,
  specOf,
  stridesOf,
} from "./tensor/shape.ts";
export { type Handle, Storage } from "./tensor/storage.ts";
export {
  fromHandle,
  fromHost,
  nextTensorId,
  toHost,
  toHostAsync,
  viewOf,
  whenReadable,
} from "./tensor/tensor.ts";
export { type ExampleTrace, tracesOnExamples } from "./trace/examples.ts";
export { callUserCode } from "./trace/free-sizes.ts";
export { isShapeOp } from "./trace/known-values.ts";
export { isListOp, isStructural } from "./trace/structure.ts";
export {
  literalKey,
  type Traced,
  type TracedNode,
  type TraceOptions,
  Tracer,
  trace,
} from "./trace/tracer.ts";

// Only tests and tools use these.

export type { Interceptor } from "./dispatch/dispatch.ts";
export { TypedBuilder } from "./graph/typed-builder.ts";
export { opNames } from "./registry/snapshot.ts";
export { TRAITS } from "./registry/traits.ts";
export { IDENTITY_OPS } from "./rules/identity.ts";
export { nearestName } from "./support/options.ts";
export { halfBits } from "./tensor/half.ts";
export { arrayLength } from "./tensor/host-tensor.ts";
