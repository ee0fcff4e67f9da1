import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { activeBackend, fromHandle, liveConstants, specOf } from "@tfn/core/internal";
import * as tfn from "tfn";

export const size = (quick, long) => (process.env.TFN_SOAK === "1" ? long : quick);
export const fixture = (path) => fileURLToPath(new URL(`../../fixtures/${path}`, import.meta.url));
export const mebibytes = (bytes) => Math.round(bytes / 2 ** 20);

/** A tensor whose pages are never written, and so cost nothing. */
export function untouched(dtype, shape) {
  const [backend, spec] = [activeBackend(), specOf(dtype, shape)];
  return fromHandle(spec, backend, backend.allocate(spec));
}

export async function census() {
  for (let turn = 0; turn < 2; turn++) {
    gc();
    await setTimeout(10);
  }
  return {
    rss: mebibytes(process.memoryUsage.rss()),
    threads: readdirSync("/proc/self/task").length,
    files: readdirSync("/proc/self/fd").length,
    tensors: tfn.memory().tensors,
  };
}

/** How much each count grows over `rounds` rounds, after half as many to warm up. */
export async function growthOver(rounds, body) {
  let round = 0;
  while (round < rounds / 2) await body(round++);
  const before = await census();
  for (const end = round + rounds; round < end; ) await body(round++);
  const after = await census();
  return Object.fromEntries(Object.keys(after).map((key) => [key, after[key] - before[key]]));
}

/** How far RSS rises, in MiB, above where the first round left it: that one loads libraries. */
export async function peakOver(rounds, body) {
  await body(0);
  const baseline = process.memoryUsage.rss();
  let peak = 0;
  for (let round = 1; round < rounds; round++) {
    await body(round);
    peak = Math.max(peak, process.memoryUsage.rss());
  }
  return mebibytes(peak - baseline);
}

/**
 * The most MiB that `body`'s garbage holds, over a few collections. Were there none, this would go
 * on to 4 GiB.
 */
export async function mostGarbageOf(body) {
  const held = () => tfn.memory().bytes + liveConstants.bytes;
  const baseline = held();
  let [peak, last] = [0, 0];
  for (let round = 0, collections = 0; collections < size(2, 50) && peak < 2 ** 32; round++) {
    await body(round);
    await setImmediate();
    const garbage = held() - baseline;
    if (garbage < last) collections++;
    [peak, last] = [Math.max(peak, garbage), garbage];
  }
  return mebibytes(peak);
}

export async function codeOf(body) {
  try {
    await body();
    return "no error";
  } catch (error) {
    return error.name === "TfnError" ? error.code : String(error);
  }
}

export function zerosFor({ signatures }) {
  const inputs = Object.entries(
    (signatures.serving_default ?? Object.values(signatures)[0]).inputs,
  );
  return Object.fromEntries(
    inputs.map(([name, { dtype, shape }]) => {
      const sizes = (shape ?? []).map(Math.abs);
      return [name, dtype === "string" ? tfn.fill(sizes, "a") : tfn.zeros(sizes, dtype)];
    }),
  );
}

export async function withScratchFile(name, bytes, use) {
  const folder = mkdtempSync(join(tmpdir(), "tfn-"));
  try {
    writeFileSync(join(folder, name), bytes);
    return await use(join(folder, name));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
