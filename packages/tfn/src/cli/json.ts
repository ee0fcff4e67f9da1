/** Tensors as JSON. */
import { type DType, type Tensor, tensor, type Values } from "@tfn/core";
import { invalid, isPlainObject } from "@tfn/core/internal";
import type { TensorInfo } from "@tfn/models/internal";

export const isRecord = (value: unknown): value is Record<string, unknown> => isPlainObject(value);

const UNREPRESENTABLE = /^(NaN|-?Infinity|-?\d{16,})$/;

/** Python writes NaN and the infinities bare, and a long integer would be rounded: both get quotes. */
export const parseJson = (text: string): unknown =>
  JSON.parse(
    text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|[\w.+-]+/g, (token) =>
      UNREPRESENTABLE.test(token) ? `"${token}"` : token,
    ),
  );

function unquote(value: unknown, dtype: DType): unknown {
  if (Array.isArray(value)) return value.map((item) => unquote(item, dtype));
  if (typeof value !== "string" || dtype === "string") return value;
  if (/^-?\d+$/.test(value)) return BigInt(value);
  return UNREPRESENTABLE.test(value) ? Number(value) : value;
}

/** Takes nested arrays, or `{ shape, values }` as `tensorsToJson` writes it. */
export function tensorFromJson(json: unknown, { dtype }: TensorInfo): Tensor {
  if (!isRecord(json)) return tensor(unquote(json, dtype) as Values, null, dtype);
  if (json.values === undefined)
    invalid("expected nested arrays, or an object with `shape` and `values`.");
  return tensor(unquote(json.values, dtype) as Values, json.shape as number[] | undefined, dtype);
}

/** The fewest digits that give the same float32 back. */
function shortest(value: number): number {
  for (let digits = 6; ; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (digits === 9 || Math.fround(rounded) === value) return rounded;
  }
}

function stringify(value: unknown, dtype: DType): string {
  if (Array.isArray(value)) return `[${value.map((item) => stringify(item, dtype)).join(",")}]`;
  if (typeof value === "bigint") return `${value}`;
  if (typeof value !== "number") return JSON.stringify(value);
  if (!Number.isFinite(value)) return `"${value}"`;
  return `${dtype === "float32" ? shortest(value) : value}`;
}

export function tensorsToJson(tensors: Readonly<Record<string, Tensor>>): string {
  const lines = Object.entries(tensors).map(([name, value]) => {
    const { dtype, shape } = value;
    const values = stringify(value.arraySync(), dtype);
    return `  ${JSON.stringify(name)}: {"dtype": "${dtype}", "shape": [${shape}], "values": ${values}}`;
  });
  return `{\n${lines.join(",\n")}\n}\n`;
}
