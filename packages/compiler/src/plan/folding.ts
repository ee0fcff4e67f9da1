import { dispose, type Tensor } from "@tfn/core";
import {
  attrsKey,
  BoundedCache,
  blame,
  type Call,
  dataKey,
  fromHost,
  type HostTensor,
  KeyTrie,
  type TraceOptions,
  toHost,
} from "@tfn/core/internal";
import { type Machine, Plan } from "./plan.ts";
import { routeOf } from "./routes.ts";

const MAX_PLANS = 256;
/** A trace with free sizes goes on folding for each new size, for as long as its model lives. */
const MAX_KNOWN_NODES = 1 << 14;

function keyOf({ op, attrs, inputs }: Call, tensors: readonly Tensor[]): string {
  let key = `${op} ${attrsKey(attrs)}`;
  inputs.forEach(({ host }, index) => {
    key += `${tensors[index].spec.key}${host ? dataKey(host) : ""};`;
  });
  return key;
}

/**
 * Computes shape arithmetic and small constants while planning. It uses the target's kernels, so that
 * planning never needs the backend's other engine.
 */
export class Folder {
  private readonly machine: Machine;
  private readonly plans = new BoundedCache<Plan>(MAX_PLANS);

  constructor(machine: Machine) {
    this.machine = machine;
  }

  /** For one trace, whose layers mostly work out the same shapes. */
  newFold(): TraceOptions["fold"] {
    // Its results could not be read at once, so the tracer turns to the backend beside it.
    if (!this.machine.backend.read) return undefined;
    let known = new KeyTrie<HostTensor[]>();
    return (call, inputs) => {
      if (known.census.nodes > MAX_KNOWN_NODES) known = new KeyTrie();
      let node = known.child(call);
      for (const input of inputs) node = node.byData(input.host());
      node.entry ??= this.compute(call, inputs);
      return node.entry?.map(fromHost);
    };
  }

  dispose(): void {
    this.plans.clear();
  }

  private compute(call: Call, inputs: readonly Tensor[]): HostTensor[] | undefined {
    if (routeOf(this.machine.device.target, call.op, call.attrs)?.kind !== "lowering")
      return undefined;
    const key = keyOf(call, inputs);
    try {
      const plan = this.plans.get(key) ?? this.plans.set(key, Plan.ofCall(this.machine, call));
      const results = plan.run(inputs);
      const values = results.map(toHost);
      dispose(results);
      return values;
    } catch (error) {
      throw blame(call.op, error);
    }
  }
}
