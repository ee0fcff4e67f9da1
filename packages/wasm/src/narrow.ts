/** Links the kernels for narrow numbers to every thread's instance, and tells the target of them. */

import { addNarrowOps } from "@tfn/cpu/quantized";
import type { SimdLevel } from "./binaries.ts";
import type { Host, NarrowSetting } from "./host.ts";
import { compileKernels } from "./kernels.ts";
import { type Library, link, NARROW_ERA, placeLibrary } from "./module.ts";

/** Spelled out, so that bundlers see the files and copy them. */
function narrowUrl(level: SimdLevel, threaded: boolean): URL {
  if (level === "relaxed") {
    return threaded
      ? new URL("../binaries/tfn-narrow-relaxed-threads.wasm", import.meta.url)
      : new URL("../binaries/tfn-narrow-relaxed.wasm", import.meta.url);
  }
  return threaded
    ? new URL("../binaries/tfn-narrow-simd-threads.wasm", import.meta.url)
    : new URL("../binaries/tfn-narrow-simd.wasm", import.meta.url);
}

/** The section `dylink.0` begins with a kind, a length, and then what the module needs, in LEB128. */
function libraryOf(module: WebAssembly.Module): Library {
  const [section] = WebAssembly.Module.customSections(module, "dylink.0");
  const numbers = [0];
  let weight = 1;
  for (const byte of new Uint8Array(section)) {
    numbers[numbers.length - 1] += (byte & 0x7f) * weight;
    weight = byte & 0x80 ? weight * 0x80 : 1;
    if (weight === 1) numbers.push(0);
  }
  const [, , dataBytes, , tableSlots] = numbers;
  return { module, dataBytes, tableSlots };
}

function install(setting: NarrowSetting, module: WebAssembly.Module): undefined {
  const { kernels, memory, channels, target } = setting;
  const library = libraryOf(module);
  const base = placeLibrary(kernels, memory, library);
  link(kernels, memory, library, base);
  // The pool's workers hear no message until they leave it, and must not meet the new code before.
  kernels.tfn_recall_workers(NARROW_ERA);
  while (kernels.tfn_thread_count() > 1);
  for (const channel of channels)
    channel.tell({ kind: "link", library, base: setting.isShared ? base : undefined });
  addNarrowOps(target);
}

export async function loadNarrowKernels(host: Host, setting: NarrowSetting): Promise<void> {
  const { simd, isShared, wasmUrl } = setting;
  const binary = { stem: "tfn-narrow", level: simd, threaded: isShared, locate: narrowUrl };
  install(setting, await compileKernels(host, binary, wasmUrl));
}

/** For Node, where synchronous calls should find them too. False if a bundler left the file behind. */
export function loadNarrowKernelsNow(setting: NarrowSetting): boolean {
  if (setting.wasmUrl) return false;
  let bytes: Uint8Array<ArrayBuffer>;
  try {
    const { readFileSync } = process.getBuiltinModule("node:fs");
    bytes = readFileSync(narrowUrl(setting.simd, setting.isShared));
  } catch {
    return false;
  }
  install(setting, new WebAssembly.Module(bytes));
  return true;
}
