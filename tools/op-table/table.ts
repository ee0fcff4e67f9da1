/** The text of docs/ops.md. */

import type { DType } from "@tfn/core";
import { type Backend, opDefOf, opNames } from "@tfn/core/internal";
import { type Claim, mainTypeAttr } from "../../test/conformance/claims.ts";
import { type Bound, TOLERANCES } from "../../test/conformance/tolerance.ts";
import { DATA_TYPES, nativeTypesOf } from "../../test/conformance/variant.ts";

export const OP_TABLE_FILE: URL = new URL("../../docs/ops.md", import.meta.url);

const GROUPS: Readonly<Record<string, readonly DType[]>> = {
  all: DATA_TYPES,
  floats: ["float16", "bfloat16", "float32", "float64"],
  ints: ["int8", "int16", "int32", "int64"],
  uints: ["uint8", "uint16", "uint32", "uint64"],
  complex: ["complex64", "complex128"],
};

function describeTypes(dtypes: readonly DType[]): string {
  const left = new Set(dtypes);
  const groups = Object.entries(GROUPS).flatMap(([name, members]) => {
    if (!members.every((dtype) => left.has(dtype))) return [];
    for (const dtype of members) left.delete(dtype);
    return name;
  });
  return [...groups, ...[...left].sort()].join(" ");
}

const row = (...cells: string[]): string => `| ${cells.join(" | ")} |`;
const table = (head: string[], rows: string[]): string =>
  [row(...head), row(...head.map(() => "---")), ...rows].join("\n");

function opRow(op: string, { claimed, tolerances }: Claim): string {
  const main = mainTypeAttr(opDefOf(op));
  const nativeOnly = main ? nativeTypesOf(main).filter((dtype) => !claimed.includes(dtype)) : [];
  const loosest = Object.keys(TOLERANCES).findLast((name) => tolerances.has(name as never));
  return row(
    op,
    main?.name ?? "",
    main ? describeTypes(claimed) : "yes",
    describeTypes(nativeOnly),
    loosest ?? "exact",
  );
}

function toleranceTable(): string {
  const formula = ({ relative, absolute }: Bound, isScaled: boolean): string =>
    [relative && `${relative} ε × size`, absolute && `${absolute} ε${isScaled ? " × scale" : ""}`]
      .filter(Boolean)
      .join(" + ") || "0";
  return table(
    ["Tolerance", "32 and 64 bits", "16 bits", "For"],
    Object.entries(TOLERANCES).map(([name, { full, half, scaled, usedFor }]) =>
      row(name, formula(full, scaled), formula(half, scaled), usedFor),
    ),
  );
}

export function opTable(claims: ReadonlyMap<string, Claim>, native: Backend): string {
  const ops = [...claims.keys()].sort();
  const onNative = opNames().filter((op) => native.supports(op, {}));
  return `# Ops, dtypes and tolerances

<!-- Generated: npm run tool -- node --conditions=tfn-source tools/op-table/generate.ts -->

With libtensorflow, the native backend hands any of the registry's ${onNative.length} ops that need no TensorFlow 1 reference
tensors to that. Without it, and on WASM, tfn runs the ${ops.length} in the table below. Each op and dtype there is compared
with libtensorflow by the [conformance suite](../test/conformance/README.md), which does not run the
other ops.

## Tolerances

Integers, booleans and strings are exact. A float may differ from libtensorflow's by this much:

${toleranceTable()}

- ε is the gap between 1 and the next number of the dtype: 2⁻⁵² for float64, 2⁻²³ for float32, 2⁻¹⁰ for
  float16 and 2⁻⁷ for bfloat16. A complex number has that of its parts.
- The size is that of libtensorflow's element. The scale is the largest of the output's elements, or
  the largest input element times the square root of the number of inputs for each output.
- NaN and the infinities must match, under every tolerance.
- libtensorflow flushes subnormal results to zero. WebAssembly keeps them.

## Where the backends differ from Python, or from each other

- Every run of VarHandleOp or of an op that makes a lookup table makes a new one, whatever its
  \`shared_name\`. It is freed with its last handle, and DestroyResourceOp does nothing.
- PrintV2 refuses a \`file://\` stream. On WASM it writes to the console, which ends every line.
- On WASM, an exported table's entries come in the order of their insertion, and a dense table
  exports no empty buckets.
- On WASM, the string, sparse, ragged and list ops handle at most 2²³ strings, entries or rows in a
  call, and a table holds at most 2²⁴ entries. More is RESOURCE_EXHAUSTED.
- On WASM, the Unicode ops read UTF-8, UTF-16-BE, UTF-16-LE, UTF-32-BE, UTF-32-LE and ISO-8859-1.
  Regular expressions have RE2's syntax but for \`\\C\`, and take time linear in the text. Where
  loops that can match nothing are nested, as in \`(a??()*|)*\`, a replacement may take a different one
  of the possible matches.

## Ops

The dtypes are those of the attribute named. ${Object.entries(GROUPS)
    .slice(1)
    .map(([name, members]) => `"${name}" are ${members.join(", ")}`)
    .join(";\n")}.
"all" adds bool and string.

${table(
  ["Op", "Attribute", "Both backends", "Native only", "Tolerance"],
  ops.map((op) => opRow(op, claims.get(op) as Claim)),
)}
`;
}
