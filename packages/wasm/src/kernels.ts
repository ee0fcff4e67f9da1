/** Finds and compiles the kernels, wherever a bundler or a server has put them. */

import { TfnError } from "@tfn/core";
import { bytesOfRaw } from "@tfn/core/internal";
import type { Binary } from "./binaries.ts";
import { embeddedKernels } from "./embedded.ts";
import type { Host } from "./host.ts";

async function compileAt(host: Host, locate: () => URL): Promise<WebAssembly.Module> {
  let file: string | undefined;
  try {
    const url = locate();
    file = url.href;
    return await host.compile(url);
  } catch (cause) {
    const message = `cannot load the kernels: ${(cause as Error).message}. Copy the .wasm files in @tfn/wasm/binaries to a folder, and set init's wasmUrl option to it.`;
    throw new TfnError("BACKEND_UNAVAILABLE", message, { file, cause });
  }
}

async function compileEmbedded(name: string): Promise<WebAssembly.Module> {
  const { default: base64 } = await embeddedKernels[name]();
  const packed = bytesOfRaw(atob(base64));
  const bytes = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(await new Response(bytes).arrayBuffer());
}

export async function compileKernels(
  host: Host,
  { stem, level, threaded, locate }: Binary,
  folder: string | URL | undefined,
): Promise<WebAssembly.Module> {
  const name = `${stem}-${level}${threaded ? "-threads" : ""}.wasm`;
  if (folder) return compileAt(host, () => host.resolve(`${folder}`.replace(/\/?$/, `/${name}`)));
  try {
    return await compileAt(host, () => locate(level, threaded));
  } catch (error) {
    // A file that a bundler did emit should have been served, and hiding that would help nobody.
    const { file } = error as TfnError;
    const wasLeftBehind = !file || file.endsWith(`/binaries/${name}`);
    if (!wasLeftBehind) throw error;
    return compileEmbedded(name).catch(() => Promise.reject(error));
  }
}
