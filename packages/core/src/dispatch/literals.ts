/** Axes, sizes and scalars come again and again, and converting one costs more than a small op. */

import { KeyTrie } from "../registry/key-trie.ts";
import type { DType } from "../tensor/dtype.ts";
import type { HostData } from "../tensor/host-tensor.ts";
import { type Spec, specOf } from "../tensor/shape.ts";
import { Storage } from "../tensor/storage.ts";
import { Tensor } from "../tensor/tensor.ts";
import { hostTensor, tensor, type Values } from "./create.ts";

const MAX_NODES = 4096;
const LONGEST_LIST = 8;
let literals = new KeyTrie<{ readonly spec: Spec; readonly data: HostData }>();

const isNumber = (value: unknown): boolean => typeof value === "number";
const isShortList = (values: unknown, isItem: (item: unknown) => boolean): boolean =>
  Array.isArray(values) && values.length <= LONGEST_LIST && values.every(isItem);
const isNumberOrPair = (item: unknown): boolean => isNumber(item) || isShortList(item, isNumber);

/** Like `tensor`. A few plain numbers share their host data, which nobody writes, with the last time. */
export function literal(values: Values, dtype: DType): Tensor {
  if (!isNumber(values) && !isShortList(values, isNumberOrPair)) return tensor(values, null, dtype);
  if (literals.census.nodes > MAX_NODES) literals = new KeyTrie();
  const node = literals.child(dtype).byValue(values);
  if (!node.entry) {
    const { shape, data } = hostTensor(values, undefined, dtype);
    node.entry = { spec: specOf(dtype, shape), data };
  }
  const { spec, data } = node.entry;
  return new Tensor(spec, new Storage(spec, data));
}
