import type { Case, Draw, Generator } from "../case.ts";
import { INVALID, text, times } from "./host/helpers.ts";

const SAMPLES = text([
  "Hello, <br /> World! It's 2024-01-02.",
  "",
  "naïve CAFÉ Ωμέγα 日本語 🙂",
  "one\ntwo\n",
  "aaa",
  Uint8Array.of(97, 0xff, 0xe2, 0x82, 98),
]);

const PATTERNS = [
  // What Keras's TextVectorization strips.
  String.raw`[!"#$%&()\*\+,-\./:;<=>?@\[\\\]^_${"`"}{|}~']`,
  ...String.raw`<br\s*/?> (\d+)-(?P<month>\d\d) \pL+ [^\p{Latin}\s] \P{Lu} [[:punct:][:^ascii:]] (?i)café (?m)^.|.$
  (?s).+ \b a* a*? (?U)a+ a{2} a{1,2}? a{,2} (a|aa)(a?) \Q.\E \x{1F642}|\141 (?i:h)e(?-i)l \A.|\n\z (|a)* []a] .*`.split(
    /\s+/,
  ),
];
const REFUSED =
  String.raw`( ) [a a** * (?=a) (?<!a) \1 \q [z-a] a{1001} a{3,2} \p{Nope} [[:nope:]] (a{99}){99}{99}`.split(
    " ",
  );

export const cases: Case[] = [
  ...PATTERNS.flatMap((pattern) => [
    { op: "StaticRegexReplace", inputs: [SAMPLES], attrs: { pattern, rewrite: String.raw`<\0>` } },
    { op: "StaticRegexFullMatch", inputs: [SAMPLES], attrs: { pattern } },
  ]),
  ...[String.raw`\2\\\1`, String.raw`\3`, "é"].flatMap((rewrite) =>
    [true, false].map((replace_global) => ({
      op: "RegexReplace",
      inputs: [SAMPLES, text("(l)|(\\d)"), text(rewrite)],
      attrs: { replace_global },
    })),
  ),
  { op: "RegexFullMatch", inputs: [SAMPLES, text("a+|")] },
  {
    op: "RegexReplace",
    inputs: [text("aaa"), text("a(?:a??()*|)*"), text("-")],
    knownGap:
      "where loops that can match nothing are nested, RE2's optimizer may prefer another of the possible matches.",
  },
  // A backtracking engine would never finish.
  {
    op: "RegexFullMatch",
    inputs: [text(`${"a".repeat(5000)}b`), text("(a+)+")],
    expected: [false],
  },
  ...REFUSED.map((pattern) => ({
    op: "RegexFullMatch",
    inputs: [SAMPLES, text(pattern)],
    error: INVALID,
  })),
];

const ATOMS =
  String.raw`a a b b é É . \w \W \s \d [ab] [^a] [a-é] \pL ^ $ \b \n (?i) (?s) (?m)`.split(" ");
const REPEATS = ["", "", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{0,2}", "{1,}"];

/** With `loopsConsume`, a repeated group cannot match nothing, which keeps clear of the known gap. */
function drawPattern(draw: Draw, depth: number, loopsConsume: boolean): string {
  const piece = () => {
    const repeat = draw.pick(REPEATS);
    if (depth === 0 || draw.int(0, 3) < 3) {
      const atom = draw.pick(ATOMS);
      return atom.startsWith("(") ? atom : atom + repeat;
    }
    const inner = drawPattern(draw, depth - 1, loopsConsume);
    const body = loopsConsume && /[*+]|,}/.test(repeat) ? `(?:${inner})\\w` : inner;
    return `(${draw.pick(["", "?:"])}${body})${repeat}`;
  };
  return times(draw.pick([1, 1, 2]), () => times(draw.int(0, 3), piece).join("")).join("|");
}

export const generators: Generator[] = [
  (draw) => {
    const input = text(
      times(4, () => times(draw.int(0, 6), () => draw.pick([..."aabbA1 éÉ\n"])).join("")),
    );
    const isWhole = draw.bool();
    const pattern = text(drawPattern(draw, 2, !isWhole));
    if (isWhole) return { op: "RegexFullMatch", inputs: [input, pattern] };
    const rewrite = text(draw.pick(["<\\0>", "<\\1>"]));
    return {
      op: "RegexReplace",
      inputs: [input, pattern, rewrite],
      attrs: { replace_global: draw.bool() },
    };
  },
];
