/**
 * RE2's syntax, compiled to an automaton. JavaScript's engine backtracks, so it only ever tests one
 * character against a class, which also spares us Unicode's tables.
 */
import { invalid } from "../../support/errors.ts";
import { range } from "../elements.ts";

/** With no field but `next`, a state is passed freely. The state with no `next` accepts. */
export interface State {
  next?: State;
  /** A second way on, of lower priority. */
  other?: State;
  /** Consumes a character. */
  accepts?: (codePoint: number) => boolean;
  /** Looks at the bytes before and after a position; "" at the ends. */
  holds?: (before: string, after: string) => boolean;
  /** Records the position: a group's start at twice its number, and its end after that. */
  slot?: number;
  /** The last step that reached it. */
  seen?: number;
}

/** Builds a piece of automaton that leads to `next`. A counted repeat builds its operand many times. */
type Piece = (next: State) => State;

const MOST_STATES = 100_000;
const MOST_REPEATS = 1000;
const MOST_NESTING = 500;

const NAMED_CLASSES = new Map(
  Object.entries({
    d: "0-9",
    s: "\\t\\n\\f\\r ",
    w: "0-9A-Za-z_",
    alnum: "0-9A-Za-z",
    alpha: "A-Za-z",
    ascii: "\\0-\\x7f",
    blank: "\\t ",
    cntrl: "\\0-\\x1f\\x7f",
    digit: "0-9",
    graph: "!-~",
    lower: "a-z",
    print: " -~",
    punct: "!-/:-@\\[-`{-~",
    space: "\\t-\\r ",
    upper: "A-Z",
    word: "0-9A-Za-z_",
    xdigit: "0-9A-Fa-f",
  }),
);

const isBoundary = (before: string, after: string): boolean =>
  /\w/.test(before) !== /\w/.test(after);
const ASSERTIONS: Record<string, State["holds"]> = {
  A: (before) => !before,
  z: (_, after) => !after,
  b: isBoundary,
  B: (before, after) => !isBoundary(before, after),
  "^": (before) => !before || before === "\n",
  $: (_, after) => !after || after === "\n",
};

const escaped = (codePoint: number): string => `\\u{${codePoint.toString(16)}}`;

/** The states that can be reached without consuming a character. */
function closureOf(start: State): Set<State> {
  const reached = new Set([start]);
  for (const { accepts, next, other } of reached) {
    if (next && !accepts) reached.add(next).add(other ?? next);
  }
  return reached;
}

export interface Regex {
  readonly start: State;
  readonly groups: number;
  /** For each ASCII character, whether a match can start at it. */
  readonly canStartAt: readonly boolean[];
}

export function compileRegex(pattern: string): Regex {
  let [at, groups, states, flags] = [0, 0, 0, ""];
  const fail = (reason: string): never =>
    invalid(`the pattern ${JSON.stringify(pattern.slice(0, 80))} ${reason}.`);
  const state = (fields: State): State => (states++ < MOST_STATES ? fields : fail("is too large"));
  const step =
    (fields: State): Piece =>
    (next) =>
      state({ ...fields, next });

  /** Consumes what a sticky expression matches, if it does. */
  function take(token: RegExp): RegExpExecArray | null {
    token.lastIndex = at;
    const match = token.exec(pattern);
    if (match) at = token.lastIndex;
    return match;
  }

  function characterSet(members: string[], isNegated = false): Piece {
    let test: RegExp;
    try {
      test = new RegExp(members.join("|"), flags.includes("i") ? "iu" : "u");
    } catch {
      fail("has a bad character class");
    }
    const known: boolean[] = [];
    const check = (code: number): boolean => test.test(String.fromCodePoint(code)) !== isNegated;
    return step({
      accepts: (code) => {
        if (code > 127) return check(code);
        known[code] ??= check(code);
        return known[code];
      },
    });
  }

  function literal(): number {
    const match = take(
      /\\(?:(0[0-7]{0,2}|[1-7][0-7]{1,2})|x([\da-fA-F]{2}|\{[\da-fA-F]+\})|([afnrtv])|([^\da-zA-Z\x80-\u{10ffff}]))|([^\\])/uy,
    );
    const [, octal, hex, control, quoted, plain] = match ?? fail("has a bad escape or an open [");
    if (octal || hex) return Number.parseInt(octal ?? hex.replace("{", ""), octal ? 8 : 16);
    return control
      ? "atnvfr".indexOf(control) + (control === "a" ? 7 : 8)
      : ((quoted ?? plain).codePointAt(0) as number);
  }

  /** \d, \pL and their kind, as a JavaScript class. */
  function escapedClass(): string | undefined {
    const match = take(/\\(?:([dswDSW])|([pP])(?:\{(\^?)(\w*)\}|(\w)))/y);
    if (!match) return undefined;
    const [, perl, sign, caret, long, name = long] = match;
    if (perl) return `[${perl < "a" ? "^" : ""}${NAMED_CLASSES.get(perl.toLowerCase())}]`;
    // RE2's "other" category leaves out unassigned characters.
    const members =
      name === "C"
        ? "\\p{Cc}\\p{Cf}\\p{Co}"
        : `\\p{${name.length > 2 && name !== "Any" ? "sc=" : ""}${name}}`;
    return `[${(sign === "P") === !caret ? "^" : ""}${members}]`;
  }

  function bracketed(): Piece {
    const isNegated = !!take(/\^/y);
    const members: string[] = [];
    do {
      const posix = take(/\[:(\^?)(.*?):\]/y);
      const named = posix
        ? `[${posix[1]}${(posix[2].length > 1 && NAMED_CLASSES.get(posix[2])) || fail(`has no class ${posix[2]}`)}]`
        : escapedClass();
      const low = named ? 0 : literal();
      members.push(named ?? `[${escaped(low)}-${escaped(take(/-(?!\])/y) ? literal() : low)}]`);
    } while (!take(/\]/y));
    return characterSet(members, isNegated);
  }

  function group(depth: number, isCaptured: boolean, innerFlags: string): Piece {
    if (depth > MOST_NESTING) fail("is nested too deeply");
    const [outerFlags, slot] = [flags, isCaptured ? 2 * ++groups : 0];
    flags = innerFlags;
    const body = alternatives(depth + 1);
    flags = outerFlags;
    if (!take(/\)/y)) fail("has an open (");
    return slot ? (next) => step({ slot })(body(step({ slot: slot + 1 })(next))) : body;
  }

  /** No pieces for a change of flags, and several for quoted text. */
  function atoms(depth: number): Piece[] {
    const modes = take(/\(\?([imsU]*)(?:-([imsU]+))?([:)])/y);
    if (modes) {
      const changed = [...new Set(flags + modes[1])]
        .filter((flag) => !modes[2]?.includes(flag))
        .join("");
      if (modes[3] === ":") return [group(depth, false, changed)];
      flags = changed;
      return [];
    }
    if (take(/\((?:\?P?<\w+>|(?!\?))/y)) return [group(depth, true, flags)];
    if (take(/\(/y)) fail("has a kind of group that RE2 lacks, such as a lookahead");
    if (take(/\[/y)) return [bracketed()];
    if (take(/\./y)) return [characterSet([flags.includes("s") ? "[^]" : "[^\\n]"])];
    const anchor = take(/\\([AzbB])|[$^]/y);
    if (anchor) {
      const name = anchor[1] ?? (flags.includes("m") ? anchor[0] : anchor[0] === "^" ? "A" : "z");
      return [step({ holds: ASSERTIONS[name] })];
    }
    const quoted = take(/\\Q(.*?)(?:\\E|$)/sy);
    if (quoted)
      return [...quoted[1]].map((text) => characterSet([escaped(text.codePointAt(0) as number)]));
    return [characterSet([escapedClass() ?? escaped(literal())])];
  }

  function repeated(body: Piece, [, sign, from, comma, to, lazy]: RegExpExecArray): Piece {
    const least = sign ? Number(sign === "+") : Number(from);
    const most = sign === "?" ? 1 : sign || (comma && !to) ? Infinity : Number(to ?? from);
    if (least > most || (most === Infinity ? least : most) > MOST_REPEATS)
      fail("has a bad repeat count");
    const isGreedy = !lazy !== flags.includes("U");
    const either = (more: State, done: State): State =>
      state(isGreedy ? { next: more, other: done } : { next: done, other: more });
    return (next) => {
      let [start, required] = [next, least];
      if (most === Infinity) {
        const loop: State = {};
        start = body(loop);
        Object.assign(loop, either(start, next));
        // As in RE2, x* is (x+)? where x can be empty, and otherwise starts at the loop itself.
        if (required-- === 0) start = closureOf(start).has(loop) ? either(start, next) : loop;
      } else for (let count = least; count < most; count++) start = either(body(start), next);
      for (; required > 0; required--) start = state({ next: body(start) });
      return start;
    };
  }

  function alternatives(depth: number): Piece {
    const branches: Piece[][] = [[]];
    for (let isRepeated = false; at < pattern.length && pattern[at] !== ")"; ) {
      const pieces = branches[branches.length - 1];
      const repeat = take(/(?:([*+?])|\{(0|[1-9]\d*)(?:(,)(0|[1-9]\d*)?)?\})(\??)/y);
      if (repeat)
        pieces.push(repeated((!isRepeated && pieces.pop()) || fail("repeats nothing"), repeat));
      else if (take(/\|/y)) branches.push([]);
      else for (const piece of atoms(depth)) pieces.push(piece);
      isRepeated = !!repeat;
    }
    return (next) =>
      branches
        .map((pieces) => pieces.reduceRight((rest, piece) => piece(rest), next))
        .reduceRight((other, first) => state({ next: first, other }));
  }

  const body = alternatives(0);
  if (at < pattern.length) fail("has a stray )");
  const start = step({ slot: 0 })(body(step({ slot: 1 })({})));
  const firsts = [...closureOf(start)];
  const canStartAt = range(128).map((code) =>
    firsts.some(({ next, accepts }) => !next || accepts?.(code)),
  );
  return { start, groups, canStartAt };
}
