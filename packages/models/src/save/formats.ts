/** Writes a program in a format. What only some saves need loads when it is first needed. */

import { inSlices, NarrowTensor } from "@tfn/core/internal";
import type { Precision } from "../model/model.ts";
import type { Files } from "./files.ts";
import { isVariable, type Program } from "./program.ts";
import { encodeSavedModel } from "./saved-model.ts";

export async function encodeProgram(
  program: Program,
  format: "saved_model" | "tfjs_graph",
  precision: Precision | undefined,
): Promise<Files> {
  if (format === "tfjs_graph")
    return inSlices((await import("./tfjs/graph-model.ts")).encodeGraphModel(program, precision));
  const isNarrow = program.resources.some(
    (resource) => isVariable(resource) && resource.value instanceof NarrowTensor,
  );
  if (!precision && !isNarrow) return inSlices(encodeSavedModel(program));
  const { narrowProgram } = await import("./narrow-program.ts");
  return inSlices(encodeSavedModel(await inSlices(narrowProgram(program, precision))));
}
