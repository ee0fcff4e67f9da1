/** The ways in which a call can reach a kernel. */
import * as tfn from "@tfn/core";
import { type DType, dispose, type Tensor } from "@tfn/core";
import {
  activeBackend,
  atOnce,
  encodeMessage,
  GRAPH,
  isInteger,
  setBackend,
  trace,
} from "@tfn/core/internal";
import { createNativeBackend } from "@tfn/native";
import { createWasmBackend } from "@tfn/wasm";
import { loadModel } from "tfn";
import { GraphDefWriter } from "../../packages/models/src/save/graph-def.ts";
import { preloadKernels } from "../../test/conformance/check.ts";
import { dataOf, perform, type SweepCall } from "./call.ts";
import { isTfjs } from "./tfjs-ops.ts";

export type Route = (call: SweepCall, data: Tensor[]) => Tensor[] | Promise<Tensor[]>;

/** Every input is fed, so even axes and sizes are known only when it runs. */
function jit(call: SweepCall, data: Tensor[]): Tensor[] {
  using compiled = tfn.jit((fed: Tensor[]) => perform(call, fed));
  return compiled(data);
}

function traceForAnyShape(call: SweepCall, data: Tensor[], fixesIntegers = false) {
  const types = data.map(({ dtype }) => ({ dtype, shape: null }));
  let dtypes: DType[] = [];
  const body = (fed: Tensor[]): Tensor[] => {
    const inputs = data.map((x, at) => (fixesIntegers && isInteger(x.dtype) ? x : fed[at]));
    const results = perform(call, inputs);
    dtypes = results.map(({ dtype }) => dtype);
    return results;
  };
  return Object.assign(trace(types, body, { keepDynamic: true }), { dtypes });
}

/** As a loaded graph runs: asynchronously, and compiled before any shape is known. */
async function model(call: SweepCall, data: Tensor[]): Promise<Tensor[]> {
  const traced = traceForAnyShape(call, data);
  const executable = activeBackend().compile(traced.graph);
  try {
    return await executable.run([...data, ...traced.captures]);
  } finally {
    executable.dispose();
    traced.dispose();
  }
}

/** Through `loadModel`, as a frozen graph. Its integers are constants, as in most real ones. */
async function file(call: SweepCall, data: Tensor[]): Promise<Tensor[]> {
  const traced = traceForAnyShape(call, data);
  const writer = new GraphDefWriter();
  const feeds: Record<string, Tensor> = {};
  let outputs: string[];
  try {
    const names = [...data, ...traced.captures].map((tensor, index) => {
      const { dtype, shape } = tensor;
      if (isInteger(dtype))
        return writer.add("constant", "Const", [], {
          dtype,
          value: { dtype, shape, data: tensor.host() },
        });
      feeds[`x${index}`] = tensor;
      return writer.add(`x${index}`, "Placeholder", [], { dtype, shape: null });
    });
    const node = writer.call(traced.graph, names, traced.dtypes);
    outputs = traced.dtypes.map((_, port) => `${node}:${port}`);
  } finally {
    traced.dispose();
  }
  const files = { "model.pb": encodeMessage(GRAPH, "GraphDef", atOnce(writer.fields())) };
  using loaded = await loadModel(files, { outputs });
  return Object.values(await loaded.run(feeds));
}

/** Inside a dataset's function, which libtensorflow runs where no guard sees it. */
function dataset(call: SweepCall, data: Tensor[]): Tensor[] {
  const traced = traceForAnyShape(call, data, JSON.stringify(call).length % 2 === 0);
  const anyShapes = (items: readonly unknown[]) => ({ output_shapes: items.map(() => null) });
  const element = { output_types: traced.dtypes, ...anyShapes(traced.dtypes) };
  try {
    return tfn.tidy(() => {
      const [source] = tfn.executeOp("TensorDataset", [data], anyShapes(data));
      const attrs = { ...element, f: traced.graph };
      const mapped = tfn.executeOp("MapDataset", [source, [...traced.captures]], attrs);
      return tfn.executeOp("DatasetToSingleElement", mapped, element);
    });
  } finally {
    traced.dispose();
  }
}

const ROUTES: Readonly<Record<string, Route>> = {
  eager: (call, data) => tfn.tidy(() => perform(call, data)),
  jit,
  model,
  file,
  dataset,
};

const routesFor = async (op: string): Promise<typeof ROUTES> =>
  isTfjs(op) ? (await import("./tfjs-routes.ts")).TFJS_ROUTES : ROUTES;

/** Those of `routes` that the op has. */
export const routesOfOp = async (op: string, routes: readonly string[]): Promise<string[]> =>
  Object.keys(await routesFor(op)).filter((route) => routes.includes(route));

export async function startBackend(name: string): Promise<void> {
  await preloadKernels();
  if (name === "wasm") return setBackend(await createWasmBackend({ threads: 1 }));
  const native = createNativeBackend({
    threads: 2,
    engine: name === "native" ? "auto" : "libtensorflow",
  });
  setBackend(native);
}

export interface Outcome {
  /** The error's message, or nothing if the call worked. */
  readonly complaint: string;
  readonly code?: string;
  /** What is wrong with tfn, if anything is. */
  readonly fault?: string | undefined;
}

const MOST_ELEMENTS_READ = 1 << 16;

export async function attempt(route: string, call: SweepCall): Promise<Outcome> {
  const routes = await routesFor(call.op);
  const before = tfn.memory().tensors;
  const held: Tensor[] = [];
  let outcome: Outcome = { complaint: "" };
  try {
    held.push(...dataOf(call));
    for (const result of await routes[route](call, [...held])) held.push(result);
    for (const tensor of held) {
      if (tensor.size <= MOST_ELEMENTS_READ && !/resource|variant/.test(tensor.dtype))
        tensor.host();
    }
  } catch (error) {
    const { message, code, stack } = error as tfn.TfnError;
    // libtensorflow calls many a bad argument internal, and comes to no harm.
    const isOurs = code === "INTERNAL" && !(error as Error).cause;
    // TF.js refuses calls with errors of its own.
    const isFault = isOurs || !(error instanceof tfn.TfnError || isTfjs(call.op));
    const fault = isFault ? stack?.split("\n").slice(0, 3).join(" ") : undefined;
    outcome = { complaint: message, code, fault };
  }
  dispose(held);
  const leaked = tfn.memory().tensors - before;
  return leaked > 0 ? { ...outcome, fault: outcome.fault ?? `leaked ${leaked} tensors` } : outcome;
}
