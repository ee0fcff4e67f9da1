/** What the packages above build on. Users reach it through tfn. */

export { AttrDecoder, asList } from "./formats/tensorflow/decode-attr.ts";
export { attrValue, type TypedAttr } from "./formats/tensorflow/encode-attr.ts";
export { functionDef, typedAttrs } from "./formats/tensorflow/encode-function.ts";
export { NodeDef } from "./formats/tensorflow/node-def.ts";
export { maskedChecksum } from "./formats/tensorflow/sorted-table.ts";
export { type NamedWeight, readWeights, type WeightsManifest } from "./formats/tfjs/weights.ts";
export { type LayersFormats, openEngine, withImported } from "./load.ts";
export {
  APPLY_OPTIONS,
  checkModelCall,
  checkPrecision,
  chooseSignature,
  describeTensor,
  disposedModel,
  inputKeyFor,
  listNames,
  ModelCall,
  missingInput,
  nameOutputs,
  RUN_OPTIONS,
  soleInputOf,
} from "./model/inputs.ts";
export {
  type ApplyOptions,
  DEFAULT_SIGNATURE,
  FETCH_ABROAD,
  type LoadOptions,
  type ModelFormat,
  type ModelInputs,
  type ModelOutputs,
  PRECISIONS,
  type Precision,
  type Progress,
  type RunnableModel,
  type RunOptions,
  type RunResults,
  type Signature,
  type Signatures,
  type TensorInfo,
  type TensorQuantization,
  USAGE,
} from "./model/model.ts";
export { apart } from "./precision/apart.ts";
export { axesOf, channelsAlong, keptAxes } from "./precision/channels.ts";
export { narrowed, type Use } from "./precision/choice.ts";
export { type ImportedGraph, signatureGraphs } from "./run/imported-graph.ts";
export { LoadedModel, Shared } from "./run/loaded-model.ts";
export { missingOps, reachesOutside } from "./run/op-policy.ts";
export { findResources, nodesIn } from "./run/resources.ts";
export { BUNDLE_PREFIX, encodeBundle } from "./save/bundle.ts";
export { type Files, zip } from "./save/files.ts";
export { encodeProgram } from "./save/formats.ts";
export { isModel, programOf, type Saveable, type SavedFunction } from "./save/program.ts";
export { openCheckpoint, unzip } from "./save/reopen.ts";
export { unpack } from "./sources/archive.ts";
export { mostUnpackedBytes } from "./sources/limits.ts";
export { type Location, locate, type ModelSource, type Resolve } from "./sources/locate.ts";
export { findModel, isArchive, kindOf, probe } from "./sources/recognize.ts";
export {
  type ByteRange,
  blameFile,
  type Folder,
  invalidFile,
  Loading,
  type ModelFile,
  parsing,
  parsingInSlices,
  parsingJson,
  Source,
  startsWith,
  type Transfer,
} from "./sources/source.ts";

// Only tests and tools use these.

export { attrEntries } from "./formats/tensorflow/encode-attr.ts";
