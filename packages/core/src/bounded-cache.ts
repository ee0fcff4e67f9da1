/** Keeps the most recently used entries, and disposes the rest. */
export class BoundedCache<Entry extends { dispose(): void }> {
  private readonly entries = new Map<string, Entry>();
  private readonly capacity: number;
  private newestKey: string | undefined;
  private newest: Entry | undefined;

  constructor(capacity: number) {
    this.capacity = capacity;
  }

  get(key: string): Entry | undefined {
    if (key === this.newestKey) return this.newest;
    const entry = this.entries.get(key);
    if (entry) this.touch(key, entry);
    return entry;
  }

  set(key: string, entry: Entry): Entry {
    this.entries.get(key)?.dispose();
    this.touch(key, entry);
    for (const [oldestKey, oldest] of this.entries) {
      if (this.entries.size <= this.capacity) break;
      this.entries.delete(oldestKey);
      oldest.dispose();
    }
    return entry;
  }

  clear(): void {
    for (const entry of this.entries.values()) entry.dispose();
    this.entries.clear();
    this.newestKey = this.newest = undefined;
  }

  private touch(key: string, entry: Entry): void {
    this.entries.delete(key);
    this.entries.set(key, entry);
    this.newestKey = key;
    this.newest = entry;
  }
}
