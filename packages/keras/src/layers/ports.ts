/** A functional model's inputs or outputs as they were given, and the names by which they go. */
import { invalid, isPlainObject } from "@tfn/core/internal";
import { camelCase } from "./options.ts";
import { SymbolicTensor } from "./symbolic-tensor.ts";

/** One tensor, several in order, or several by name. */
export type Ports = SymbolicTensor | readonly Ports[] | { readonly [name: string]: Ports };

/** Each tensor in order, with the keys and indices that lead to it. */
function leavesOf(
  ports: Ports,
  path: readonly (string | number)[] = [],
): [SymbolicTensor, readonly (string | number)[]][] {
  if (ports instanceof SymbolicTensor) return [[ports, path]];
  if (Array.isArray(ports)) return ports.flatMap((port, at) => leavesOf(port, [...path, at]));
  if (!isPlainObject(ports)) {
    invalid(
      "A model's inputs and outputs must be symbolic tensors, from tfn.input and layer.apply.",
    );
  }
  return Object.entries(ports).flatMap(([key, port]) => leavesOf(port as Ports, [...path, key]));
}

export const listPorts = (ports: Ports): SymbolicTensor[] =>
  leavesOf(ports).map(([symbol]) => symbol);

export function mapPorts(ports: Ports, replace: (symbol: SymbolicTensor) => SymbolicTensor): Ports {
  if (ports instanceof SymbolicTensor) return replace(ports);
  if (Array.isArray(ports)) return ports.map((port) => mapPorts(port, replace));
  return Object.fromEntries(
    Object.entries(ports).map(([key, port]) => [key, mapPorts(port, replace)]),
  );
}

/** Keras takes a dictionary's items in the order of their keys. */
export function sortPorts(ports: Ports): Ports {
  if (ports instanceof SymbolicTensor) return ports;
  if (Array.isArray(ports)) return ports.map(sortPorts);
  const entries = Object.entries(ports).sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(entries.map(([key, port]) => [key, sortPorts(port)]));
}

/** Lists what a call gives for each of `ports`, since it may name them in another order. */
export function alignWith(ports: Ports, given: unknown): unknown[] {
  const isAlike = isPlainObject(ports) ? isPlainObject(given) : Array.isArray(given);
  if (ports instanceof SymbolicTensor || !isAlike) return [given].flat();
  const items = given as Record<string, unknown>;
  if (Array.isArray(given) && given.length !== (ports as readonly Ports[]).length) return given;
  return Object.entries(ports).flatMap(([key, port]) =>
    alignWith(port, items[key] ?? items[camelCase(key)] ?? null),
  );
}

/** Makes each name differ from those before it, by "_1", "_2" and so on. */
function distinct(stems: readonly string[], taken = new Set<string>()): string[] {
  return stems.map((stem) => {
    let name = stem;
    for (let index = 1; taken.has(name); index++) name = `${stem}_${index}`;
    taken.add(name);
    return name;
  });
}

/** A tensor in a dictionary is known by its key, and any tensor by its layer's name. */
export class PortNames {
  /** By the names that the signature lists. */
  readonly symbols: ReadonlyMap<string, SymbolicTensor>;
  /** From each other name to the listed one. */
  readonly aliases = new Map<string, string>();

  constructor(ports: Ports) {
    const leaves = leavesOf(ports);
    const layerNames = distinct(leaves.map(([{ layer }]) => layer.name));
    const names = distinct(
      leaves.map(([, path], at) => {
        const firstKey = path.findIndex((step) => typeof step === "string");
        return firstKey < 0 ? layerNames[at] : path.slice(firstKey).join("_");
      }),
    );
    this.symbols = new Map(leaves.map(([symbol], at) => [names[at], symbol]));
    leaves.forEach(([{ layer }], at) => {
      for (const alias of [layerNames[at], layer.alias])
        if (alias !== undefined && !this.symbols.has(alias)) this.aliases.set(alias, names[at]);
    });
  }

  /** Adds the other names to `values`. Only those that are `asked` for are enumerable. */
  withAliases<Values extends object>(values: Values, asked: readonly string[] = []): Values {
    for (const [alias, name] of this.aliases) {
      if (!Object.hasOwn(values, name)) continue;
      const enumerable = asked.includes(alias);
      Object.defineProperty(values, alias, { value: values[name as keyof Values], enumerable });
      if (enumerable && !asked.includes(name))
        Object.defineProperty(values, name, { enumerable: false });
    }
    return values;
  }

  listed(name: string): string {
    return this.aliases.get(name) ?? name;
  }
}
