/** The ways in which a call can reach a kernel. */
import * as tfn from "@tfn/core";
import { activeBackend, dispose, setBackend, type Tensor, trace } from "@tfn/core/internal";
import { createNativeBackend } from "@tfn/native";
import { createWasmBackend } from "@tfn/wasm";
import { preloadKernels } from "../../test/conformance/check.ts";
import { dataOf, perform, type SweepCall } from "./call.ts";

type Route = (call: SweepCall, data: Tensor[]) => Tensor[] | Promise<Tensor[]>;

/** Every input is fed, so even axes and sizes are known only when it runs. */
function jit(call: SweepCall, data: Tensor[]): Tensor[] {
  using compiled = tfn.jit((fed: Tensor[]) => perform(call, fed));
  return compiled(data);
}

/** As a loaded graph runs: asynchronously, and compiled before any shape is known. */
async function model(call: SweepCall, data: Tensor[]): Promise<Tensor[]> {
  const types = data.map(({ dtype }) => ({ dtype, shape: null }));
  const traced = trace(types, (fed) => perform(call, fed), { keepDynamic: true });
  const executable = activeBackend().compile(traced.graph);
  try {
    return await executable.run([...data, ...traced.captures]);
  } finally {
    executable.dispose();
    traced.dispose();
  }
}

const onLibtensorflow =
  (route: Route): Route =>
  async (call, data) => {
    createNativeBackend({ engine: "libtensorflow" });
    try {
      return await route(call, data);
    } finally {
      createNativeBackend({ engine: "auto" });
    }
  };

export const ROUTES: Readonly<Record<string, Route>> = {
  eager: (call, data) => tfn.tidy(() => perform(call, data)),
  jit,
  model,
  "libtensorflow-jit": onLibtensorflow(jit),
  "libtensorflow-model": onLibtensorflow(model),
};

export async function startBackend(name: string): Promise<void> {
  await preloadKernels();
  const options = { threads: name === "wasm" ? 1 : 2 };
  setBackend(name === "wasm" ? await createWasmBackend(options) : createNativeBackend(options));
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
  const before = tfn.memory().tensors;
  const held: Tensor[] = [];
  let outcome: Outcome = { complaint: "" };
  try {
    held.push(...dataOf(call));
    for (const result of await ROUTES[route](call, [...held])) held.push(result);
    for (const tensor of held) {
      if (tensor.size <= MOST_ELEMENTS_READ && !/resource|variant/.test(tensor.dtype))
        tensor.host();
    }
  } catch (error) {
    const { message, code, stack } = error as tfn.TfnError;
    // libtensorflow calls many a bad argument internal, and comes to no harm.
    const isOurs = code === "INTERNAL" && !(error as Error).cause;
    const isFault = !(error instanceof tfn.TfnError) || isOurs;
    const fault = isFault ? stack?.split("\n").slice(0, 3).join(" ") : undefined;
    outcome = { complaint: message, code, fault };
  }
  dispose(held);
  const leaked = tfn.memory().tensors - before;
  return leaked > 0 ? { fault: `leaked ${leaked} tensors`, ...outcome } : outcome;
}
