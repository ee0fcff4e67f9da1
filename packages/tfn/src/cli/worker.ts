/** `tfn worker`: lends this machine's devices to clients, until it is stopped. */
import { listDevices, nativeDevices, refuseWithoutLibrary } from "../devices.ts";
import { init } from "../node.ts";

export interface WorkerFlags {
  readonly port: number;
  readonly listenOnAllInterfaces?: boolean;
  readonly threads?: number;
  readonly device?: string;
  readonly gpuMemoryLimit?: number;
}

export async function worker(flags: WorkerFlags): Promise<void> {
  const { port, listenOnAllInterfaces = false, threads, device, gpuMemoryLimit } = flags;
  await init({ backend: "native", threads, device, gpuMemoryLimitMiB: gpuMemoryLimit });
  const { startWorker } = await import("@tfn/native");
  const bound = startWorker(nativeDevices() ?? refuseWithoutLibrary("A worker"), {
    port,
    listenOnAllInterfaces,
  });
  const devices = listDevices().map(({ name }) => name);
  console.log(`Listening on port ${bound} of every interface, with ${devices.join(", ")}.`);
  // The server's threads are TensorFlow's, and do not keep Node alive.
  setInterval(() => {}, 2 ** 30);
}
