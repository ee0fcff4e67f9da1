/** Draws calls from an op's definition, and spoils them. */

import type { DType } from "@tfn/core";
import {
  type ArgDef,
  type AttrDef,
  DTYPES,
  isInteger,
  type OpDef,
  sizeOf,
} from "@tfn/core/internal";
import { seededRandom } from "../../test/conformance/inputs.ts";
import { type Data, HANDLES, type Input, type SweepCall } from "./call.ts";

/** Small or impossibly large, so that no call is merely slow. */
const INTEGERS = [0, 0, 1, 2, 3, 4, 7, 33, 300, -1, -1, -2, -5, 2 ** 31 - 1, -(2 ** 31)];
const WIDE_INTEGERS = [2 ** 32, 2 ** 40, "4611686018427387904", "9223372036854775807"];
const FLOATS = [0, 0.5, 1, 1.5, 2, 100, -1, 1e-30, 1e30, -1e30, "NaN", "Infinity", "-Infinity"];
const TEXTS = ["", "a", "1", "a,b", "\x00", "\xff\xfe", "%s%n", "(", "{}", "ab,bc->ac", "UTF-8"];
const SIZES = [0, 0, 1, 1, 2, 2, 3, 4, 5, 8];
const USUAL_DTYPES: DType[] = ["float32", "int32", "int64", "quint8"];
const DATA_DTYPES = Object.keys(DTYPES).filter((dtype) => !(dtype in HANDLES)) as DType[];
const MOST_ELEMENTS = 4096;

const SCALAR_NAME =
  /(^|_)(min|max|lr|rho|l1|l2|num|rate|alpha|beta\d?|epsilon|momentum|size|count|axis|dim|alg|algorithm|tag|scales?|points?|k|threshold|decay|step|seed2|index|remainder|handle|dataset|flow|contents)(_|$)/;
const VECTOR_NAME = /shape|splits|values$|seed|sizes|ids|lengths?$|dims|perm|begin|end|strides|key/;
const isHandle = (dtype: unknown): boolean => dtype === "resource" || dtype === "variant";

/** As a shape, it would ask for hundreds of megabytes, which takes seconds and proves nothing. */
function isMerelyLarge({ dtype, shape, values }: Data): boolean {
  if (!isInteger(dtype) || shape.length !== 1 || shape[0] > 8) return false;
  const sizes = Array.from({ length: shape[0] }, (_, at) => Number(values[at % values.length]));
  return sizeOf(sizes) > 2 ** 23 && sizeOf(sizes) < 2 ** 31 - 1;
}

export class Drawer {
  private readonly def: OpDef;
  private readonly random: () => number;

  constructor(def: OpDef, seed: number) {
    this.def = def;
    this.random = seededRandom(seed);
  }

  below(limit: number): number {
    return Math.floor(this.random() * limit);
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  /** A call whose sizes all agree, which gets past more checks than a random one. */
  plausible(): SweepCall {
    const { name: op, attrs: attrDefs, inputs: args } = this.def;
    const [rank, size] = [this.pick([0, 1, 1, 2, 2, 3, 4, 4, 5]), this.pick([1, 1, 2, 2, 4])];
    const isCommon = this.below(4) > 0;
    const attrs: Record<string, unknown> = {};
    for (const attr of attrDefs) {
      const isNeeded = attr.default === undefined || attr.kind === "type";
      if (isNeeded) attrs[attr.name] = this.plausibleAttr(attr, rank, isCommon);
    }
    const rankOf = ({ name, rank: stated }: ArgDef & { rank?: number }): number => {
      if (this.below(12) === 0) return this.below(4);
      if (stated !== undefined) return stated;
      if (VECTOR_NAME.test(name)) return 1;
      if (SCALAR_NAME.test(name)) return 0;
      return /indices|paddings/.test(name) ? 1 + this.below(2) : rank;
    };
    const inputs = args.map((arg) => {
      const listed = arg.typeListAttr && (attrs[arg.typeListAttr] as DType[]);
      const count = arg.numberAttr ? (attrs[arg.numberAttr] as number) : 1;
      const dtypes = listed || Array(count).fill(arg.type ?? attrs[arg.typeAttr as string]);
      return dtypes.map((dtype: DType): Input => {
        const shape = Array(isHandle(dtype) ? rank : rankOf(arg)).fill(size);
        if (isHandle(dtype)) return this.handle(dtype, shape, attrs);
        const isIndex = /indices|ids|axis|dim$|min|begin|index|splits/.test(arg.name);
        const values = arg.name.includes("splits") ? [0, size] : [isIndex ? 0 : size];
        return { dtype, shape, values };
      });
    });
    return { op, inputs, attrs };
  }

  /** Changes one thing: most often what `complaint`, the call's error, speaks of. */
  mutate(original: SweepCall, complaint: string): SweepCall {
    const call = structuredClone(original);
    const flat = call.inputs.flat();
    const [, wanted, given] =
      /must be (?:at \w+ )?rank (\d) but is rank (\d)/.exec(complaint) ?? [];
    const misranked = flat.filter(({ shape }) => shape.length === Number(given));
    if (misranked.length > 0 && this.below(4) > 0) {
      const input = this.pick(misranked);
      input.shape = Array(Number(wanted)).fill(input.shape[0] ?? 1);
      return sizeOf(input.shape) <= MOST_ELEMENTS ? call : original;
    }
    const parts = [...this.def.inputs, ...this.def.inputs, ...this.def.attrs];
    const named = parts.filter(({ name }) => name.length > 2 && complaint.includes(name));
    const part = this.pick(named.length > 0 && this.below(2) ? named : parts);
    if (!part) return call;
    if ("kind" in part) this.mutateAttr(call, part);
    else if (flat.length > 1 && this.below(8) === 0) this.resizeAll(flat);
    else {
      const input = this.pick(call.inputs[this.def.inputs.indexOf(part)]);
      if (input) this.mutateInput(input);
    }
    const isQuick = (input: Data): boolean =>
      sizeOf(input.shape) <= MOST_ELEMENTS && !isMerelyLarge(input);
    return flat.every(isQuick) ? call : original;
  }

  private handle(dtype: DType, shape: number[], attrs: Record<string, unknown>): Input {
    const kinds = Object.keys(HANDLES[dtype]);
    const handle = kinds.findLast((kind) => this.def.name.includes(kind)) ?? kinds[0];
    const held = [attrs.element_dtype, attrs.dtype, attrs.T, attrs.type, "float32"];
    const own = /Stateful|Rng/.test(this.def.name)
      ? { dtype: "int64" as const, shape: [3] }
      : { dtype: held.find((type) => type && !isHandle(type)) as DType, shape };
    return { ...own, values: [1], handle };
  }

  private dtype({ implemented, allowed }: AttrDef, isCommon: boolean): DType {
    const dtypes = DATA_DTYPES.filter((dtype) => (implemented ?? allowed)?.includes(dtype) ?? true);
    const usual = isCommon && USUAL_DTYPES.find((dtype) => dtypes.includes(dtype));
    return usual || (this.pick(dtypes) ?? "float32");
  }

  private plausibleAttr(attr: AttrDef, rank: number, isCommon: boolean): unknown {
    const { name, kind, list, allowed, minimum = 0 } = attr;
    const item = (): unknown => {
      if (kind === "type") return this.dtype(attr, isCommon);
      if (kind === "string") return this.pick(allowed ?? TEXTS);
      if (kind === "int") return list ? 1 : Math.max(minimum, 1 + this.below(2));
      if (kind === "shape") return this.pick([null, [], [2]]);
      if (kind === "tensor") return { dtype: "float32", shape: [], values: [1] };
      if (kind === "func")
        return [["float32"], [/cond|predicate/.test(name) ? "int64" : "float32"]];
      return kind === "bool" ? this.below(2) === 0 : 1;
    };
    if (!list) return item();
    const length = kind === "int" ? rank : this.pick([1, 1, 1, 0]);
    return Array.from({ length: Math.max(minimum, length) }, item);
  }

  private value(dtype: DType): number | string {
    if (dtype === "string") return this.pick(TEXTS);
    if (!isInteger(dtype)) return this.pick(FLOATS);
    return this.pick(dtype.endsWith("64") && this.below(6) === 0 ? WIDE_INTEGERS : INTEGERS);
  }

  private reshape(shape: number[]): number[] {
    const [axis, size] = [this.below(shape.length), this.pick(SIZES)];
    return this.pick([
      shape.toSpliced(axis, 1, size),
      shape.toSpliced(axis, 1, size),
      shape.toSpliced(axis, 1, 0),
      shape.toSpliced(axis, 1),
      shape.toSpliced(axis, 0, size),
      this.pick([[], [], [0], Array(this.pick([6, 9])).fill(1)]),
    ]);
  }

  /** Sizes that must agree change together, or the first check would refuse them. */
  private resizeAll(inputs: Data[]): void {
    const axis = this.pick([0, 0, 1, -1]);
    const [from, to] = [this.pick(inputs).shape.at(axis), this.pick(SIZES)];
    for (const input of inputs) {
      if (from !== undefined && input.shape.at(axis) === from) {
        input.shape = input.shape.with(axis, to);
      }
    }
  }

  private mutateInput(input: Input): void {
    if (input.handle && this.below(2)) {
      const kinds = Object.values(HANDLES).find((kind) => (input.handle as string) in kind);
      if (this.below(2)) input.handle = this.pick(Object.keys(kinds ?? {}));
      else input.dtype = this.pick([...USUAL_DTYPES, "string", "float64"]);
    } else if (this.below(2)) input.shape = this.reshape(input.shape);
    else if (this.below(3) === 0) input.values = [this.value(input.dtype)];
    else if (input.dtype === "string" && this.below(4) > 0) {
      const [index, byte] = [this.below(input.values.length), String.fromCharCode(this.below(256))];
      const text = String(input.values[index]);
      const at = this.below(text.length);
      input.values[index] = text.slice(0, at) + this.pick(["", byte + text.slice(at + 1)]);
    } else {
      const { values } = input;
      const length = Math.min(Math.max(sizeOf(input.shape), 1), Math.max(values.length, 8));
      input.values = Array.from({ length }, (_, index) => values[index % values.length] ?? 0);
      input.values[this.below(length)] = this.value(input.dtype);
    }
  }

  private mutateAttr(call: SweepCall, attr: AttrDef): void {
    const { name, kind, list, allowed } = attr;
    const item = (old: unknown): unknown => {
      if (kind === "type") return this.dtype(attr, false);
      if (kind === "int") return this.value("int64");
      if (kind === "float") return this.value("float32");
      if (kind === "bool") return !old;
      if (kind === "string") return this.pick(allowed ?? [...TEXTS, "NCHW", "SAME", "BiasAdd"]);
      if (kind === "shape") return this.pick([null, [-1], [2 ** 40], this.reshape([2, 2])]);
      if (kind === "tensor") return { dtype: "int32", shape: this.reshape([2]), values: [1] };
      return [0, 1].map(() => Array.from({ length: this.below(3) }, () => this.pick(USUAL_DTYPES)));
    };
    const old = call.attrs[name] ?? attr.default;
    let value: unknown;
    if (list) {
      const items = (old ?? []) as unknown[];
      const at = this.below(items.length);
      const changed = [item(items[at])];
      value = this.pick([
        items.toSpliced(at, 1, ...changed),
        items.toSpliced(at, 1, ...changed),
        items.toSpliced(at, 1),
        [...items, ...(items.length > 0 ? [items[at]] : changed)],
      ]);
    } else value = item(old);

    // The inputs follow their types and counts: the registry's own check of those is simple.
    this.def.inputs.forEach(({ typeAttr, numberAttr, typeListAttr }, index) => {
      const old = call.inputs[index];
      const like = (position: number, dtype?: DType): Input => {
        const input = old[position] ?? old[0] ?? { dtype: "float32", shape: [], values: [1] };
        return { ...input, dtype: dtype ?? input.dtype };
      };
      if (name === typeAttr) call.inputs[index] = old.map((_, at) => like(at, value as DType));
      if (name === typeListAttr)
        call.inputs[index] = (value as DType[]).map((t, at) => like(at, t));
      if (name !== numberAttr) return;
      value = Math.abs(Number(value)) % 4;
      call.inputs[index] = Array.from({ length: value as number }, (_, at) => like(at));
    });
    call.attrs[name] = value;
  }
}
