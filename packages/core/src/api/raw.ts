import { executeOp, type OpAttrs, type OpInput } from "../dispatch/execute-op.ts";
import { supplyUncommon } from "../host/uncommon.ts";
import { opDefIfAny, opDefOf } from "../registry/lookup.ts";
import { type ArgDef, isList, type OpDef } from "../registry/op-def.ts";
import { isAbridged, opNames } from "../registry/snapshot.ts";
import type { Tensor } from "../tensor/tensor.ts";
import type { RawOps } from "./raw.gen.ts";

supplyUncommon();

type RawArgs = Readonly<Record<string, unknown>>;

/** How many tensors an output holds. Its length may be given, or be that of a list input. */
function outputLength(def: OpDef, output: ArgDef, args: RawArgs): number {
  const attr = output.numberAttr ?? output.typeListAttr;
  if (!attr) return 1;
  const input = def.inputs.find((arg) => (arg.numberAttr ?? arg.typeListAttr) === attr);
  const value = args[input?.name ?? attr] ?? def.attrs.find(({ name }) => name === attr)?.default;
  return Array.isArray(value) ? value.length : Number(value);
}

function callRaw(def: OpDef, args: RawArgs): unknown {
  const attrs: Record<string, unknown> = {};
  for (const name of Object.keys(args)) {
    if (!def.inputs.some((input) => input.name === name)) attrs[name] = args[name];
  }
  const inputs = def.inputs.map(({ name }) => args[name] as OpInput);
  const flat = executeOp(def.name, inputs, attrs as OpAttrs);
  const results = def.outputs.map((output): Tensor | Tensor[] => {
    const tensors = flat.splice(0, outputLength(def, output, args));
    return isList(output) ? tensors : tensors[0];
  });
  if (results.length <= 1) return results[0];
  return Object.fromEntries(def.outputs.map(({ name }, index) => [name, results[index]]));
}

const wrappers = /* @__PURE__ */ new Map<string | symbol, (args?: RawArgs) => unknown>();

/** A page lacks even the names of the ops that it cannot run, and calling one must say so. */
const mayBeOp = (name: string): boolean =>
  opDefIfAny(name) !== undefined || (isAbridged() && /^[A-Z]/.test(name));

function wrapperOf(name: string | symbol): ((args?: RawArgs) => unknown) | undefined {
  if (typeof name === "string" && !wrappers.has(name) && mayBeOp(name)) {
    let def: OpDef | undefined;
    wrappers.set(name, (args) => {
      def ??= opDefOf(name);
      return callRaw(def, args ?? {});
    });
  }
  return wrappers.get(name);
}

/**
 * Every op in TensorFlow's registry, by its name there. Each takes one object of inputs and
 * attributes. One output comes back as a tensor, a list as an array, and several by their names.
 *
 * Only the types are generated. The functions are made on first use, so they add nothing to a bundle.
 *
 * @example
 * const { values, indices } = tfn.raw.TopKV2({ input: [3, 9, 4], k: 2 });
 */
export const raw: RawOps = /* @__PURE__ */ new Proxy({} as RawOps, {
  get: (target, name) => wrapperOf(name) ?? Reflect.get(target, name),
  has: (_, name) => wrapperOf(name) !== undefined,
  ownKeys: () => opNames().filter((name) => !name.startsWith("_")),
  getOwnPropertyDescriptor: (_, name) => {
    const value = wrapperOf(name);
    return value && { value, enumerable: true, configurable: true };
  },
});
