import { createLRU } from "lru.min";

/** Room for every entry is made at once, so this stands for "no limit". */
const MOST_ENTRIES = 2 ** 16;

/** Keeps the most recently used entries, and disposes the rest. */
export class BoundedCache<Entry extends { dispose(): void }> {
  private readonly entries: ReturnType<typeof createLRU<string, Entry>>;

  constructor(capacity: number) {
    const max = Math.min(Math.floor(capacity), MOST_ENTRIES);
    this.entries = createLRU({ max, onEviction: (_, entry: Entry) => entry.dispose() });
  }

  get(key: string): Entry | undefined {
    return this.entries.get(key);
  }

  set(key: string, entry: Entry): Entry {
    this.entries.set(key, entry);
    return entry;
  }

  clear(): void {
    this.entries.clear();
  }
}
