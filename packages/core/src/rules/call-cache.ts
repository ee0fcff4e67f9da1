/** Programs and models repeat the same few calls, so each distinct one is checked only once. */

import { KeyTrie } from "../registry/key-trie.ts";
import type { Attrs } from "../registry/op-def.ts";
import type { HostData } from "../tensor/host-tensor.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { checkCall } from "./call.ts";
import { RULES } from "./index.ts";
import { type Call, valueInputsOf } from "./rule.ts";

/** What an op, its attributes and its input specs lead to. */
interface Signature<Entry> {
  /** The inputs whose elements decide a shape. */
  readonly valueInputs: readonly number[];
  readonly byValues: KeyTrie<Entry>;
}

/** Gives undefined for elements that are not known yet, as in a trace. */
type ElementsOf = (input: Tensor) => HostData | undefined;

/** Equal calls get the one entry that `make` gave for the first of them. */
export class CallCache<Entry extends object> {
  private readonly signatures = new KeyTrie<Signature<Entry>>();
  private readonly elementsOf: ElementsOf;
  private readonly make: (call: Call) => Entry;

  constructor(elementsOf: ElementsOf, make: (call: Call) => Entry) {
    this.elementsOf = elementsOf;
    this.make = make;
  }

  /** For an owner that must bound its size. */
  get nodes(): number {
    return this.signatures.census.nodes;
  }

  get(op: string, inputs: readonly Tensor[], attrs: Attrs): Entry {
    let node = this.signatures.child(op).byAttrs(attrs);
    for (let index = 0; index < inputs.length; index++) node = node.child(inputs[index].spec.key);
    return (node.entry && this.leaf(node.entry, inputs).entry) || this.add(op, inputs, attrs, node);
  }

  private add(
    op: string,
    inputs: readonly Tensor[],
    attrs: Attrs,
    node: KeyTrie<Signature<Entry>>,
  ): Entry {
    const specs = inputs.map(({ spec }) => spec);
    const call = checkCall(op, specs, attrs, (index) => this.elementsOf(inputs[index]));
    node.entry ??= {
      valueInputs: valueInputsOf(RULES.get(op), call.attrs, inputs.length),
      byValues: new KeyTrie(node.census),
    };
    const entry = this.make(call);
    this.leaf(node.entry, inputs).entry = entry;
    return entry;
  }

  private leaf(signature: Signature<Entry>, inputs: readonly Tensor[]): KeyTrie<Entry> {
    const { valueInputs } = signature;
    let node = signature.byValues;
    for (let index = 0; index < valueInputs.length; index++) {
      const data = this.elementsOf(inputs[valueInputs[index]]);
      node = node.child(data?.length);
      if (data) node = node.byData(data);
    }
    return node;
  }
}
