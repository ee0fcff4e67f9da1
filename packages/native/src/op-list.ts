import type { DType } from "@tfn/core";
import {
  type ArgDef,
  type AttrDef,
  type AttrItem,
  type AttrKind,
  decodeShape,
  dtypeOfCode,
  fromBinary,
  Message,
  type OpDef,
  RUNTIME,
} from "@tfn/core/internal";
import { asList } from "@tfn/models/internal";

type Draft<T> = { -readonly [Key in keyof T]: T[Key] };

/** The items of an AttrValue, but for tensors, functions and dtypes that tfn has no name for. */
export function readAttrItems(value: Message<"AttrValue">): AttrItem[] {
  const from = value.messageIfAny("list") ?? asList(value);
  return [
    ...from.strings("s"),
    ...[...from.numbers("i"), ...from.numbers("f")].map(Number),
    ...from.numbers("b").map(Boolean),
    ...from.numbers("type").flatMap((code) => dtypeOfCode(Number(code)) ?? []),
    ...from.messages("shape").map(decodeShape),
  ];
}

function readArg(message: Message<"ArgDef">): ArgDef {
  const arg: Draft<ArgDef> = { name: message.string("name") };
  if (message.number("type")) arg.type = dtypeOfCode(message.number("type"));
  for (const key of ["typeAttr", "numberAttr", "typeListAttr"] as const)
    if (message.string(key)) arg[key] = message.string(key);
  if (message.number("isRef")) arg.isRef = true;
  return arg;
}

function readAttr(message: Message<"AttrDef">): AttrDef {
  const type = message.string("type");
  const list = type.startsWith("list(");
  const kind = (list ? type.slice(5, -1) : type) as AttrKind;
  const attr: Draft<AttrDef> = { name: message.string("name"), kind, list };
  if (message.number("hasMinimum")) attr.minimum = message.number("minimum");
  const [allowed] = message.messages("allowedValues").map(readAttrItems);
  if (allowed) attr.allowed = allowed as (string | DType)[];
  const [defaults] = message.messages("defaultValue").map(readAttrItems);
  if (defaults && (list || defaults.length > 0)) attr.default = list ? defaults : defaults[0];
  return attr;
}

/** Decodes an OpList, as libtensorflow gives for its registry and for an op library. */
export const decodeOpList = (bytes: Uint8Array): OpDef[] =>
  Message.of(RUNTIME, "OpList", fromBinary(bytes))
    .messages("op")
    .map((op) => ({
      name: op.string("name"),
      inputs: op.messages("inputArg").map(readArg),
      outputs: op.messages("outputArg").map(readArg),
      attrs: op.messages("attr").map(readAttr),
      isStateful: op.number("isStateful") !== 0,
    }));

/** The kernels of a KernelList. */
export const kernelsIn = (bytes: Uint8Array): Message<"KernelDef">[] =>
  Message.of(RUNTIME, "KernelList", fromBinary(bytes)).messages("kernel");
