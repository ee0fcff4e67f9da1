/**
 * One graph from those of several batch sizes, for a function that does plain arithmetic on that
 * size. What stays the same is kept, a constant that grows in step with the batch is computed from
 * the batch, and anything else that differs is refused.
 */

import { type PartialShape, TfnError } from "@tfn/core";
import {
  type AttrValue,
  attrsKey,
  dataKey,
  type Graph,
  type HostTensor,
  hostTensor,
  type Node,
  numbersOf,
  opDefOf,
  sameShape,
  type ValueId,
} from "@tfn/core/internal";
import { Emitter, type Value } from "../formats/tensorflow/emitter.ts";

/** Past the size at which the tracer folds constants, which would change a graph's structure. */
export const BATCHES = [67, 71, 131];

export function refuse(what: string): never {
  throw new TfnError(
    "TRACING",
    `The model cannot be saved for inputs of any size, because ${what} depends on what JavaScript makes of a size that may vary. Give the inputs fixed sizes, or work the size out with \`tfn.sizes\`.`,
  );
}

export const agreedShape = ([first, ...rest]: readonly PartialShape[]): PartialShape =>
  first && rest.every((shape) => shape?.length === first.length)
    ? first.map((size, axis) => (rest.every((shape) => shape?.[axis] === size) ? size : -1))
    : null;

const allSame = <T>(items: readonly T[], keyOf: (item: T) => unknown): boolean =>
  items.every((item) => item === items[0]) || new Set(items.map(keyOf)).size === 1;

export const transposed = <T>(rows: readonly (readonly T[])[]): T[][] =>
  rows[0].map((_, column) => rows.map((row) => row[column]));

function mergeAttrs(nodes: readonly Node[]): Node["attrs"] {
  const { op, attrs } = nodes[0];
  const merged: Record<string, AttrValue | undefined> = { ...attrs };
  for (const { name, kind, list } of opDefOf(op).attrs) {
    const values = nodes.map((node) => node.attrs[name]);
    if (values.every((value) => value === values[0])) continue;
    if (kind === "shape" || kind === "func") {
      const merge = (kind === "shape" ? agreedShape : mergeGraphs) as (of: unknown[]) => AttrValue;
      merged[name] = list
        ? (transposed(values as unknown[][]).map((items) => merge(items)) as AttrValue)
        : merge(values);
    } else if (!allSame(values, (value) => attrsKey({ value }))) refuse(`${name} of ${op}`);
  }
  return merged;
}

/** Emits the size of the batch, which every input that has one must agree on. */
function emitBatch(to: Emitter, batched: readonly Value[]): Value {
  const zero = to.constant(hostTensor(0, [], "int32"));
  const [batch, ...others] = batched.map((input) =>
    to.one("GatherV2", [to.one("Shape", [input]), zero, zero]),
  );
  for (const other of others) {
    const message = to.constant(hostTensor("The inputs must have the same batch size."));
    to.emit("Assert", [to.one("Equal", [batch, other]), message], { T: ["string"] });
  }
  return batch;
}

/** Each element's growth with the batch, if it is a whole multiple. */
function slopesOf(values: readonly HostTensor[]): number[] | undefined {
  const [{ dtype, shape }] = values;
  if (!/^(int|float)(32|64)$/.test(dtype)) return undefined;
  if (!values.every((value) => sameShape(value.shape, shape))) return undefined;
  const [first, second, third] = values.map(({ data }) => numbersOf({ dtype, host: data }));
  const slopes = first.map((start, at) => (second[at] - start) / (BATCHES[1] - BATCHES[0]));
  const fits = (slope: number, at: number): boolean =>
    Number.isInteger(slope) && first[at] + slope * (BATCHES[2] - BATCHES[0]) === third[at];
  return slopes.every(fits) ? slopes : undefined;
}

/** `batched` lists the inputs whose first axis is the batch. */
export function mergeGraphs(graphs: readonly Graph[], batched: readonly number[] = []): Graph {
  // The tracer merges equal constants, which may be equal by chance, so each use is compared.
  const constants = graphs.map(
    ({ nodes }) =>
      new Map(nodes.map(({ op, outputs, attrs }) => [outputs[0], op === "Const" && attrs.value])),
  );
  const rows = graphs.map(({ nodes }) => nodes.filter(({ op }) => op !== "Const"));
  if (!allSame(rows, (nodes) => nodes.map(({ op }) => op).join())) refuse("the list of its ops");
  if (!allSame(graphs, ({ inputs }) => inputs.length)) refuse("the set of its variables");

  const to = new Emitter();
  const inputs = transposed(graphs.map((graph) => graph.inputs)).map((types) =>
    to.input(types[0], agreedShape(types.map(({ shape }) => shape))),
  );
  const values = graphs.map(() => new Map(inputs.entries()));
  const emitted = new Map<HostTensor, Value>();
  let batch: Value | undefined;

  function mergeConstants(examples: readonly HostTensor[], user: string): Value {
    const [first] = examples;
    const isFixed =
      allSame(examples, ({ shape }) => String(shape)) &&
      allSame(
        examples.map(({ data }) => data),
        dataKey,
      );
    if (isFixed) {
      if (!emitted.has(first)) emitted.set(first, to.constant(first));
      return emitted.get(first) as Value;
    }
    const slopes = (batched.length > 0 && slopesOf(examples)) || refuse(`an input of ${user}`);
    const { dtype, shape, data } = first;
    const offsets = numbersOf({ dtype, host: data }).map((n, at) => n - slopes[at] * BATCHES[0]);
    const [slope, offset] = [slopes, offsets].map((of) =>
      to.constant(hostTensor(of, shape, dtype)),
    );
    batch ??= emitBatch(
      to,
      batched.map((index) => inputs[index]),
    );
    const scaled = to.one("Mul", [to.one("Cast", [batch], { DstT: dtype }), slope]);
    return to.one("AddV2", [scaled, offset]);
  }

  const mergeUses = (uses: readonly (readonly ValueId[])[], user: string): Value[] => {
    if (!allSame(uses, ({ length }) => length)) refuse(`the number of inputs of ${user}`);
    return transposed(uses).map((ids) => {
      const examples = ids.map((id, example) => constants[example].get(id));
      if (examples.every(Boolean)) return mergeConstants(examples as HostTensor[], user);
      const sources = new Set(ids.map((id, example) => values[example].get(id)));
      return (sources.size === 1 && [...sources][0]) || refuse(`an input of ${user}`);
    });
  };

  for (const nodes of transposed(rows)) {
    const [{ op, name }] = nodes;
    const operands = mergeUses(
      nodes.map((node) => node.inputs),
      op,
    );
    to.name = name;
    const results = to.add(op, operands, mergeAttrs(nodes));
    nodes.forEach(({ outputs }, example) => {
      for (const [port, id] of outputs.entries()) values[example].set(id, results[port]);
    });
  }
  const results = graphs.map(({ outputs }) => outputs);
  return to.finish(graphs[0].name, mergeUses(results, "the result"));
}
