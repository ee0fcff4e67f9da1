/** Decoders for connectionist temporal classification, which end speech and handwriting models. */
import { tensor } from "../../dispatch/create.ts";
import { type Implementations, implement } from "../../dispatch/implementation.ts";
import { type Call, checkRank } from "../../rules/rule.ts";
import { invalid, TfnError } from "../../support/errors.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import { checkIndex, integers, numbersIn, range } from "../elements.ts";
import { sparseLayout } from "../sparse/rows.ts";

type Scores = Float32Array | Float64Array;
type Decoding = Call<
  unknown,
  { merge_repeated: boolean; blank_index: number; beam_width: number; top_paths: number }
>;

/** A beam with no limit grows by the number of classes at each step. */
const WIDEST_BEAM = 2 ** 14;

/** For each example, its steps' scores. */
export function examplesIn(logits: Tensor, lengths: Tensor): Scores[][] {
  const [steps, batch, classes] = checkRank("inputs", logits, 3);
  if (checkRank("sequence_length", lengths, 1)[0] !== batch || classes === 0)
    invalid(`inputs [${logits.shape}] need a class, and ${batch} lengths, not ${lengths.size}.`);
  const scores = logits.host<Scores>();
  return numbersIn(lengths).map((length, example) =>
    range(checkIndex(length, steps + 1, "sequence length")).map((step) => {
      const start = (step * batch + example) * classes;
      return scores.subarray(start, start + classes);
    }),
  );
}

function asSparse(rows: readonly number[][]): Tensor[] {
  const [indices, shape] = sparseLayout(rows.map(({ length }) => length));
  return [indices, integers(rows.flat()), shape];
}

const withoutRepeats = (labels: number[]): number[] =>
  labels.filter((label, at) => label !== labels[at - 1]);

function bestOf(scores: Scores): number {
  let best = 0;
  for (let label = 1; label < scores.length; label++)
    if (scores[label] > scores[best]) best = label;
  return best;
}

const CTCGreedyDecoder = implement(([logits, lengths], { attrs }: Decoding) => {
  const examples = examplesIn(logits, lengths);
  const classes = logits.shape[2];
  const given = attrs.blank_index;
  const blank = checkIndex(given < 0 ? given + classes : given, classes, "blank_index");
  const paths = examples.map((steps) => steps.map(bestOf));
  const costs = examples.map((steps, example) =>
    steps.reduce((cost, scores, step) => cost - scores[paths[example][step]], 0),
  );
  const rows = paths.map((path) =>
    (attrs.merge_repeated ? withoutRepeats(path) : path).filter((label) => label !== blank),
  );
  return [...asSparse(rows), tensor(costs, [costs.length, 1], logits.dtype)];
});

/** Log probabilities: of ending in a blank, in the last label, and in either. */
interface Odds {
  readonly blank: number;
  readonly label: number;
  readonly total: number;
}

interface Prefix {
  readonly parent: Prefix | undefined;
  readonly label: number;
  readonly children: Map<number, Prefix>;
  before: Odds;
  now: Odds;
}

const logAdd = (a: number, b: number): number =>
  Math.min(a, b) === -Infinity
    ? Math.max(a, b)
    : Math.max(a, b) + Math.log1p(Math.exp(-Math.abs(a - b)));

const oddsOf = (blank: number, label: number): Odds => ({
  blank,
  label,
  total: logAdd(blank, label),
});
const NEVER = oddsOf(-Infinity, -Infinity);

const prefixOf = (parent: Prefix | undefined, label: number, now: Odds): Prefix => ({
  parent,
  label,
  children: new Map(),
  before: NEVER,
  now,
});

/** A label can repeat only after a blank. */
const oddsOfGrowing = (prefix: Prefix, label: number): number =>
  label === prefix.label ? prefix.before.blank : prefix.before.total;

/** One step of the search. Beams are sorted, likeliest first. The last class is the blank. */
function advance(beam: readonly Prefix[], scores: Scores, width: number): Prefix[] {
  const blank = scores.length - 1;
  const norm = (scores as Float64Array).reduce(logAdd, -Infinity);
  for (const prefix of beam) prefix.before = prefix.now;
  for (const prefix of beam) {
    const { parent, label, before } = prefix;
    const grown = parent && parent.now.total > -Infinity ? oddsOfGrowing(parent, label) : -Infinity;
    const inLabel = parent ? logAdd(before.label, grown) + scores[label] - norm : -Infinity;
    prefix.now = oddsOf(before.total + scores[blank] - norm, inLabel);
  }
  const next = beam.toSorted((a, b) => b.now.total - a.now.total);
  const hasRoomFor = (total: number): boolean => total > (next[width - 1]?.now.total ?? -Infinity);
  for (const prefix of beam) {
    if (!hasRoomFor(prefix.before.total)) continue;
    for (let label = 0; label < blank; label++) {
      const known = prefix.children.get(label);
      if (known && known.now.total > -Infinity) continue;
      const total = oddsOfGrowing(prefix, label) + scores[label] - norm;
      if (!hasRoomFor(total)) {
        if (known) known.before = NEVER;
        continue;
      }
      const child = known ?? prefixOf(prefix, label, NEVER);
      child.now = oddsOf(-Infinity, total);
      prefix.children.set(label, child);
      if (next.length === width) (next.pop() as Prefix).now = NEVER;
      next.splice(next.findLastIndex(({ now }) => now.total >= total) + 1, 0, child);
    }
  }
  return next;
}

function labelsOf(prefix: Prefix): number[] {
  const labels: number[] = [];
  for (let at = prefix; at.parent; at = at.parent) labels.push(at.label);
  return labels.reverse();
}

const CTCBeamSearchDecoder = implement(([logits, lengths], { attrs }: Decoding) => {
  const { beam_width, top_paths, merge_repeated } = attrs;
  if (beam_width > WIDEST_BEAM)
    throw new TfnError(
      "RESOURCE_EXHAUSTED",
      `beam_width ${beam_width} is over the limit of ${WIDEST_BEAM}.`,
    );
  const beams = examplesIn(logits, lengths).map((steps) => {
    let beam = [prefixOf(undefined, -1, oddsOf(0, -Infinity))];
    for (const scores of steps) beam = advance(beam, scores, beam_width);
    if (beam.length < top_paths) invalid(`found ${beam.length} paths, not ${top_paths}.`);
    return beam.slice(0, top_paths);
  });
  const paths = range(top_paths).map((rank) => {
    const rows = beams.map((beam) => labelsOf(beam[rank]));
    return asSparse(merge_repeated ? rows.map(withoutRepeats) : rows);
  });
  const totals = beams.flat().map(({ now }) => now.total);
  return [
    ...[0, 1, 2].flatMap((part) => paths.map((path) => path[part])),
    tensor(totals, [beams.length, top_paths], logits.dtype),
  ];
});

export const ctcKernels: Implementations = { CTCGreedyDecoder, CTCBeamSearchDecoder };
