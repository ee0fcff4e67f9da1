import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { encodeMessage, SAVED_MODEL } from "@tfn/core/internal";
import { attrEntries, typedAttrs } from "@tfn/models/internal";

const NODES = [
  ["x", "Placeholder", [], { dtype: "float32" }],
  ["text", "Placeholder", [], { dtype: "string" }],
  ["square", "Square", ["x"], { T: "float32" }],
  ["unique", "Unique", ["x"], { T: "float32" }],
  ["joined", "Add", ["text", "text"], { T: "string" }],
  ["variable", "VarHandleOp", [], { dtype: "float32", shape: [] }],
];

/** Writes a SavedModel that is tagged "serve" and holds NODES. */
export function writeTinySavedModel(folder) {
  const node = NODES.map(([name, op, input, attrs]) => ({
    name,
    op,
    input,
    attr: attrEntries(typedAttrs(op, attrs)),
  }));
  const metaGraphs = [{ metaInfoDef: { tags: ["serve"] }, graphDef: { node } }];
  const bytes = encodeMessage(SAVED_MODEL, "SavedModel", { metaGraphs });
  writeFileSync(join(folder, "saved_model.pb"), bytes);
  return bytes;
}
