/** What a model's metadata says of its inputs and outputs. */

import { keyOfBytes } from "@tfn/core/internal";
import type { TensorInfo } from "../../model/model.ts";
import type { ModelFile, Source } from "../../sources/source.ts";
import type { TfliteFile } from "./file/file.ts";
import { type Fields, FlatBuffer } from "./file/flatbuffer.ts";
import type { TensorDef } from "./file/tensors.ts";

const NORMALIZATION = { mean: [0, ["float32"]], std: [1, ["float32"]] } as const;
const NORMALIZATION_TYPE = 1;
/** The types of file that name the indices along an axis, or a tensor's values. */
const LABEL_TYPES = [2, 3];

const TENSOR = {
  description: [1, "string"],
  steps: [4, [{ type: [0, "uint8"], options: [1, "table"] }]],
  files: [6, [{ name: [0, "string"], type: [2, "uint8"] }]],
} as const;

const METADATA = { subgraphs: [3, [{ inputs: [2, [TENSOR]], outputs: [3, [TENSOR]] }]] } as const;

export type Notes = Pick<TensorInfo, "description" | "normalization" | "labels">;

const ZIP_ENTRY = [0x50, 0x4b, 3, 4];

/** The files that are zipped behind the model. Tools that rewrite a model may drop them. */
async function attachmentsOf(
  model: ModelFile,
  { appendix }: TfliteFile,
): Promise<Source | undefined> {
  const hasZip = appendix.some((_, at) =>
    ZIP_ENTRY.every((byte, step) => appendix[at + step] === byte),
  );
  return hasZip ? (await import("../../sources/archive.ts")).unpack(model, "zip") : undefined;
}

const linesOf = (bytes: Uint8Array): string[] =>
  new TextDecoder().decode(bytes).trimEnd().split(/\r?\n/);

export async function readMetadata(
  model: ModelFile,
  file: TfliteFile,
): Promise<Map<TensorDef, Notes>> {
  const notes = new Map<TensorDef, Notes>();
  const bytes = file.metadata.get("TFLITE_METADATA");
  if (!bytes || keyOfBytes(bytes.subarray(4, 8)) !== "M001") return notes;
  const buffer = new FlatBuffer(bytes);
  let attachments: Promise<Source | undefined> | undefined;
  const lists = new Map<string, readonly string[] | undefined>();

  async function labelsIn(name: string): Promise<readonly string[] | undefined> {
    attachments ??= attachmentsOf(model, file);
    if (!lists.has(name)) {
      const text = await (await attachments)?.readIfAny(name);
      lists.set(name, text && linesOf(text));
    }
    return lists.get(name);
  }

  async function notesOn({ description, steps, files }: Fields<typeof TENSOR>): Promise<Notes> {
    const step = steps.find(({ type }) => type === NORMALIZATION_TYPE);
    // Any further lists are translations.
    const list = files.find(({ type }) => LABEL_TYPES.includes(type));
    const labels = list && (await labelsIn(list.name));
    return {
      ...(description && { description }),
      ...(step && { normalization: buffer.read(step.options, NORMALIZATION) }),
      ...(labels && { labels }),
    };
  }

  const [described] = buffer.root(METADATA).subgraphs;
  for (const side of ["inputs", "outputs"] as const) {
    for (const [place, tensor] of file.subgraphs[0][side].entries()) {
      const entry = described?.[side][place];
      if (entry) notes.set(tensor, await notesOn(entry));
    }
  }
  return notes;
}
