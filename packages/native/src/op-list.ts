import {
  type ArgDef,
  type AttrDef,
  type AttrItem,
  type AttrKind,
  type DType,
  dtypeOfCode,
  type OpDef,
} from "@tfn/core/internal";
import { PbfReader } from "pbf";

type Draft<T> = { -readonly [Key in keyof T]: T[Key] };

/** Reads the embedded message at the cursor, calling `visit` with each field's number. */
export const eachField = (pbf: PbfReader, visit: (field: number) => void): void =>
  pbf.readMessage(visit, undefined);

function readShape(pbf: PbfReader): AttrItem {
  const sizes: number[] = [];
  let unknownRank = false;
  eachField(pbf, (field) => {
    if (field === 3) unknownRank = pbf.readBoolean();
    if (field !== 2) return;
    const axis = sizes.push(0) - 1;
    eachField(pbf, (dimField) => {
      if (dimField === 1) sizes[axis] = pbf.readVarint(true);
    });
  });
  return unknownRank ? null : sizes;
}

/**
 * The items of an AttrValue, whose list form numbers its fields as the single form does.
 * Tensors, functions and dtypes that tfn has no name for are left out.
 */
export function readAttrItems(pbf: PbfReader, items: AttrItem[] = []): AttrItem[] {
  eachField(pbf, (field) => {
    if (field === 1) readAttrItems(pbf, items);
    else if (field === 2) items.push(pbf.readString());
    else if (field === 3) items.push(...pbf.readPackedVarint([], true));
    else if (field === 4) items.push(...pbf.readPackedFloat());
    else if (field === 5) items.push(...pbf.readPackedBoolean());
    else if (field === 6)
      items.push(...pbf.readPackedVarint().flatMap((c) => dtypeOfCode(c) ?? []));
    else if (field === 7) items.push(readShape(pbf));
  });
  return items;
}

function readArg(pbf: PbfReader): ArgDef {
  const arg: Draft<ArgDef> = { name: "" };
  eachField(pbf, (field) => {
    if (field === 1) arg.name = pbf.readString();
    else if (field === 3) arg.type = dtypeOfCode(pbf.readVarint());
    else if (field === 4) arg.typeAttr = pbf.readString();
    else if (field === 5) arg.numberAttr = pbf.readString();
    else if (field === 6) arg.typeListAttr = pbf.readString();
    else if (field === 16) arg.isRef = pbf.readBoolean();
  });
  return arg;
}

function readAttr(pbf: PbfReader): AttrDef {
  const attr: Draft<AttrDef> = { name: "", kind: "string", list: false };
  let defaults: AttrItem[] | undefined;
  eachField(pbf, (field) => {
    if (field === 1) attr.name = pbf.readString();
    else if (field === 2) {
      const type = pbf.readString();
      attr.list = type.startsWith("list(");
      attr.kind = (attr.list ? type.slice(5, -1) : type) as AttrKind;
    } else if (field === 3) defaults = readAttrItems(pbf);
    else if (field === 5) attr.minimum ??= 0;
    else if (field === 6) attr.minimum = pbf.readVarint(true);
    else if (field === 7) attr.allowed = readAttrItems(pbf) as (string | DType)[];
  });
  if (defaults && (attr.list || defaults.length > 0)) {
    attr.default = attr.list ? defaults : defaults[0];
  }
  return attr;
}

function readOp(pbf: PbfReader): OpDef {
  const op = {
    name: "",
    inputs: [] as ArgDef[],
    outputs: [] as ArgDef[],
    attrs: [] as AttrDef[],
    isStateful: false,
  };
  eachField(pbf, (field) => {
    if (field === 1) op.name = pbf.readString();
    else if (field === 2) op.inputs.push(readArg(pbf));
    else if (field === 3) op.outputs.push(readArg(pbf));
    else if (field === 4) op.attrs.push(readAttr(pbf));
    else if (field === 17) op.isStateful = pbf.readBoolean();
  });
  return op;
}

/** Decodes an OpList, as libtensorflow gives for its registry and for an op library. */
export const decodeOpList = (bytes: Uint8Array): OpDef[] =>
  new PbfReader(bytes).readFields<OpDef[]>((field, ops, pbf) => {
    if (field === 1) ops.push(readOp(pbf));
  }, []);
