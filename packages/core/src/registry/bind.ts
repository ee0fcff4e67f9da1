/** Checks a call against the op's definition, and completes its attributes. */

import { isFree } from "../sizes/scope.ts";
import { invalid, unsupported } from "../support/errors.ts";
import { type DType, isDType } from "../tensor/dtype.ts";
import { isHostTensor } from "../tensor/host-tensor.ts";
import { MAX_RANK } from "../tensor/shape.ts";
import { isGraph } from "./graph.ts";
import type { ArgDef, AttrDef, AttrKind, Attrs, AttrValue, OpDef } from "./op-def.ts";

export const MAX_LIST_LENGTH = 1 << 20;

const IS_KIND: Record<AttrKind, (value: unknown) => boolean> = {
  string: (value) => typeof value === "string" || value instanceof Uint8Array,
  int: (value) =>
    Number.isSafeInteger(value) ||
    (typeof value === "bigint" && BigInt.asIntN(64, value) === value),
  float: (value) => typeof value === "number",
  bool: (value) => typeof value === "boolean",
  type: isDType,
  shape: (value) =>
    value === null ||
    (Array.isArray(value) &&
      value.length <= MAX_RANK &&
      value.every((size) => Number.isSafeInteger(size) && size >= -1)),
  tensor: isHostTensor,
  func: isGraph,
};

function show(value: unknown): string {
  if (Array.isArray(value)) return `[${value.slice(0, 16).map(show).join(", ")}]`;
  if (typeof value === "object" && value !== null) return "an object";
  return typeof value === "string" ? JSON.stringify(value) : String(value);
}

function checkAttr(
  { name, kind, list, allowed, implemented, minimum }: AttrDef,
  value: AttrValue,
): void {
  const items = (list ? value : [value]) as readonly unknown[];
  if (!Array.isArray(items) || !Array.from(items).every(IS_KIND[kind])) {
    invalid(
      `attribute ${name} must be ${list ? "a list of" : "of kind"} ${kind}, but is ${show(value)}.`,
    );
  }
  for (const item of items) {
    if (allowed && !allowed.includes(item as string)) {
      invalid(
        `${name} is ${show(item)}, but must be one of ${(implemented ?? allowed).join(", ")}.`,
      );
    }
    if (implemented && !implemented.includes(item as DType)) {
      unsupported(
        `TensorFlow has no kernel for ${name} = ${item}, only for ${implemented.join(", ")}.`,
      );
    }
  }
  if (minimum !== undefined && (list ? items.length : (value as number)) < minimum) {
    invalid(
      `attribute ${name} is ${show(value)}, but ${list ? "its length " : ""}must be at least ${minimum}.`,
    );
  }
}

/** How many tensors an input or output holds. */
function argCount({ numberAttr, typeListAttr }: ArgDef, attrs: Attrs): number {
  if (numberAttr) return attrs[numberAttr] as number;
  return typeListAttr ? (attrs[typeListAttr] as readonly DType[]).length : 1;
}

/** The dtype of each tensor in `args`, flat. */
export function argTypes(args: readonly ArgDef[], attrs: Attrs): DType[] {
  const dtypes: DType[] = [];
  for (const arg of args) {
    const count = argCount(arg, attrs);
    if (!(count >= 0 && count <= MAX_LIST_LENGTH)) {
      invalid(`${arg.name} would be a list of ${count} tensors; the limit is ${MAX_LIST_LENGTH}.`);
    }
    const listed = arg.typeListAttr && (attrs[arg.typeListAttr] as DType[]);
    for (let index = 0; index < count; index++) {
      dtypes.push(listed ? listed[index] : (arg.type ?? (attrs[arg.typeAttr as string] as DType)));
    }
  }
  return dtypes;
}

/** Regroups flat tensors by argument. */
export function groupByArg<T>(args: readonly ArgDef[], attrs: Attrs, flat: readonly T[]): T[][] {
  let end = 0;
  return args.map((arg) => {
    const start = end;
    end += argCount(arg, attrs);
    return flat.slice(start, end);
  });
}

/** Infers type attributes from flat inputs. With one list input, its length is inferred too. */
function inferAttrs(
  def: OpDef,
  dtypes: readonly DType[],
  attrs: Record<string, AttrValue | undefined>,
): void {
  const isOpen = ({ numberAttr, typeListAttr }: ArgDef): boolean => {
    const name = numberAttr ?? typeListAttr;
    return name !== undefined && attrs[name] === undefined;
  };
  const open = def.inputs.filter(isOpen).length;
  const fixed = def.inputs.reduce((sum, arg) => sum + (isOpen(arg) ? 0 : argCount(arg, attrs)), 0);
  const openLength = open && (dtypes.length - fixed) / open;
  if (
    !Number.isInteger(openLength) ||
    openLength < 0 ||
    fixed + open * openLength !== dtypes.length
  ) {
    invalid(
      `takes ${fixed} inputs (${def.inputs.map(({ name }) => name).join(", ")}), but got ${dtypes.length}.`,
    );
  }
  let position = 0;
  const decidedBy = new Map<string, string>();
  for (const arg of def.inputs) {
    if (arg.numberAttr) attrs[arg.numberAttr] ??= openLength;
    if (arg.typeListAttr) attrs[arg.typeListAttr] ??= dtypes.slice(position, position + openLength);
    for (let index = 0, count = argCount(arg, attrs); index < count; index++) {
      const dtype = dtypes[position++];
      const { typeAttr = "", typeListAttr } = arg;
      if (typeAttr && attrs[typeAttr] === undefined) {
        attrs[typeAttr] = dtype;
        decidedBy.set(typeAttr, arg.name);
      }
      const wanted = typeListAttr
        ? (attrs[typeListAttr] as DType[])[index]
        : (arg.type ?? attrs[typeAttr]);
      if (dtype === wanted) continue;
      const other = decidedBy.get(typeAttr);
      invalid(
        other
          ? `${other} is ${wanted} but ${arg.name} is ${dtype}. Cast one of them, so that they agree.`
          : `${arg.name} must be ${wanted}, but is ${dtype}.`,
      );
    }
  }
}

/** A graph's nodes hold results of `bindAttrs`, and come back to it for every shape they meet. */
const bindings = new WeakMap<Attrs, { readonly def: OpDef; readonly dtypes: readonly DType[] }>();

/** Returns every attribute of the op, in the registry's order. */
export function bindAttrs(def: OpDef, dtypes: readonly DType[], given: Attrs): Attrs {
  const earlier = bindings.get(given);
  const isSame = (dtype: DType, index: number): boolean => dtype === dtypes[index];
  if (
    earlier?.def === def &&
    earlier.dtypes.length === dtypes.length &&
    earlier.dtypes.every(isSame)
  )
    return given;
  const partial: Record<string, AttrValue | undefined> = {};
  for (const [name, value] of Object.entries(given)) {
    if (value === undefined) continue;
    const attr = def.attrs.find((candidate) => candidate.name === name);
    if (!attr) {
      const known = def.attrs.map((candidate) => candidate.name).join(", ") || "none";
      invalid(`has no attribute ${JSON.stringify(name)}. Its attributes: ${known}.`);
    }
    // The caller may go on to change its arrays, and these attributes are cached.
    const isOpaque = attr.kind === "func" || attr.kind === "tensor";
    const own = isOpaque ? value : plainCopy(value, attr.kind);
    checkAttr(attr, own);
    partial[name] = own;
  }
  inferAttrs(def, dtypes, partial);
  const attrs: Record<string, AttrValue> = {};
  for (const attr of def.attrs) {
    const value = partial[attr.name] === undefined ? attr.default : partial[attr.name];
    if (value === undefined) invalid(`needs the attribute ${attr.name}.`);
    if (given[attr.name] === undefined && partial[attr.name] !== undefined) checkAttr(attr, value);
    attrs[attr.name] = value;
  }
  bindings.set(attrs, { def, dtypes });
  return Object.freeze(attrs);
}

/** A graph holds no free size: in a shape it is unknown, and elsewhere it is pinned. */
function plainCopy<T>(value: T, kind: AttrKind): T {
  if (isFree(value)) return (kind === "shape" ? -1 : Number(value)) as T;
  return Array.isArray(value) ? (value.map((item) => plainCopy(item, kind)) as T) : value;
}
