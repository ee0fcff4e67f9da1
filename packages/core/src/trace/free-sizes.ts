/**
 * A trace for many sizes, of code that is partly the user's.
 *
 * No object can stand for a number in `===`, `typeof` or a Map's key. So a user's function that has
 * read a free size is audited at each new size: it runs again on plain numbers, with no tracer
 * under it, and the trace serves that size only if the function does just what it did before.
 */
import { activeTrace } from "../dispatch/symbolic.ts";
import { Variable } from "../dispatch/variable.ts";
import type { ValueType } from "../registry/graph.ts";
import { sameSize } from "../sizes/arithmetic.ts";
import { SizeWatch, withWatch } from "../sizes/reading.ts";
import { SizeScope, type Sizing } from "../sizes/scope.ts";
import { surrounded, type Work } from "../support/breathing.ts";
import { tidy } from "../tensor/lifetime.ts";
import { tensorsIn } from "../tensor/nesting.ts";
import type { Tensor } from "../tensor/tensor.ts";
import { partsOf, signatureOf, withStandIns } from "./signature.ts";
import { type Traced, type TraceOptions, traceInSteps } from "./tracer.ts";
import { Playback, Recorder, type Transcript } from "./transcript.ts";

/** "refused": a condition of the trace fails there, or the user's code throws. */
export type Verdict = "holds" | "differs" | "refused";

type Audit = (sizing: Sizing) => Verdict;

let active: FreeSizes | undefined;

export class FreeSizes {
  readonly scope: SizeScope = new SizeScope();
  /** The variables' values in the trace. */
  readonly examples: number[] = [];
  readonly audits: Audit[] = [];
  /** The first variable of each value, if equal sizes are taken to stay equal. */
  private readonly twins: Map<number, number> | undefined;

  /** With `joinsEqual`, a user's `===` between two axes that are equal here is true. */
  constructor(joinsEqual = false) {
    this.twins = joinsEqual ? new Map() : undefined;
  }

  /** The next variable. */
  add(example: number): number {
    const size = this.scope.variable(example);
    const twin = this.twins?.get(example) ?? size;
    this.examples.push(example);
    this.twins?.set(example, twin);
    sameSize(size, twin);
    return twin;
  }

  /** The shapes of `inputs` hold what `add` gave. */
  trace(
    inputs: readonly ValueType[],
    body: (inputs: Tensor[]) => Work<readonly Tensor[]>,
    options: TraceOptions,
  ): Work<Traced> {
    const surround = <T>(step: () => T): T => {
      const outer = active;
      active = this;
      try {
        return step();
      } finally {
        active = outer;
      }
    };
    return surrounded(surround, traceInSteps(inputs, body, { ...options, sizes: this.scope }));
  }

  /** Whether the trace serves other values of the variables. */
  verdictAt(values: readonly number[]): Verdict {
    const sizing = this.scope.at(values);
    if (!sizing) return "refused";
    for (const audit of this.audits) {
      const verdict = audit(sizing);
      if (verdict !== "holds") return verdict;
    }
    return "holds";
  }
}

const valuesIn = (nesting: unknown): Tensor[] =>
  tensorsIn(nesting).flatMap((tensor) => (tensor instanceof Variable ? [] : partsOf(tensor)));

const endWith = (result: unknown): [what: string, values: Tensor[]] => [
  signatureOf(result, () => "tensor"),
  valuesIn(result),
];

const auditOf =
  (code: (...args: never) => unknown, args: unknown[], transcript: Transcript): Audit =>
  (sizing) => {
    const playback = new Playback(transcript, sizing);
    const play = (): void => {
      const result = code(...(withStandIns(args, playback.expect("start", [])) as never));
      playback.expect(...endWith(result));
    };
    try {
      tidy(() => playback.within(play));
      return "holds";
    } catch {
      return playback.hasStrayed ? "differs" : "refused";
    }
  };

/** Calls a function of the user's, whose tensors all come in `args`. */
export function callUserCode<Args extends unknown[], Result>(
  code: (...args: Args) => Result,
  ...args: Args
): Result {
  const trace = activeTrace();
  if (!active || !trace || trace instanceof Playback) return code(...args);
  const { scope, audits } = active;
  const [watch, recorder, earlier] = [new SizeWatch(scope), new Recorder(trace), audits.length];
  recorder.note("start", [], () => valuesIn(args));
  // Even if it throws, since a caller may catch that.
  let audit: Audit = () => "differs";
  try {
    const result = withWatch(watch, () => recorder.within(() => code(...args)));
    if (watch.hasSeenRead && !recorder.hasGradientOutside) {
      recorder.note(...endWith(result));
      audit = auditOf(code, args, recorder.entries);
    }
    return result;
  } finally {
    // This audit runs the code inside it too.
    if (watch.hasSeenRead) audits.splice(earlier, Infinity, audit);
  }
}
