/** The inputs and outputs of a graph's signatures, and the choice among them that loading makes. */

import { invalid } from "@tfn/core/internal";
import { chooseSignature, listNames } from "../model/inputs.ts";
import type { LoadOptions, Signatures, TensorInfo } from "../model/model.ts";

/** `tensor` is how the format finds it. */
type AnyEndpoint = TensorInfo & { readonly tensor: unknown };

export interface EndpointsOf<Endpoint> {
  readonly inputs: ReadonlyMap<string, Endpoint>;
  readonly outputs: ReadonlyMap<string, Endpoint>;
}

/** Keeps the signatures and outputs that `options` name. `tensorNamed` finds outputs that no signature lists. */
export function chooseEndpoints<Endpoint>(
  all: ReadonlyMap<string, EndpointsOf<Endpoint>>,
  { signatures: names = [...all.keys()], outputs: wanted }: LoadOptions,
  tensorNamed?: (name: string) => Endpoint | undefined,
): Map<string, EndpointsOf<Endpoint>> {
  for (const name of names) chooseSignature(Object.fromEntries(all) as never, name);
  const chosen = new Map(names.map((name) => [name, all.get(name) as EndpointsOf<Endpoint>]));
  if (!wanted) return chosen;
  const known = [...chosen.values()].flatMap(({ outputs }) => [...outputs.keys()]);
  const unknown = wanted.find((name) => !known.includes(name) && !tensorNamed?.(name));
  if (unknown !== undefined) {
    invalid(
      `The model has no output ${JSON.stringify(unknown)}. Its outputs: ${listNames(new Set(known))}.`,
    );
  }
  for (const [name, { inputs, outputs }] of chosen) {
    const kept = wanted.flatMap((key): [string, Endpoint][] => {
      const endpoint = outputs.get(key) ?? tensorNamed?.(key);
      return endpoint ? [[key, endpoint]] : [];
    });
    if (kept.length > 0) chosen.set(name, { inputs, outputs: new Map(kept) });
    else chosen.delete(name);
  }
  return chosen;
}

const describe = (endpoints: ReadonlyMap<string, AnyEndpoint>): Record<string, TensorInfo> =>
  Object.fromEntries([...endpoints].map(([key, { tensor: _, ...info }]) => [key, info]));

export const describeEndpoints = (all: ReadonlyMap<string, EndpointsOf<AnyEndpoint>>): Signatures =>
  Object.fromEntries(
    [...all].map(([name, { inputs, outputs }]) => [
      name,
      { inputs: describe(inputs), outputs: describe(outputs) },
    ]),
  );
