import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { encodeMessage, typedAttrs, writeAttrs, writeNested } from "@tfn/core/internal";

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
  const bytes = encodeMessage((pbf) =>
    writeNested(pbf, 2, () => {
      writeNested(pbf, 1, () => pbf.writeStringField(4, "serve"));
      writeNested(pbf, 2, () => {
        for (const [name, op, inputs, attrs] of NODES) {
          writeNested(pbf, 1, () => {
            pbf.writeStringField(1, name);
            pbf.writeStringField(2, op);
            for (const input of inputs) pbf.writeStringField(3, input);
            writeAttrs(pbf, 5, typedAttrs(op, attrs));
          });
        }
      });
    }),
  );
  writeFileSync(join(folder, "saved_model.pb"), bytes);
  return bytes;
}
