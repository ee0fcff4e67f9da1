/** In Node, tfn's backend starts at the first op and not at the import, so `init` can still choose. */
import { backendIfAny } from "@tfn/core/internal";

let starter: (() => void) | undefined;

export function startWith(start: () => void): void {
  starter = start;
}

export function startIfNeeded(): void {
  if (!backendIfAny()) starter?.();
}
