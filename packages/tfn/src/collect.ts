/** A full collection on demand, which Node offers only behind a flag. */
async function findCollector(): Promise<(() => void) | undefined> {
  if (globalThis.gc) return globalThis.gc;
  const [v8, vm] = await Promise.all([import("node:v8"), import("node:vm")]);
  // The flag decides what new contexts get, so the program's own globals stay as they are.
  v8.setFlagsFromString("--expose-gc");
  try {
    return vm.runInNewContext("globalThis.gc");
  } finally {
    v8.setFlagsFromString("--no-expose-gc");
  }
}

let collector: ReturnType<typeof findCollector> | undefined;

/** Does nothing in a runtime that has no such flag. */
export function collectGarbage(): void {
  collector ??= findCollector().catch(() => undefined);
  void collector.then((collect) => collect?.());
}
