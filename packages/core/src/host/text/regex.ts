/** Matches with every thread in step, so time is linear in the text whatever the pattern. */

import type { Implementations } from "../../dispatch/implementation.ts";
import { forOps } from "../../rules/rule.ts";
import { invalid } from "../../support/errors.ts";
import { decodeText } from "../../tensor/host-tensor.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { tensorOf } from "../elements.ts";
import { mapsStrings, rawOf, rawsIn, readUtf8, textOp } from "./bytes.ts";
import { compileRegex, type Regex, type State } from "./regex-parser.ts";

type Text = string | Uint8Array;
type Thread = readonly [state: State, positions: readonly number[]];

/** A rewrite can name groups 0 to 9. */
const USED_SLOTS = 20;
const UNSET: readonly number[] = new Array(USED_SLOTS).fill(0);
let stepCount = 0;

/** The positions of the leftmost match's groups. Among matches there, the pattern's order decides. */
function search(
  { start, canStartAt }: Regex,
  raw: string,
  from: number,
  isWhole: boolean,
): readonly number[] | undefined {
  let best: readonly number[] | undefined;
  let threads: Thread[] = [];
  for (let at = from; at <= raw.length; ) {
    while (threads.length === 0 && canStartAt[raw.charCodeAt(at)] === false) at++;
    if (!best && (at === 0 || !isWhole)) threads.push([start, UNSET]);
    if (threads.length === 0) break;
    const [code, width] = readUtf8(raw, at);
    const pending = threads.reverse();
    threads = [];
    stepCount++;
    for (let thread = pending.pop(); thread; thread = pending.pop()) {
      const [state, positions] = thread;
      const { next, other, accepts, holds, slot = USED_SLOTS } = state;
      if (state.seen === stepCount) continue;
      state.seen = stepCount;
      if (!next) {
        if (isWhole && at < raw.length) continue;
        best = positions;
        break;
      }
      if (accepts) {
        if (code >= 0 && accepts(code)) threads.push([next, positions]);
      } else if (!holds || holds(raw.charAt(at - 1), raw.charAt(at))) {
        if (other) pending.push([other, positions]);
        pending.push([next, slot < USED_SLOTS ? positions.with(slot, at) : positions]);
      }
    }
    at += code < 0 ? 1 : width;
  }
  return best;
}

const compiled = new WeakMap<object, Regex>();

/** A static pattern is compiled once for each prepared op, and one in a tensor once for its bytes. */
function regexFor(attrs: { pattern?: Text }, input?: Tensor): Regex {
  const pattern = attrs.pattern ?? (input as Tensor).host<Uint8Array[]>()[0];
  const key = typeof pattern === "string" ? attrs : pattern;
  const regex =
    compiled.get(key) ?? compileRegex(typeof pattern === "string" ? pattern : decodeText(pattern));
  compiled.set(key, regex);
  return regex;
}

function replacer(
  attrs: { pattern?: Text; rewrite?: Text; replace_global: boolean },
  inputs: Tensor[],
) {
  const regex = regexFor(attrs, inputs[0]);
  const rewrite = attrs.rewrite === undefined ? rawsIn(inputs[1])[0] : rawOf(attrs.rewrite);
  const escapes = [...rewrite.matchAll(/\\(.?)/gs)].map(([, escaped]) => escaped);
  if (escapes.some((escaped) => !/[\d\\]/.test(escaped))) {
    invalid(
      `in the rewrite ${JSON.stringify(rewrite)}, \\ must come before a digit or another \\.`,
    );
  }
  // RE2 replaces nothing if the rewrite names a group that the pattern lacks.
  if (escapes.some((escaped) => Number(escaped) > regex.groups)) return (raw: string) => raw;
  return (raw: string): string => {
    let [result, at, lastEnd] = ["", 0, -1];
    while (at <= raw.length) {
      const found = search(regex, raw, at, false);
      if (!found) break;
      result += raw.slice(at, found[0]);
      if (found[1] === lastEnd) {
        // An empty match may not follow another match directly: skip a character.
        const [code, width] = readUtf8(raw, at);
        result += raw.slice(at, at + (code < 0 ? 1 : width));
        at += code < 0 ? 1 : width;
        continue;
      }
      result += rewrite.replace(/\\(.)/g, (_, name: string) =>
        name === "\\" ? name : raw.slice(found[2 * Number(name)], found[2 * Number(name) + 1]),
      );
      at = lastEnd = found[1];
      if (!attrs.replace_global) break;
    }
    return result + raw.slice(at);
  };
}

export const regexKernels: Implementations = {
  ...forOps("RegexReplace StaticRegexReplace", mapsStrings(replacer)),
  ...forOps(
    "RegexFullMatch StaticRegexFullMatch",
    textOp<{ pattern?: Text }>(([input, pattern], { attrs }) => {
      const regex = regexFor(attrs, pattern);
      const matches = Uint8Array.from(rawsIn(input), (raw) =>
        search(regex, raw, 0, true) ? 1 : 0,
      );
      return [tensorOf("bool", input.shape, matches)];
    }),
  ),
};
