/**
 * `tfn.data`: pipelines from files to the batches that `fit`, `evaluate`, `predict` and `adapt` take.
 *
 * @module
 */
export type {
  Batched,
  Dataset,
  PaddingOptions,
  Windowed,
  WindowOptions,
} from "./pipeline/dataset.ts";
export { type Cell, type CsvOptions, csv, type Row } from "./sources/csv.ts";
export type { FileSource } from "./sources/files.ts";
export { type ImageFolder, type ImageFolderOptions, imageFolder } from "./sources/image-folder.ts";
export { jsonLines, type TextOptions, textLines } from "./sources/lines.ts";
export { array, generator, type Sliced, slices } from "./sources/memory.ts";
export { type Example, type FeatureKind, tfRecord } from "./sources/tf-record.ts";
