import { Compiler, type Device } from "@tfn/compiler";
import { type BackendInfo, TfnError } from "@tfn/core";
import {
  type Backend,
  invalid,
  isObject,
  setMemoryReporter,
  unsupported,
} from "@tfn/core/internal";
import { BALLAST } from "./ballast.ts";
import { bestSimdLevel, binaryUrl, type SimdLevel } from "./binaries.ts";
import { Channel } from "./channel.ts";
import { type Engine, WasmDevice } from "./device.ts";
import { Heap } from "./heap.ts";
import type { Host } from "./host.ts";
import { compileKernels } from "./kernels.ts";
import { reserveMemory } from "./memory.ts";
import { instantiate, type KernelExports } from "./module.ts";
import { startRemoteDevice } from "./remote-device.ts";

export interface WasmOptions {
  /** How many threads work on an op. Defaults to the cores available, up to 8. */
  readonly threads?: number | undefined;
  /** Defaults to relaxed SIMD where the host has it. Plain SIMD gives the same bits everywhere. */
  readonly simd?: SimdLevel | undefined;
  /** The folder that holds the .wasm files, if they are not served beside the script. */
  readonly wasmUrl?: string | URL | undefined;
  /**
   * The kernels, for a host that cannot compile them, such as workerd: tfn-simd.wasm, or with
   * `simd: "relaxed"`, tfn-relaxed.wasm. They run on one thread.
   */
  readonly wasmModule?: WebAssembly.Module | undefined;
}

// Past this, a browser's efficiency cores and the barriers between ops cost more than they give.
const MOST_DEFAULT_THREADS = 8;
const MOST_THREADS = 256;

/** About twice what a worker takes: V8 ends the process if one finds no room. */
const WORKER_ADDRESS_BYTES = 2 ** 28;

/** None if the host has no workers, or refuses them. */
function spawnWorkers({ spawn, addressSpaceLeft }: Host, wanted: number): Channel[] {
  const room = Math.floor((addressSpaceLeft?.() ?? Infinity) / WORKER_ADDRESS_BYTES);
  const count = Math.min(wanted, room);
  const channels: Channel[] = [];
  try {
    while (spawn && channels.length < count) channels.push(new Channel(spawn));
    return channels;
  } catch {
    return closeAll(channels);
  }
}

function closeAll(channels: readonly Channel[]): never[] {
  for (const channel of channels) channel.close();
  return [];
}

/** The first thread replays for the caller, and the rest help whoever is replaying. */
async function joinThreads(
  channels: Channel[],
  module: WebAssembly.Module,
  memory: WebAssembly.Memory,
  { heap, kernels }: Omit<Engine, "runner">,
): Promise<Channel[]> {
  const stackBytes = kernels.tfn_stack_bytes();
  const joined = await Promise.allSettled(
    channels.map(async (channel, index) => {
      const stackTop = heap.allocate(stackBytes) + stackBytes;
      await channel.ask({ kind: "join", module, memory, stackTop, helps: index > 0 });
    }),
  );
  if (joined.every(({ status }) => status === "fulfilled")) return channels;
  // The host refuses workers, as a content security policy may. The caller's thread does the work.
  kernels.tfn_stop_workers();
  return closeAll(channels);
}

export async function startBackend(host: Host, options: WasmOptions): Promise<Backend> {
  const {
    threads: wanted = Math.min(host.cores, MOST_DEFAULT_THREADS),
    wasmUrl,
    wasmModule,
  } = options;
  if (!Number.isInteger(wanted) || wanted < 1 || wanted > MOST_THREADS) {
    throw new TfnError(
      "INVALID_ARGUMENT",
      `threads must be a whole number from 1 to ${MOST_THREADS}, but is ${wanted}.`,
    );
  }
  if (wasmModule !== undefined && !(wasmModule instanceof WebAssembly.Module))
    invalid("wasmModule must be a compiled WebAssembly.Module. For a URL, set wasmUrl.");
  const simd = options.simd ?? (wasmModule ? "simd" : bestSimdLevel());
  if (simd !== "simd" && simd !== "relaxed")
    invalid(`simd is ${JSON.stringify(simd)}, but must be "simd" or "relaxed".`);

  const shared = host.sharesMemory && host.spawn !== undefined && !wasmModule;
  const memory = reserveMemory(shared, host.addressSpaceLeft?.());
  // They start up while the kernels download.
  const workers = spawnWorkers(host, shared ? wanted : 1);
  let module: WebAssembly.Module;
  let kernels: KernelExports;
  try {
    const binary = { stem: "tfn", level: simd, threaded: shared, locate: binaryUrl };
    module = wasmModule ?? (await compileKernels(host, binary, wasmUrl));
    kernels = await instantiate(module, memory);
  } catch (cause) {
    closeAll(workers);
    if (cause instanceof TfnError) throw cause;
    const advice = wasmModule ? " wasmModule must be tfn-simd.wasm or tfn-relaxed.wasm." : "";
    const message = `The kernels cannot start (${(cause as Error).message}).${advice}`;
    throw new TfnError("BACKEND_UNAVAILABLE", message, { cause });
  }
  const heap = new Heap(memory, kernels);
  const channels = shared ? await joinThreads(workers, module, memory, { heap, kernels }) : [];
  const threads = Math.max(channels.length, 1);
  const device = new WasmDevice({ kernels, heap, runner: channels[0] }, threads, host.breathe);
  const remote =
    shared || workers.length === 0
      ? undefined
      : await startRemoteDevice(workers[0], module, device, heap);
  const setting = { simd, isShared: shared, wasmUrl, kernels, memory, target: device.target };
  // A host that was handed its kernels cannot compile more.
  if (!wasmModule)
    device.loadNarrowKernels = () =>
      host.loadNarrowKernels({ ...setting, channels: remote ? workers : channels });
  return createBackend({ name: "wasm", device: "cpu", threads, simd }, device, heap, remote);
}

export function createBackend(
  info: BackendInfo,
  device: WasmDevice,
  heap: Heap,
  remote: Device | undefined,
): Backend {
  setMemoryReporter(BALLAST);
  const backend: Backend = {
    info,
    create: (spec, data) =>
      isObject(spec.dtype)
        ? unsupported(`WebAssembly's kernels cannot hold a ${spec.dtype} tensor.`)
        : device.allocate(spec, data),
    allocate: (spec) => device.allocate(spec),
    lend: (handle, spec, use) => use(heap.view(handle, spec)),
    read: (handle, spec) => heap.read(handle, spec),
    release: (handle) => device.release(handle),
    supports: (op, attrs) => compiler.supports(op, attrs),
    prepare: (call) => compiler.prepare(call),
    compile: (graph) => compiler.compile(graph),
    counts: () => ({ handles: device.tensorCount, sessions: 0 }),
  };
  const compiler = new Compiler(backend, device, { remote });
  return backend;
}
