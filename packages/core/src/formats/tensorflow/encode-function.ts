/** Writes a graph as a TensorFlow FunctionDef. */
import type { PbfWriter } from "pbf";
import { DTYPES, type DType } from "../../dtype.ts";
import { invalid } from "../../errors.ts";
import { isCall, isControlFlow, isStateful } from "../../graph/effects.ts";
import type { Graph, Node, ValueId } from "../../graph/graph.ts";
import { argTypes } from "../../registry/bind.ts";
import { opDefOf } from "../../registry/lookup.ts";
import type { Attrs } from "../../registry/op-def.ts";
import {
  type FunctionNamer,
  type TypedAttr,
  writeAttrs,
  writeEntry,
  writeNested,
} from "./encode-attr.ts";

/** The attributes that the op defines, each with its kind. */
export const typedAttrs = (op: string, attrs: Attrs): TypedAttr[] =>
  opDefOf(op).attrs.flatMap(({ name, kind, list }) => {
    const value = attrs[name];
    return value === undefined ? [] : { name, kind, list, value };
  });

/** Lets TensorFlow inline a loop or branch, as Python's exports do, rather than call its bodies. */
const LOWERED: TypedAttr = {
  name: "_lower_using_switch_merge",
  kind: "bool",
  list: false,
  value: true,
};

/** A name that TensorFlow accepts and no other node has, and that still reads well in its errors. */
const nodeName = ({ name }: Node, index: number): string =>
  `n${index}/${name.replace(/[^\w./-]/g, "_")}`;

interface Value {
  /** How a FunctionDef refers to it. */
  readonly reference: string;
  readonly dtype: DType;
}

function outputValues(node: Node, name: string): Value[] {
  return opDefOf(node.op).outputs.flatMap((arg) =>
    argTypes([arg], node.attrs).map((dtype, index) => ({
      reference: `${name}:${arg.name}:${index}`,
      dtype,
    })),
  );
}

function writeArg(pbf: PbfWriter, field: number, name: string, dtype: DType): void {
  writeNested(pbf, field, () => {
    pbf.writeStringField(1, name);
    pbf.writeVarintField(3, DTYPES[dtype].code);
  });
}

/**
 * Writes the fields of a FunctionDef whose arguments are input_0... and results output_0....
 * TensorFlow runs nodes in any order that their edges allow, so each stateful node gets a control
 * edge from the one before it, and the function waits for the last.
 */
export function writeFunction(
  pbf: PbfWriter,
  graph: Graph,
  name: string,
  nameOf: FunctionNamer,
): void {
  const values = new Map<ValueId, Value>(
    graph.inputs.map(({ dtype }, id) => [id, { reference: `input_${id}`, dtype }]),
  );
  const lookUp = (id: ValueId): Value =>
    values.get(id) ?? invalid(`graph ${graph.name} uses value ${id} before any node makes it.`);

  let lastStateful: string | undefined;
  graph.nodes.forEach((node, index) => {
    const label = nodeName(node, index);
    writeNested(pbf, 3, () => {
      pbf.writeStringField(1, label);
      pbf.writeStringField(2, node.op);
      for (const id of node.inputs) pbf.writeStringField(3, lookUp(id).reference);
      if (isStateful(node)) {
        if (lastStateful) pbf.writeStringField(3, `^${lastStateful}`);
        lastStateful = label;
      }
      writeAttrs(pbf, 5, typedAttrs(node.op, node.attrs), nameOf);
      // A Switch takes only a bool, where If takes any dtype.
      const canLower = !isCall(node.op) && (node.attrs.Tcond ?? "bool") === "bool";
      if (isControlFlow(node.op) && canLower) writeAttrs(pbf, 5, [LOWERED], nameOf);
    });
    outputValues(node, label).forEach((value, port) => {
      values.set(node.outputs[port], value);
    });
  });

  const outputs = graph.outputs.map(lookUp);
  writeNested(pbf, 1, () => {
    pbf.writeStringField(1, name);
    for (const [id, { dtype }] of graph.inputs.entries()) writeArg(pbf, 2, `input_${id}`, dtype);
    for (const [index, { dtype }] of outputs.entries()) writeArg(pbf, 3, `output_${index}`, dtype);
    if (!lastStateful) return;
    pbf.writeBooleanField(17, true);
    pbf.writeStringField(20, "effects");
  });
  outputs.forEach(({ reference }, index) => {
    writeEntry(pbf, 4, `output_${index}`, () => pbf.writeStringField(2, reference));
  });
  const last = lastStateful;
  if (last) writeEntry(pbf, 6, "effects", () => pbf.writeStringField(2, last));
}
