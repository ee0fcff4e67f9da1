import { Line } from "./line.ts";
import type { Clock, Run } from "./run.ts";

/** Runs of equal rank take turns of this length. */
const TURN_MS = 16;
/** A run takes over from one whose rank is higher by this much. */
const LEAD_MS = 2;
/** A turn that nobody may cut short. It comes between short runs, so that they starve no long one. */
const RELIEF_MS = 2;
const REVIEW_MS = 2;

/**
 * Gives the kernels' threads to one run at a time, the shortest first. A run keeps its turn from
 * one replay to the next. While no other run waits, nothing interrupts it.
 */
export class KernelThreads {
  private readonly now: Clock;
  private readonly line = new Line();
  private holder: Run | undefined;
  private isInUse = false;
  private pause: (() => void) | undefined;
  private turnStart = 0;
  private reliefEnd = 0;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(now: Clock) {
    this.now = now;
  }

  /** Gives a promise only if the run has to wait. It asks again after a pause, and at last leaves. */
  request(run: Run): Promise<void> | undefined {
    if (this.holder === run) this.vacate();
    if (!this.isInUse && this.line.isEmpty) return void this.grant(run);
    const turn = this.line.join(run);
    this.review();
    return turn;
  }

  /** The holder has started a replay, which `pause` stops. */
  started(pause: () => void): void {
    this.pause = pause;
    if (!this.line.isEmpty) this.review();
  }

  leave(run: Run): void {
    this.line.leave(run);
    if (this.holder === run) this.vacate();
    // Not at once, because the run may be about to ask for its next replay.
    if (!this.line.isEmpty) queueMicrotask(() => this.review());
  }

  private vacate(): void {
    this.isInUse = false;
    this.pause = undefined;
  }

  private grant(run: Run): void {
    if (run !== this.holder) this.turnStart = this.now();
    this.holder = run;
    this.isInUse = true;
  }

  private review(): void {
    clearTimeout(this.timer);
    if (this.line.isEmpty) return;
    if (!this.isInUse) {
      const next = this.next();
      this.grant(next);
      this.line.call(next);
    } else if (this.isTurnOver()) this.pause?.();
    else this.timer = setTimeout(() => this.review(), REVIEW_MS);
  }

  private next(): Run {
    const { line, holder } = this;
    if (holder && line.has(holder))
      return this.isTurnOver() ? (line.shortest(holder) as Run) : holder;
    const now = this.now();
    const isRelief = now >= this.reliefEnd + RELIEF_MS;
    if (isRelief) this.reliefEnd = now + RELIEF_MS;
    return (isRelief ? line.first : line.shortest()) as Run;
  }

  private isTurnOver(): boolean {
    const rival = this.line.shortest(this.holder);
    const now = this.now();
    if (!rival || now < this.reliefEnd) return false;
    const lead = (this.holder as Run).rank - rival.rank;
    return lead > LEAD_MS || (lead >= 0 && now - this.turnStart >= TURN_MS);
  }
}
