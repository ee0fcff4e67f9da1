/** A model repeats its layers, so a trace meets the same few calls again and again. */
import { checkCall } from "../call.ts";
import { KeyTrie } from "../key-trie.ts";
import type { Attrs } from "../registry/op-def.ts";
import { RULES } from "../rules/index.ts";
import { type Call, valueInputsOf } from "../rules/rule.ts";
import { elementsIn } from "../symbolic.ts";
import type { Tensor } from "../tensor.ts";

/** What an op, its attributes and its input specs lead to. */
interface Signature {
  readonly valueInputs: readonly number[];
  readonly calls: KeyTrie<Call>;
}

function byKnownValues(
  { valueInputs, calls }: Signature,
  inputs: readonly Tensor[],
): KeyTrie<Call> {
  let node = calls;
  for (const index of valueInputs) {
    const data = elementsIn(inputs[index].storage);
    node = node.child(data?.length);
    if (data) node = node.byData(data);
  }
  return node;
}

/** Checks each distinct call once. Equal calls come back as one object. No input may be a variable. */
export class CheckedCalls {
  private readonly signatures = new KeyTrie<Signature>();

  check(op: string, inputs: readonly Tensor[], attrs: Attrs): Call {
    let node = this.signatures.child(op).byAttrs(attrs);
    for (const { spec } of inputs) node = node.child(spec.key);
    const known = node.entry && byKnownValues(node.entry, inputs).entry;
    if (known) return known;

    const specs = inputs.map(({ spec }) => spec);
    const call = checkCall(op, specs, attrs, (index) => elementsIn(inputs[index].storage));
    node.entry ??= {
      valueInputs: valueInputsOf(RULES.get(op), call.attrs, inputs.length),
      calls: new KeyTrie(),
    };
    byKnownValues(node.entry, inputs).entry = call;
    return call;
  }
}
