/** The kernels' exports. kernels/README.md describes them. */
export interface KernelExports {
  tfn_replay(commands: number, count: number, slots: number, progress: number): number;
  tfn_target(): number;
  tfn_vector_lanes(): number;
  tfn_malloc(bytes: number): number;
  tfn_free(pointer: number): void;
  tfn_worker(era: number): void;
  tfn_recall_workers(era: number): void;
  tfn_worker_trapped(): void;
  tfn_stop_workers(): void;
  tfn_thread_count(): number;
  tfn_stack_bytes(): number;
  readonly __stack_pointer: WebAssembly.Global;
  readonly __indirect_function_table: WebAssembly.Table;
}

export async function instantiate(
  module: WebAssembly.Module,
  memory: WebAssembly.Memory,
): Promise<KernelExports> {
  const { exports } = await WebAssembly.instantiate(module, { env: { memory } });
  return exports as unknown as KernelExports;
}

/** The module of kernels for narrow numbers, and the room that it needs beside the main one. */
export interface Library {
  readonly module: WebAssembly.Module;
  readonly dataBytes: number;
  readonly tableSlots: number;
}

/** The era of the pool's workers that have linked the library. */
export const NARROW_ERA = 1;

/** Gives the address of the library's data, once for each memory. */
export function placeLibrary(
  kernels: KernelExports,
  memory: WebAssembly.Memory,
  { dataBytes }: Library,
): number {
  const base = kernels.tfn_malloc(dataBytes) >>> 0;
  if (base === 0) throw new RangeError("WebAssembly's memory is full.");
  new Uint8Array(memory.buffer, base, dataBytes).fill(0);
  return base;
}

/** Once for each instance. Their tables begin alike, so a function's index holds on every thread. */
export function link(
  kernels: KernelExports,
  memory: WebAssembly.Memory,
  { module, tableSlots }: Library,
  base: number,
): void {
  const __table_base = kernels.__indirect_function_table.grow(tableSlots);
  const env = { ...kernels, memory, __memory_base: base | 0, __table_base };
  const { exports } = new WebAssembly.Instance(module, { env });
  for (const step of [exports.__wasm_apply_data_relocs, exports.tfn_link]) (step as () => void)();
}

export const MOST_PAGES = 65536;

export const newMemory = (shared: boolean, maximum: number = MOST_PAGES): WebAssembly.Memory =>
  new WebAssembly.Memory({ initial: 64, maximum, shared });

/**
 * A trap is a fault in tfn, and unwinds nothing: workers may still be reading this thread's stack,
 * and the pool stays locked. So the pool is retired, and later commands run on one thread.
 */
export function recoverFromTrap(kernels: KernelExports, stackTop: number): void {
  kernels.tfn_stop_workers();
  while (kernels.tfn_thread_count() > 1);
  kernels.__stack_pointer.value = stackTop;
}
