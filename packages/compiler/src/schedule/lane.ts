import { Line } from "./line.ts";
import type { Run } from "./run.ts";

/** How often a lane whose rule depends on time asks it again. */
const POLL_MS = 2;

/** Whether `next` may start beside those that have started, of which there is at least one. */
export type LaneRule = (next: Run, started: readonly Run[]) => boolean;

/** Starts runs in the order in which they came, as its rule allows. */
export class Lane {
  private readonly allows: LaneRule;
  private readonly dependsOnTime: boolean;
  private readonly started: Run[] = [];
  private readonly line = new Line();
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(allows: LaneRule, dependsOnTime = false) {
    this.allows = allows;
    this.dependsOnTime = dependsOnTime;
  }

  /** Gives a promise only if the run has to wait. Either way it must `leave`. */
  enter(run: Run): Promise<void> | undefined {
    if (this.line.isEmpty && this.admits(run)) return undefined;
    const turn = this.line.join(run);
    this.advance();
    return turn;
  }

  leave(run: Run): void {
    const at = this.started.indexOf(run);
    if (at < 0) this.line.leave(run);
    else this.started.splice(at, 1);
    if (!this.line.isEmpty || this.timer !== undefined) this.advance();
  }

  private admits(run: Run): boolean {
    const { started } = this;
    if (started.length > 0 && !this.allows(run, started)) return false;
    started.push(run);
    return true;
  }

  private advance(): void {
    const { line } = this;
    for (let next = line.first; next && this.admits(next); next = line.first) line.call(next);
    if (!this.dependsOnTime) return;
    clearTimeout(this.timer);
    this.timer = line.isEmpty ? undefined : setTimeout(() => this.advance(), POLL_MS);
  }
}
