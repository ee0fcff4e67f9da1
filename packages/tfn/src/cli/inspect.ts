import {
  atOnce,
  type Backend,
  type Graph,
  type HostTensor,
  type Node,
  setBackend,
  specOf,
  trace,
} from "@tfn/core/internal";
import type { Model } from "@tfn/keras";
import { LAYERS_FORMATS } from "@tfn/keras/internal";
import {
  describeTensor,
  findResources,
  type ImportedGraph,
  type ModelFormat,
  missingOps,
  nodesIn,
  parsing,
  reachesOutside,
  type Signatures,
  signatureGraphs,
  type TensorInfo,
  withImported,
} from "@tfn/models/internal";
import { type Crossing, crossingsToCpu } from "@tfn/webgpu";
import { readingDisk } from "../disk.ts";
import { startNative } from "../native.ts";
import { loadOpLibrary } from "../node.ts";
import { startBackend } from "../start.ts";
import { formatBytes, withProgress } from "./progress.ts";
import { notesOn } from "./tensor-notes.ts";

interface InspectFlags {
  readonly tags?: readonly string[];
  readonly opLibrary?: readonly string[];
  readonly json?: boolean;
}

interface Verdict {
  readonly missingOps?: readonly string[];
  readonly engine?: string | undefined;
  readonly unavailable?: string;
}

interface Report {
  readonly format: ModelFormat;
  readonly signatures: Signatures;
  readonly weights: { readonly count: number; readonly bytes: number };
  readonly ops: Readonly<Record<string, number>>;
  readonly needsTrustFor: readonly string[];
  readonly backends: Readonly<Record<string, Verdict>>;
  /** The nodes that WebGPU leaves to the CPU, in any signature. */
  readonly webgpuCrossings: readonly Crossing[];
}

/** A size to trace a layers model with, where it takes any. */
const SAMPLE_SIZE = 64;

function traceLayers(model: Model): Graph[] {
  const inputs = Object.entries(Object.values(model.signatures)[0].inputs);
  const types = inputs.map(([, { dtype, shape }]) => ({
    dtype,
    shape: shape?.map((size, axis) => (size >= 0 ? size : axis === 0 ? 1 : SAMPLE_SIZE)) ?? null,
  }));
  const traced = trace(
    types,
    (values) =>
      Object.values(
        model.apply(Object.fromEntries(inputs.map(([name], at) => [name, values[at]]))),
      ),
    { keepDynamic: true, freezeVariables: true },
  );
  traced.dispose();
  return [traced.graph];
}

/** These hand a weight over where it lies. */
const WEIGHT_READS = ["VarHandleOp", "ReadVariableOp"];

/** Wider integers are shapes and indices. */
const WEIGHT_TYPE = /float|int(8|16)$/;

function weightsOf(graphs: readonly Graph[]): TensorInfo[] {
  const variables = [...findResources(graphs).values()].filter(
    ({ node }) => node.op === "VarHandleOp",
  );
  const constants = nodesIn(graphs).flatMap(({ op, attrs }) =>
    op === "Const" ? [attrs.value as HostTensor] : [],
  );
  return [
    ...variables.map(({ node }) => node.attrs as unknown as TensorInfo),
    ...[...new Set(constants)].filter(
      ({ dtype, shape }) => WEIGHT_TYPE.test(dtype) && shape.length > 0,
    ),
  ];
}

/** Each op's count in the signature that uses it most. */
function countOps(graphs: readonly Graph[]): Record<string, number> {
  const most = new Map<string, number>();
  for (const graph of graphs) {
    const counts = new Map<string, number>();
    for (const { op } of nodesIn([graph])) counts.set(op, (counts.get(op) ?? 0) + 1);
    for (const [op, count] of counts) most.set(op, Math.max(count, most.get(op) ?? 0));
  }
  return Object.fromEntries([...most].sort(([a, m], [b, n]) => n - m || a.localeCompare(b)));
}

function verdictOf(
  backend: Backend | Error,
  graphs: readonly Graph[],
  nodes: readonly Node[],
): Verdict {
  if (backend instanceof Error) return { unavailable: backend.message };
  const missing = missingOps(nodes, backend);
  return {
    missingOps: missing,
    engine: missing.length > 0 ? undefined : backend.describeEngine?.(graphs[0]),
  };
}

function reportOn(model: Model | ImportedGraph, backends: Record<string, Backend | Error>): Report {
  const isGraph = "lower" in model;
  const graphs = isGraph
    ? parsing(model.file, "model", () => atOnce(signatureGraphs(model)))
    : traceLayers(model);
  const nodes = nodesIn(graphs);
  const specs = (isGraph ? weightsOf(graphs) : model.variables).map(({ dtype, shape }) =>
    specOf(dtype, shape),
  );
  return {
    format: model.format,
    signatures: model.signatures,
    weights: {
      count: specs.reduce((sum, { size }) => sum + Math.max(size, 0), 0),
      bytes: specs.reduce((sum, { byteLength }) => sum + byteLength, 0),
    },
    ops: countOps(graphs),
    needsTrustFor: [...new Set(nodes.filter(reachesOutside).map(({ op }) => op))],
    backends: Object.fromEntries(
      Object.entries(backends).map(([name, backend]) => [name, verdictOf(backend, graphs, nodes)]),
    ),
    webgpuCrossings: (missingOps(nodes, backends.wasm as Backend).length > 0 ? [] : graphs)
      .flatMap(crossingsToCpu)
      .filter(({ op }) => !WEIGHT_READS.includes(op)),
  };
}

function describeVerdict({ unavailable, missingOps = [], engine }: Verdict): string {
  if (unavailable) return `not available here. ${unavailable}`;
  if (missingOps.length > 0) return `lacks ${missingOps.join(", ")}`;
  return engine ? `has every op; ${engine}` : "has every op";
}

const MOST_NODES_NAMED = 5;

/** WebGPU runs what WebAssembly does, which runs beside it. */
function describeCrossings({ backends, webgpuCrossings: crossings }: Report): string[] {
  if (backends.wasm.missingOps?.length) return ["lacks the same ops as wasm"];
  if (crossings.length === 0) return ["has every op, all on the GPU"];
  const waits = crossings.filter(({ readsBack }) => readsBack);
  const named = waits.slice(0, MOST_NODES_NAMED).map(({ op, node }) => `${node} (${op})`);
  if (waits.length > named.length) named.push(`${waits.length - named.length} more`);
  return [
    `has every op; on the CPU: ${[...new Set(crossings.map(({ op }) => op))].join(", ")}`,
    ...(waits.length > 0 ? [`waits for the GPU at ${named.join(", ")}`] : []),
  ];
}

function format(report: Report): string {
  const { format, signatures, weights, ops, needsTrustFor, backends } = report;
  const signatureLines = Object.entries(signatures).flatMap(([name, { inputs, outputs }]) => {
    const rows = [
      ...Object.entries(inputs).map((entry) => ["input ", ...entry] as const),
      ...Object.entries(outputs).map((entry) => ["output", ...entry] as const),
    ];
    const width = Math.max(...rows.map(([, key]) => key.length));
    const lines = rows.flatMap(([side, key, info]) => {
      const start = `  ${side}  ${key.padEnd(width)}  `;
      return [
        `${start}${describeTensor(info)}${info.optional ? " (optional)" : ""}`,
        ...notesOn(info).map((note) => " ".repeat(start.length) + note),
      ];
    });
    return [`Signature ${name}`, ...lines, ""];
  });
  const { bytes } = weights;
  const size = formatBytes(bytes);
  const opList = Object.entries(ops)
    .map(([op, count]) => `${op}×${count}`)
    .join(", ");
  return [
    `Format   ${format}`,
    `Weights  ${weights.count.toLocaleString("en")} (${size})`,
    "",
    ...signatureLines,
    "Ops",
    `${opList} `.replace(/(.{1,96}) /g, "  $1\n"),
    "Backends",
    ...Object.entries(backends).map(
      ([name, verdict]) => `  ${name.padEnd(6)}  ${describeVerdict(verdict)}`,
    ),
    `  webgpu  ${describeCrossings(report).join(`\n${" ".repeat(10)}`)}`,
    ...(needsTrustFor.length > 0 ? ["", `Needs --trust, for ${needsTrustFor.join(", ")}.`] : []),
  ].join("\n");
}

/** Reads the graph alone, so it works for a model that no backend here could load. */
export async function inspect(
  where: string,
  { tags, opLibrary = [], json }: InspectFlags,
): Promise<void> {
  const native = await startNative({ threads: 1 }).catch((error: Error) => error);
  const wasm = await startBackend({ backend: "wasm", threads: 1 });
  setBackend(native instanceof Error ? wasm : native);
  for (const library of opLibrary) loadOpLibrary(library);
  const report = await withProgress("Loading", (onProgress) =>
    readingDisk((resolve) =>
      withImported(where, { tags, onProgress }, resolve, LAYERS_FORMATS, async (model) =>
        reportOn(model, { native, wasm }),
      ),
    ),
  );
  console.log(json ? JSON.stringify(report, null, 2) : format(report));
}
