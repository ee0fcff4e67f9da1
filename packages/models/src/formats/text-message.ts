/** Protocol buffers in their text form, as in a .pbtxt file. */
import {
  decodeText,
  type Encoded,
  encodeText,
  fromBinary,
  type NumberKind,
  parseNumber,
} from "@tfn/core/internal";

const MAX_DEPTH = 100;
const TOKEN = /#.*|"[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'|[\w.+/-]+|\S/g;
const ESCAPES: Readonly<Record<string, number>> = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 };
const WORDS: Readonly<Record<string, number>> = {
  true: 1,
  false: 0,
  inf: Number.POSITIVE_INFINITY,
  "-inf": Number.NEGATIVE_INFINITY,
};

function unquote(token: string): Uint8Array {
  const bytes: number[] = [];
  const parts = token.slice(1, -1).matchAll(/\\(?:([0-7]{1,3})|x([\da-f]{1,2})|(.))|[^\\]+/gi);
  for (const [part, octal, hex, letter] of parts) {
    if (octal || hex) bytes.push(Number.parseInt(octal ?? hex, octal ? 8 : 16));
    else if (letter) bytes.push(ESCAPES[letter] ?? letter.charCodeAt(0));
    else for (const byte of encodeText(part)) bytes.push(byte);
  }
  return Uint8Array.from(bytes);
}

class TextMessage implements Encoded {
  private readonly fields = new Map<string, (string | Encoded)[]>();

  /** Takes tokens from the end of `tokens`, up to the brace that closes the message. */
  constructor(tokens: string[], depth: number) {
    if (depth > MAX_DEPTH) throw new Error(`messages are nested over ${MAX_DEPTH} deep`);
    const next = (): string => {
      if (tokens.length === 0) throw new Error("the text ends inside a message");
      return tokens.pop() as string;
    };
    const value = (token: string): string | Encoded =>
      token === "{" ? new TextMessage(tokens, depth + 1) : token;
    for (let name = next(); name !== "}"; name = next()) {
      // An Any is written out under its type's URL.
      const isAny = name === "[" && next() && next() === "]";
      const values = this.valuesOf(
        isAny ? "value" : name.replace(/_(.)/g, (_, c) => c.toUpperCase()),
      );
      const first = next();
      if (first !== "[") values.push(value(first));
      else for (let item = next(); item !== "]"; item = next()) values.push(value(item));
    }
  }

  bytesList(_field: number, name: string): Uint8Array[] {
    return this.valuesOf(name).map((token) => unquote(token as string));
  }

  numbers(_field: number, name: string, kind?: NumberKind): (number | bigint)[] {
    return this.valuesOf(name).map((token) => parseNumber(WORDS[token as string] ?? token, kind));
  }

  messages(_field: number, name: string): Encoded[] {
    // An Any whose type the writer did not know holds its message as bytes.
    return this.valuesOf(name).map((value) =>
      typeof value === "string" ? fromBinary(unquote(value)) : value,
    );
  }

  strings(field: number, name: string): string[] {
    return this.bytesList(field, name).map(decodeText);
  }

  entries(field: number, name: string): Encoded[] {
    return this.messages(field, name);
  }

  private valuesOf(name: string): (string | Encoded)[] {
    if (!this.fields.has(name)) this.fields.set(name, []);
    return this.fields.get(name) as (string | Encoded)[];
  }
}

export function fromText(bytes: Uint8Array): Encoded {
  const tokens = (decodeText(bytes).match(TOKEN) ?? []).filter(
    (token) => !/^[#:,;\uFEFF]/.test(token),
  );
  return new TextMessage(["}", ...tokens.reverse()], 0);
}
