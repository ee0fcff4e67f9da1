import { checkOptions, checkType, refuseName } from "@tfn/core/internal";
import { Dataset, READ_AHEAD } from "../pipeline/dataset.ts";
import { type FileSource, filesOf } from "./files.ts";
import type { Example, FeatureKind } from "./tf-record-kinds.ts";

export type { Example, FeatureKind };

const KINDS = ["float", "int", "bigint", "string", "bytes"].flatMap((kind) => [kind, `${kind}[]`]);

/** The bytes of each record in TFRecord files, whose checksums are verified. */
export function tfRecord(source: FileSource): Dataset<Uint8Array>;
/** Each record as a tf.Example, with these features. A list that a record lacks is empty. */
export function tfRecord<const Features extends Readonly<Record<string, FeatureKind>>>(
  source: FileSource,
  options: { readonly features: Features },
): Dataset<Example<Features>>;
export function tfRecord(
  source: FileSource,
  options: { readonly features?: Readonly<Record<string, FeatureKind>> } = {},
): Dataset<unknown> {
  const { features } = checkOptions("tfRecord", options, { features: true });
  if (features !== undefined)
    for (const kind of Object.values(checkType("features", features, "object")))
      if (!KINDS.includes(kind)) refuseName("kind of feature", kind, KINDS);
  const files = filesOf(source);
  return new Dataset(async function* () {
    const { recordsOf } = await import("./tf-record-reader.ts");
    for (const file of files) yield* recordsOf(file, features);
  }, READ_AHEAD);
}
