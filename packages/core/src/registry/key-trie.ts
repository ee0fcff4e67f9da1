/** Finds a cache's entries by walking their keys' parts, since building a string costs more than a small op. */
import type { HostData } from "../tensor/host-tensor.ts";
import { attrKey, dataKey } from "./keys.ts";

/** Longer lists are printed, so that one key never takes many nodes. */
const LONGEST_WALK = 8;
const [LIST, PRINTED, END] = [Symbol(), Symbol(), Symbol()];

export class KeyTrie<Entry> {
  entry: Entry | undefined = undefined;
  /** Shared by the whole trie, for an owner that must bound its size. */
  readonly census: { nodes: number };
  private lastKey: unknown = undefined;
  private lastChild: KeyTrie<Entry> | undefined = undefined;
  /** Most nodes have one child, and never need it. */
  private children: Map<unknown, KeyTrie<Entry>> | undefined = undefined;

  constructor(census = { nodes: 0 }) {
    this.census = census;
    census.nodes++;
  }

  /** Keys are compared as a Map compares them. */
  child(key: unknown): KeyTrie<Entry> {
    return (key === this.lastKey && this.lastChild) || this.otherChild(key);
  }

  /** By what `attrKey` tells apart. */
  byValue(value: unknown): KeyTrie<Entry> {
    if (typeof value !== "object" && !Object.is(value, -0)) return this.child(value);
    if (!Array.isArray(value) || value.length > LONGEST_WALK)
      return this.child(PRINTED).child(attrKey(value));
    let node = this.child(LIST);
    for (let index = 0; index < value.length; index++) node = node.byValue(value[index]);
    return node.child(END);
  }

  byAttrs(attrs: object | undefined): KeyTrie<Entry> {
    let node: KeyTrie<Entry> = this;
    for (const name in attrs) node = node.child(name).byValue(attrs[name as never]);
    return node.child(END);
  }

  /** For data whose dtype and length are already in the key. */
  byData(data: HostData): KeyTrie<Entry> {
    if (!(data instanceof Int32Array) || data.length > LONGEST_WALK)
      return this.child(dataKey(data));
    let node: KeyTrie<Entry> = this;
    for (let index = 0; index < data.length; index++) node = node.child(data[index]);
    return node;
  }

  private otherChild(key: unknown): KeyTrie<Entry> {
    if (this.lastChild) this.children ??= new Map([[this.lastKey, this.lastChild]]);
    let child = this.children?.get(key);
    if (!child) {
      child = new KeyTrie(this.census);
      this.children?.set(key, child);
    }
    this.lastKey = key;
    this.lastChild = child;
    return child;
  }
}
