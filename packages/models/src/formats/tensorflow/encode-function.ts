/** A graph as a TensorFlow FunctionDef. */

import type { DType } from "@tfn/core";
import {
  type Attrs,
  argTypes,
  DTYPES,
  type Fields,
  type Graph,
  invalid,
  isCall,
  isControlFlow,
  isStateful,
  mapInSteps,
  type Node,
  opDefOf,
  type ValueId,
  type Work,
} from "@tfn/core/internal";
import { attrEntries, type FunctionNamer, type TypedAttr } from "./encode-attr.ts";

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

const argsOf = (stem: string, values: readonly { dtype: DType }[]): Fields<"ArgDef">[] =>
  values.map(({ dtype }, index) => ({ name: `${stem}_${index}`, type: DTYPES[dtype].code }));

/**
 * Its arguments are input_0... and its results output_0....
 * TensorFlow runs nodes in any order that their edges allow, so each stateful node gets a control
 * edge from the one before it, and the function waits for the last.
 */
export function* functionDef(
  graph: Graph,
  name: string,
  nameOf: FunctionNamer,
): Work<Fields<"FunctionDef">> {
  const values = new Map<ValueId, Value>(
    graph.inputs.map(({ dtype }, id) => [id, { reference: `input_${id}`, dtype }]),
  );
  const lookUp = (id: ValueId): Value =>
    values.get(id) ?? invalid(`graph ${graph.name} uses value ${id} before any node makes it.`);

  let lastStateful: string | undefined;
  const nodeDef = yield* mapInSteps(graph.nodes, (node, index): Fields<"NodeDef"> => {
    const label = nodeName(node, index);
    const input = node.inputs.map((id) => lookUp(id).reference);
    if (isStateful(node)) {
      if (lastStateful) input.push(`^${lastStateful}`);
      lastStateful = label;
    }
    const attrs = typedAttrs(node.op, node.attrs);
    // A Switch takes only a bool, where If takes any dtype.
    const canLower = !isCall(node.op) && (node.attrs.Tcond ?? "bool") === "bool";
    if (isControlFlow(node.op) && canLower) attrs.push(LOWERED);
    outputValues(node, label).forEach((value, port) => {
      values.set(node.outputs[port], value);
    });
    return { name: label, op: node.op, input, attr: attrEntries(attrs, nameOf) };
  });

  const outputs = graph.outputs.map(lookUp);
  const effects = lastStateful ? { isStateful: true, controlOutput: ["effects"] } : {};
  return {
    nodeDef,
    signature: {
      name,
      inputArg: argsOf("input", graph.inputs),
      outputArg: argsOf("output", outputs),
      ...effects,
    },
    ret: outputs.map(({ reference }, index) => [`output_${index}`, reference]),
    controlRet: lastStateful ? [["effects", lastStateful]] : [],
  };
}
