/** Tensors as text, and text as numbers. */
import { hostTensor } from "../../dispatch/create.ts";
import type { Implementations } from "../../dispatch/implementation.ts";
import { invalid } from "../../support/errors.ts";
import { type DType, isComplex, isFloat, isHalf, isHandle } from "../../tensor/dtype.ts";
import { widenHalves } from "../../tensor/half.ts";
import { decodeText } from "../../tensor/host-tensor.ts";
import { stridesOf } from "../../tensor/shape.ts";
import { fromHost, type Tensor } from "../../tensor/tensor.ts";
import { type Elements, elementsIn, range } from "../elements.ts";
import { bytesOfRaw, rawOf, rawsIn, strings, textOp } from "./bytes.ts";
import { formatFloat } from "./printf.ts";

// Every host has a console, but core's types know no host.
declare const console: Record<"log" | "error", (text: string) => void>;

type Text = string | Uint8Array;

const ESCAPES = new Map(
  Object.entries({ "\n": "n", "\r": "r", "\t": "t", '"': '"', "'": "'", "\\": "\\" }),
);

const escaped = (raw: string): string =>
  raw.replace(
    /[^ -~\x80-\xff]|["'\\]/g,
    (byte) => `\\${ESCAPES.get(byte) ?? byte.charCodeAt(0).toString(8).padStart(3, "0")}`,
  );

const valuesIn = (tensor: Tensor): Elements =>
  isHalf(tensor.dtype) ? (widenHalves(tensor.dtype, tensor.host()) as never) : elementsIn(tensor);

/** Prints the element at an index, with `print` for each number. */
function printer(tensor: Tensor, print: (value: number) => string): (index: number) => string {
  const values = valuesIn(tensor) as number[];
  if (!isComplex(tensor.dtype)) return (index) => print(values[index]);
  return (index) => `(${print(values[2 * index])},${print(values[2 * index + 1])})`;
}

/** As `tf.print` does, with `most` items from each end of each axis. */
function summarize(tensor: Tensor, most: number): string {
  const { dtype, shape, rank } = tensor;
  const edge = most < 0 ? tensor.size : Math.min(most, tensor.size);
  if (isHandle(dtype)) return `<${dtype}>`;
  if (dtype === "bool" && edge === 0) return "";
  const print = printer(tensor, (value) => {
    if (dtype === "string") return `"${escaped(rawOf(value as never))}"`;
    if (!isFloat(dtype) && !isComplex(dtype)) return `${value}`;
    // The shorter form, if it reads back as the same number.
    const [short, long, round] = dtype === "float64" ? [15, 17, Number] : [6, 9, Math.fround];
    const text = formatFloat(value, "g", short);
    return round(Number(text)) === value ? text : formatFloat(value, "g", long);
  });
  const strides = stridesOf(shape);
  const visit = (axis: number, start: number): string => {
    if (axis === rank) return print(start);
    const size = shape[axis];
    const item = (index: number): string => visit(axis + 1, start + index * strides[axis]);
    const items =
      size <= 2 * edge
        ? range(size).map(item)
        : [
            ...(edge ? range(edge).map(item) : [""]),
            "...",
            ...range(edge).map((at) => item(size - edge + at)),
          ];
    const gap = axis === rank - 1 ? " " : "\n".repeat(rank - axis - 1) + " ".repeat(axis + 1);
    return `[${items.join(gap)}]`;
  };
  return rank === 0 && edge === 0 ? "..." : visit(0, 0);
}

function message(data: readonly Tensor[], edge: number): string {
  const parts = data.map((tensor) =>
    tensor.spec.key === "string[]" ? rawsIn(tensor)[0] : summarize(tensor, edge),
  );
  return decodeText(bytesOfRaw(parts.join(" ")));
}

const SPACE = "[ \\t-\\r]*";
const INTEGER = new RegExp(`^${SPACE}([-+]?\\d+)${SPACE}$`);
const FLOAT = new RegExp(
  `^${SPACE}([-+]?)(?:((?:\\d+(?:\\.\\d*)?|\\.\\d+)(?:e[-+]?\\d+)?)|0x([\\da-f]*)(?:\\.([\\da-f]*))?(?<!x\\.?)(?:p([-+]?\\d+))?|(inf(?:inity)?)|nan)${SPACE}$`,
  "i",
);

function parseNumber(raw: string, dtype: DType): number | bigint {
  const match = (isFloat(dtype) ? FLOAT : INTEGER).exec(raw);
  if (!match || (dtype[0] === "u" && raw.includes("-")))
    invalid(`${JSON.stringify(raw.slice(0, 40))} is not a number of type ${dtype}.`);
  if (!isFloat(dtype)) return BigInt(match[1]);
  const [, sign, decimal, whole, fraction = "", power = 0, infinite] = match;
  const hex = Number(`0x${whole}${fraction}`) * 2 ** (Number(power) - 4 * fraction.length);
  const magnitude = infinite ? Number.POSITIVE_INFINITY : Number(decimal ?? hex);
  return sign === "-" ? -magnitude : magnitude;
}

interface NumberFormat {
  readonly T: DType;
  readonly precision: number;
  readonly scientific: boolean;
  readonly shortest: boolean;
  readonly width: number;
  readonly fill: string;
}

function printNumber(value: number, format: NumberFormat): string {
  const { T, precision, scientific, shortest, width, fill } = format;
  if (T === "bool") return value ? "true" : "false";
  if (T === "string") return rawOf(value as never)[fill === "-" ? "padEnd" : "padStart"](width);
  const style = shortest ? "g" : scientific ? "e" : "f";
  const isExact = !isFloat(T) && !isComplex(T);
  let text = isExact ? `${value}` : formatFloat(value, style, precision < 0 ? 6 : precision);
  if ((fill === "+" || fill === " ") && text[0] !== "-" && T[0] !== "u") text = fill + text;
  if (fill === "-") return text.padEnd(width);
  if (fill !== "0" || text.includes("n")) return text.padStart(width);
  return text[0] === "-" ? `-${text.slice(1).padStart(width - 1, "0")}` : text.padStart(width, "0");
}

const printCounts = new WeakMap<object, number>();

export const formatKernels: Implementations = {
  AsString: {
    ...textOp<NumberFormat>(([input], { attrs }) => {
      const print = printer(input, (value) => printNumber(value, attrs));
      return [strings(range(input.size).map(print), input.shape)];
    }),
    supports: ({ T, fill }) => T !== "variant" && fill !== "#",
  },
  StringToNumber: textOp<{ out_type: DType }>(([input], { attrs: { out_type } }) => {
    const values = rawsIn(input).map((raw) => parseNumber(raw, out_type));
    return [fromHost(hostTensor(values, input.shape, out_type))];
  }),
  StringFormat: {
    // TensorFlow prints question marks for complex numbers.
    supports: ({ T }) => !(T as DType[]).some(isComplex),
    ...textOp<{ template: Text; placeholder: Text; summarize: number }>((inputs, { attrs }) => {
      const [first, ...parts] = rawOf(attrs.template).split(rawOf(attrs.placeholder));
      const filled = parts.map((part, index) => summarize(inputs[index], attrs.summarize) + part);
      return [strings([(first ?? "") + filled.join("")], [])];
    }),
  },
  Assert: textOp<{ summarize: number }>(([condition, ...data], { attrs }) =>
    elementsIn(condition)[0] ? [] : invalid(`assertion failed: ${message(data, attrs.summarize)}`),
  ),
  Print: textOp<{ message: Text; summarize: number; first_n: number }>(
    ([input, ...data], { attrs }) => {
      const count = printCounts.get(attrs) ?? 0;
      printCounts.set(attrs, count + 1);
      if (attrs.first_n < 0 || count < attrs.first_n)
        console.error(attrs.message + message(data, attrs.summarize));
      return [input];
    },
  ),
  PrintV2: textOp<{ output_stream: Text; end: Text }>((inputs, { attrs }) => {
    // The console ends every line itself.
    const line = (message(inputs, 0) + attrs.end).replace(/\n$/, "");
    console[attrs.output_stream === "stdout" ? "log" : "error"](line);
    return [];
  }),
};
