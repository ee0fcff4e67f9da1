/** TF.js's functions as op definitions, read from its type declarations, so that calls can be drawn. */
import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { ArgDef, AttrDef, OpDef } from "@tfn/core/internal";

export interface TfjsDef extends OpDef {
  readonly inputs: readonly (ArgDef & { readonly rank?: number })[];
  readonly parameters: readonly string[];
  readonly takesObject: boolean;
}

export const isTfjs = (op: string): boolean => op.startsWith("tf.");

const NAMESPACES = ["", ..."image linalg losses signal sparse spectral string fused".split(" ")];
/** These have outside effects, only wait for another, or loop in TF.js's own code for as long as they are told. */
const LEFT_OUT =
  /^(print|browser|buffer|eye|rand|random(?!UniformInt)|truncatedNormal|range|linspace|zeros$|ones$|scalar|tensor(\dd)?$|variable|signal\.(ha|frame|stft)|.*Window$)|Async$/;
const DTYPES = ["float32", "int32", "bool", "string", "complex64"];
const INDEX_NAME = /indices|ind$|ids|splits|shape$|labels$/i;

/** An attribute's values are JSON, so that one parameter can be a number, a list or a word. */
const NUMBERS = [1, 1, 1, 1, 2, 2, 0, 0, 3, 7, 33, -1, -5, 0.5, 2 ** 31 - 1, -(2 ** 31), 2 ** 40];
const PAIRS = [0, 1, 1, 2, -1, 2 ** 31 - 1].flatMap((size) =>
  [1, 2, 4].map((length) => Array(length).fill([1, size])),
);
const CHOICES: readonly (readonly [RegExp, readonly unknown[]])[] = [
  [/(^|\| )number( |$)/, NUMBERS],
  [
    /\[number, number\]( |$)/,
    NUMBERS.flatMap((size) => [
      [1, size],
      [size, 2],
    ]),
  ],
  [/\[number, number, number\]/, NUMBERS.map((size) => [1, size, 2])],
  [/Array<\[number|number\[\]\[\]|ExplicitPadding/, PAIRS],
  [/boolean/, [true, false]],
  [/DataType/, DTYPES],
  [/Activation/, ["linear", "relu", "prelu", "leakyrelu", "sigmoid", "a"]],
  [/Reduction/, [0, 1, 2, 3]],
  [/^string/, ["", "a", "ab,bc->ac", "aa->a", "\x00"]],
];

function attrOf(name: string, type: string, isOptional: boolean): AttrDef | undefined {
  if (/(^|\| )number\[\]( |$)|ShapeMap|\[number, number, number, number/.test(type))
    return { name, kind: "int", list: true, ...(isOptional && { default: [] }) };
  const words = Array.from(type.matchAll(/'(\w+)'/g), ([, word]) => word);
  const others = CHOICES.flatMap(([types, values]) => (types.test(type) ? values : []));
  // Words are few, and are what most valid calls give.
  const values = [
    ...Array(Math.ceil(others.length / 2) || 1)
      .fill(words)
      .flat(),
    ...others,
  ];
  if (values.length === 0) return undefined;
  const allowed = values.map((value) => JSON.stringify(value));
  return { name, kind: "string", list: false, allowed, ...(isOptional && { default: "" }) };
}

function defOf(name: string, text: string): TfjsDef {
  const takesObject = text.startsWith("{");
  const list = takesObject ? text.slice(text.indexOf("}: {") + 4, -1) : text;
  const [inputs, attrs, parameters]: [TfjsDef["inputs"][number][], AttrDef[], string[]] = [
    [],
    [],
    [],
  ];
  for (const [, key, mark, type] of list.matchAll(/(\w+)(\??): (.*?)(?=;|, \S+: |$)/g)) {
    parameters.push(key);
    if (!/Tensor|\bT\b/.test(type)) {
      attrs.push(...[attrOf(key, type, mark === "?") ?? []].flat());
      continue;
    }
    const rank = /^Scalar/.test(type) ? 0 : Number(/Tensor(\d)D/.exec(type)?.[1]);
    const numberAttr = /^Array<|Tensor\w*\[\]/.test(type) ? `${key}Count` : undefined;
    const allowed = INDEX_NAME.test(key) ? ["int32"] : DTYPES;
    attrs.push({ name: `${key}Type`, kind: "type", list: false, allowed });
    if (numberAttr) attrs.push({ name: numberAttr, kind: "int", list: false });
    inputs.push({
      name: key,
      typeAttr: `${key}Type`,
      ...(numberAttr && { numberAttr }),
      ...(rank >= 0 && { rank }),
    });
  }
  return { name, inputs, attrs, outputs: [], isStateful: false, parameters, takesObject };
}

function readDefs(): Map<string, TfjsDef> {
  const main = fileURLToPath(import.meta.resolve("@tensorflow/tfjs-core"));
  const defs = NAMESPACES.flatMap((space) =>
    globSync(join(dirname(main), "ops", space, "*.d.ts"))
      .sort()
      .flatMap((path) => {
        const text = readFileSync(path, "utf8").replace(/\s+/g, " ");
        const [, own, parameters] = /declare function (\w+)_(?:<.*?>)?\((.*?)\): /.exec(text) ?? [];
        const short =
          space === "fused" ? own?.replace(/^fused./, (to) => to[5].toLowerCase()) : own;
        const name = space ? `${space}.${short}` : short;
        return own && !LEFT_OUT.test(name) ? defOf(`tf.${name}`, parameters) : [];
      }),
  );
  return new Map(defs.map((def) => [def.name, def]));
}

let defs: Map<string, TfjsDef> | undefined;

export function tfjsDefs(): Map<string, TfjsDef> {
  defs ??= readDefs();
  return defs;
}
