/** The bytes of address space that Linux's `ulimit -v` leaves this process, if it is known to. */
export function addressSpaceLeft(): number {
  const { readFileSync } = process.getBuiltinModule("node:fs");
  const numberIn = (file: string, pattern: RegExp): number =>
    Number(pattern.exec(readFileSync(`/proc/self/${file}`, "utf8"))?.[1]);
  try {
    const limit = numberIn("limits", /^Max address space +(\d+)/m);
    return limit ? limit - 1024 * numberIn("status", /^VmSize:\s+(\d+)/m) : Infinity;
  } catch {
    // Another system, or Node's permission model.
    return Infinity;
  }
}
