/** The kernels' exports. kernels/README.md describes them. */
export interface KernelExports {
  tfn_replay(commands: number, count: number, slots: number, progress: number): number;
  tfn_target(): number;
  tfn_vector_lanes(): number;
  tfn_malloc(bytes: number): number;
  tfn_free(pointer: number): void;
  tfn_worker(): void;
  tfn_worker_trapped(): void;
  tfn_stop_workers(): void;
  tfn_thread_count(): number;
  tfn_stack_bytes(): number;
  readonly __stack_pointer: WebAssembly.Global;
}

export async function instantiate(
  module: WebAssembly.Module,
  memory: WebAssembly.Memory,
): Promise<KernelExports> {
  const { exports } = await WebAssembly.instantiate(module, { env: { memory } });
  return exports as unknown as KernelExports;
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
