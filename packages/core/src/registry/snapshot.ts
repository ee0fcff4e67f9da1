// Reads the committed snapshot of TensorFlow's op registry. Each op is one line, parsed on first use:
//
//   op     name|inputs|outputs|attrs, then |! if it is stateful; items are separated by ;
//   arg    name:type*count, with & for : if it is a reference. The type is a dtype's code,
//          a type attribute, or [ and a type-list attribute.
//   attr   name:kind>minimum@allowed#implemented=default, with [ for : if it is a list.
//          Sets are indices into SETS; the default is JSON.
//
// In the build for pages, an op that WebAssembly cannot run is absent until `completeRegistry`.

import { TfnError } from "../support/errors.ts";
import { type DType, dtypeOfCode } from "../tensor/dtype.ts";
import type { ArgDef, AttrDef, AttrKind, OpDef } from "./op-def.ts";
import { OUTSIDE_OPS } from "./outside-ops.ts";
import { OPS, SETS } from "./snapshot.gen.ts";

const ARG = /^(\w+)([:&])(?:(\d+)|(\w+)|\[(\w+))(?:\*(\w+))?$/;
const ATTR = /^(\w+)([:[])(\w+)(?:>(-?\d+))?(?:@(\d+))?(?:#(\d+))?(?:=(.*))?$/;

function parseArg(text: string): ArgDef {
  const [, name, separator, code, typeAttr, typeListAttr, numberAttr] = ARG.exec(text)!;
  const type = dtypeOfCode(Number(code));
  return { name, type, typeAttr, numberAttr, typeListAttr, isRef: separator === "&" };
}

function parseAttr(text: string): AttrDef {
  const [, name, separator, kind, minimum, allowed, implemented, json] = ATTR.exec(text)!;
  // Infinities are written as strings, since JSON has none.
  const revive = (_: string, value: unknown): unknown =>
    kind === "float" && !Array.isArray(value) ? Math.fround(Number(value)) : value;
  return {
    name,
    kind: kind as AttrKind,
    list: separator === "[",
    default: json ? JSON.parse(json, revive) : undefined,
    allowed: allowed ? SETS[Number(allowed)] : undefined,
    implemented: implemented ? (SETS[Number(implemented)] as DType[]) : undefined,
    minimum: minimum ? Number(minimum) : undefined,
  };
}

function parseOp(line: string): OpDef {
  const [name, inputs, outputs, attrs, stateful] = line.split("|");
  const items = (text: string): string[] => (text ? text.split(";") : []);
  return {
    name,
    inputs: items(inputs).map(parseArg),
    outputs: items(outputs).map(parseArg),
    attrs: items(attrs).map(parseAttr),
    isStateful: stateful === "!",
  };
}

const parsed = /* @__PURE__ */ new Map<string, OpDef>();

let lines = OPS;
let outsideOps = OUTSIDE_OPS;

export const isOutsideOp = (name: string): boolean => outsideOps.has(name);

/** One op that no page runs stands for all. */
export const isAbridged = (): boolean => !findOpDef("Abort");

export async function completeRegistry(): Promise<void> {
  if (!isAbridged()) return;
  try {
    const whole = await Promise.all([import("./snapshot.gen.ts"), import("./outside-ops.ts")]);
    [{ OPS: lines }, { OUTSIDE_OPS: outsideOps }] = whole;
  } catch (cause) {
    throw new TfnError("IO", `could not load the rare ops' definitions: ${cause}`, { cause });
  }
}

export function findOpDef(name: string): OpDef | undefined {
  let def = parsed.get(name);
  if (def || !/^\w+$/.test(name)) return def;
  const start = lines.indexOf(`\n${name}|`) + 1;
  if (start === 0) return undefined;
  def = parseOp(lines.slice(start, lines.indexOf("\n", start)));
  parsed.set(name, def);
  return def;
}

export const opNames = (): string[] => [...OPS.match(/^\w+/gm)!];
