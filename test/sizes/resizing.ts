/** Runs a conformance case at other sizes, through one compiled graph and through a fresh one each. */
import * as tfn from "@tfn/core";
import {
  argTypes,
  bytesOfArray,
  fromHost,
  GraphBuilder,
  isStateful,
  opDefOf,
  RULES,
  sizeOf,
  toHost,
  trace,
  valueInputsOf,
  withBackend,
} from "@tfn/core/internal";
import { isProgram } from "../conformance/case.ts";
import { boundAttrsOf } from "../conformance/variant.ts";

/** The graph, its inputs, and which of them hold sizes. */
function graphOf({ testCase, dtype, inputs }) {
  const unshaped = (fed) => fed.map(({ dtype }) => ({ dtype, shape: null }));
  if (isProgram(testCase)) {
    const fed = inputs.slice(0, testCase.inputs.length);
    const traced = trace(fed, (given) =>
      [testCase.program(tfn, ...given, ...inputs.slice(fed.length).map(fromHost))].flat(),
    );
    traced.dispose();
    return traced.captures.length > 0
      ? undefined
      : { graph: { ...traced.graph, inputs: unshaped(fed) }, fed, lists: [] };
  }
  const { op } = testCase;
  const attrs = boundAttrsOf(testCase, dtype);
  if (!attrs || !RULES.has(op) || inputs.length === 0) return undefined;
  const builder = new GraphBuilder();
  const node = { op, name: op, attrs, inputs: unshaped(inputs).map((type) => builder.input(type)) };
  const graph = builder.finish(op, builder.add(node, argTypes(opDefOf(op).outputs, attrs).length));
  return { graph, fed: inputs, lists: valueInputsOf(RULES.get(op), attrs, inputs.length) };
}

/** Changes some sizes wherever they stand, or else each place by itself. */
function resized(inputs, lists, random) {
  const chosen = new Map();
  const isByValue = random() < 0.7;
  const change = (size) => {
    const choices = [size + 1, size + 2, size + 5, 2 * size, size - 1, size >> 1];
    const own =
      random() < (isByValue ? 0.5 : 0.25) ? choices[Math.floor(random() * choices.length)] : size;
    if (!isByValue || !chosen.has(size))
      chosen.set(size, size > 1 || (!isByValue && size >= 0) ? Math.max(own, 0) : size);
    return chosen.get(size);
  };
  return inputs.map(({ dtype, shape, data }, index) => {
    if (lists.includes(index) && dtype === "int32") return { dtype, shape, data: data.map(change) };
    if (lists.includes(index) && dtype === "int64")
      return { dtype, shape, data: data.map((size) => BigInt(change(Number(size)))) };
    if (lists.includes(index) || data.length === 0) return { dtype, shape, data };
    const other = shape.map(change);
    const length = (sizeOf(other) * data.length) / sizeOf(shape);
    if (length > 1 << 20) return { dtype, shape, data };
    const repeated = new data.constructor(length);
    for (let at = 0; at < length; at++) repeated[at] = data[at % data.length];
    return { dtype, shape: other, data: repeated };
  });
}

function outcomeOf(executable, inputs) {
  try {
    return tfn.tidy(() =>
      executable
        .runSync(inputs.map(fromHost))
        .map(toHost)
        .map(({ dtype, shape, data }) => {
          const bytes = ArrayBuffer.isView(data)
            ? Buffer.from(bytesOfArray(data)).toString("latin1")
            : data;
          return `${dtype}[${shape}]${bytes}`;
        })
        .join(),
    );
  } catch (error) {
    if (!(error instanceof tfn.TfnError)) throw error;
    return `${error.code} ${error.message}`;
  }
}

const show = (inputs, lists) =>
  inputs
    .map(({ shape, data }, index) => (lists.includes(index) ? `=[${data}]` : `[${shape}]`))
    .join(" ");

/** Gives the calls on which the two differ, in a bit or in an error's words. */
export function checkResizing(variant, backend, random, rounds) {
  return withBackend(backend, () => {
    const { graph, fed, lists } =
      (!variant.testCase.error && tfn.tidy(() => graphOf(variant))) || {};
    const isPlanned = graph?.nodes.every(
      ({ op, attrs }) =>
        backend.supports(op, attrs) &&
        (op === "Const" || RULES.has(op)) &&
        !isStateful({ op, attrs }),
    );
    if (!isPlanned || fed.some(({ data }) => !ArrayBuffer.isView(data))) return [];
    const shared = backend.compile(graph);
    const calls = [fed, ...Array.from({ length: rounds }, () => resized(fed, lists, random))];
    const failures = calls.flatMap((inputs, index) => {
      const got = outcomeOf(shared, inputs);
      if (index === 0) return [];
      const fresh = backend.compile(graph);
      const wanted = outcomeOf(fresh, inputs);
      fresh.dispose();
      return got === wanted
        ? []
        : [
            `${show(fed, lists)} then ${show(inputs, lists)}: ${JSON.stringify(got.slice(0, 90))}, not ${JSON.stringify(wanted.slice(0, 90))}`,
          ];
    });
    shared.dispose();
    return failures;
  });
}
