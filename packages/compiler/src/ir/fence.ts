/** A fence moves no data. No pass looks through one, and its result never counts as a constant. */
import type { DType } from "@tfn/core";
import type { Node } from "@tfn/core/internal";

export const fenceFor = (dtype: DType): Pick<Node, "op" | "name" | "attrs"> => ({
  op: "Bitcast",
  name: "fence",
  attrs: { T: dtype, type: dtype },
});

export const isFence = ({ op, attrs }: Pick<Node, "op" | "attrs">): boolean =>
  op === "Bitcast" && attrs.T === attrs.type;
