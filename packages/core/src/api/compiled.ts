import { activeBackend, type Backend, type Executable, type Usage } from "../dispatch/backend.ts";
import { Claim, claimOn } from "../dispatch/claim.ts";
import { checkAssignable, Variable } from "../dispatch/variable.ts";
import { dispose, tidy, untracked } from "../tensor/lifetime.ts";
import { mapTensors } from "../tensor/nesting.ts";
import { type Tensor, whenReadable } from "../tensor/tensor.ts";
import { compileWithLateConstants } from "../trace/late-constants.ts";
import { joinLike, partsOf } from "../trace/signature.ts";
import type { Snapshot, Traced } from "../trace/tracer.ts";

const isVariable = (tensor: Tensor): tensor is Variable => tensor instanceof Variable;

/** A copy of what a function returned, and the tensors in it. */
export function resultsOf(returned: unknown): [template: unknown, results: Tensor[]] {
  const results: Tensor[] = [];
  const template = mapTensors(returned, (result) => {
    results.push(...partsOf(result));
    return result;
  });
  return [template, results];
}

/** One trace, compiled. */
export class Compiled {
  private readonly backend: Backend = activeBackend();
  private readonly traced: Traced;
  private readonly executable: Executable;
  /** What the function returned, with the tensors to be replaced. */
  private readonly template: unknown;
  /** The cache, and each run in flight. */
  private holders = 1;

  /** Takes over `traced`, unless it throws. */
  constructor(traced: Traced, template: unknown, hasFrozenVariables: boolean) {
    this.traced = traced;
    this.template = template;
    this.executable = hasFrozenVariables
      ? compileWithLateConstants(this.backend, traced)
      : this.backend.compile(traced.graph);
  }

  isCurrent(snapshot: Snapshot | undefined): boolean {
    for (const [variable, storage] of this.traced.frozen)
      if ((snapshot?.get(variable) ?? variable).storage !== storage) return false;
    return this.backend === activeBackend();
  }

  /** Whether it has compiled in a value that a run under way is about to replace, and would store what follows from that. */
  get wouldWriteStale(): boolean {
    const { writes, frozen } = this.traced;
    return writes.length > 0 && claimOn([...frozen.keys()]) !== undefined;
  }

  runSync(inputs: Tensor[]): unknown {
    checkAssignable(this.traced.writes);
    return this.unpack(this.executable.runSync(this.withCaptures(inputs)));
  }

  /** Waits for the runs that assign its variables, or it would start from their old values. */
  async run(inputs: Tensor[], signal: AbortSignal | undefined, usage?: Usage): Promise<unknown> {
    const { captures, writes } = this.traced;
    const used = [...captures.filter(isVariable), ...writes];
    const earlier = new Set(used.flatMap(({ claim }) => claim ?? []));
    // The rest are read now, so that what is assigned after this call does not reach it.
    const isReadLater = (input: Tensor): boolean =>
      isVariable(input) && (input.claim !== undefined || input.isRandomStream);
    // The inner scope frees the first few if a later one has been disposed.
    const held = untracked(() =>
      tidy(() =>
        this.withCaptures(inputs).map((input) => (isReadLater(input) ? input : input.share())),
      ),
    );
    using claim = new Claim(writes);
    this.holders++;
    try {
      if (earlier.size > 0) await Promise.all(earlier);
      const streams = writes.filter(({ isRandomStream }) => isRandomStream);
      while (streams.some(({ storage }) => !storage.isReadable)) await whenReadable(streams);
      held.forEach((input, at) => {
        if (isVariable(input)) held[at] = untracked(() => input.share());
      });
      for (const stream of streams) claim.divert(stream);
      const outputs = await this.executable.run(held, signal, usage);
      if (this.backend.beside && streams.length > 0) await this.fetchStreams(outputs);
      return this.unpack(outputs, claim);
    } finally {
      dispose(held.filter((input) => !isVariable(input)));
      this.dispose();
    }
  }

  dispose(): void {
    if (--this.holders > 0) return;
    this.executable.dispose();
    this.traced.dispose();
  }

  private withCaptures(inputs: Tensor[]): Tensor[] {
    return this.traced.captures.length > 0 ? inputs.concat(this.traced.captures) : inputs;
  }

  /** Eager draws and `getRandomState` count on the host, so the streams' new states come back with a run. */
  private async fetchStreams(outputs: Tensor[]): Promise<void> {
    const { writes } = this.traced;
    try {
      await whenReadable(
        outputs.slice(-writes.length).filter((_, at) => writes[at].isRandomStream),
      );
    } catch (error) {
      dispose(outputs);
      throw error;
    }
  }

  /** Assigns the variables that the function wrote, and shapes the rest as it returned them. */
  private unpack(outputs: Tensor[], claim?: Claim): unknown {
    const { writes } = this.traced;
    const values = outputs.splice(outputs.length - writes.length);
    try {
      writes.forEach((variable, index) => {
        if (claim) claim.assign(variable, values[index]);
        else variable.store(values[index]);
      });
    } catch (error) {
      for (const output of outputs) output.dispose();
      throw error;
    } finally {
      for (const value of values) value.dispose();
    }
    const parts = outputs.values();
    return mapTensors(this.template, (result) => joinLike(result, parts));
  }
}
