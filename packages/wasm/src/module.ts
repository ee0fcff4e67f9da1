/** The kernels' exports. kernels/README.md describes them. */
export interface KernelExports {
  tfn_replay(commands: number, count: number, slots: number, failure: number): number;
  tfn_target(): number;
  tfn_vector_lanes(): number;
  tfn_malloc(bytes: number): number;
  tfn_free(pointer: number): void;
  tfn_worker(): void;
  tfn_stop_workers(): void;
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
